#include "read/reader.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"
#include "read/ahead.h"

/* Below this much text, a thread costs more than it saves. */
#define READ_AHEAD_AFTER (MIB / 4)

struct Reader {
  Items items;
  bool may_read_ahead;
  Ahead *ahead;
  ReadProgress progress;
  ReadStatus status;
};

static Reader *reader_new(Records *records, const ReaderOptions *options) {
  Reader *reader = MEM_NEW(Reader);
  reader->items.records = records;
  reader->items.assembler.giving = options ? options->giving : GIVE_MESSAGES;
  reader->items.wanted = options ? options->connection : NULL;
  reader->progress = progress_of(&reader->items);
  /* A thread that waits on a pipe could not be stopped, and would hold items back. */
  const ByteSource *source = &records_container(records)->window.decoder.source;
  reader->may_read_ahead =
      source->options.read_ahead && source->is_regular && !source->options.follow;
  return reader;
}

Reader *reader_open(const char *path, const ReaderOptions *options, Failure *failure) {
  Records *records = records_open(path, options, failure);
  return records ? reader_new(records, options) : NULL;
}

Reader *reader_open_memory(const char *name, Str bytes, const ReaderOptions *options) {
  return reader_new(records_open_memory(name, bytes, options), options);
}

ReadStatus reader_next(Reader *reader, Item *item, Failure *failure) {
  if (reader->status != READ_OK)
    return reader->status;
  if (reader->may_read_ahead && reader->progress.text_bytes > READ_AHEAD_AFTER) {
    reader->may_read_ahead = false;
    reader->ahead = ahead_start(&reader->items);
  }
  reader->status = reader->ahead ? ahead_next(reader->ahead, item, &reader->progress, failure)
                                 : items_next(&reader->items, item, failure);
  if (!reader->ahead)
    reader->progress = progress_of(&reader->items);
  return reader->status;
}

const InputFacts *reader_facts(const Reader *reader) {
  return &reader->progress.facts;
}

void reader_sizes(const Reader *reader, uint64_t *file_bytes, uint64_t *text_bytes) {
  *file_bytes = reader->progress.file_bytes;
  *text_bytes = reader->progress.text_bytes;
}

void reader_close(Reader *reader) {
  if (!reader)
    return;
  ahead_stop(reader->ahead);
  items_close(&reader->items);
  free(reader);
}
