#include "read/items.h"

#include "base/text.h"

enum { NAMES_LISTED = 10, NAME_CHARACTERS = 60 };

static void note_other(Items *items, const Item *item) {
  if (item->connection <= items->last_other || items->last_other > NAMES_LISTED)
    return;
  items->last_other = item->connection;
  buf_add(&items->others, items->others.size ? STR(", ") : STR(""));
  text_add_clipped(&items->others, item->connection > NAMES_LISTED ? STR("…") : item->conn,
                   NAME_CHARACTERS);
}

/* A header, an event or stderr that names no connection belongs to each of them. */
static bool is_wanted(Items *items, const Item *item) {
  bool is_match = str_is(connection_label(item->conn), items->wanted);
  items->has_wanted |= is_match;
  note_other(items, item);
  return is_match || (item->connection == 0 && !item_is_traffic(item));
}

static ReadStatus end(const Items *items, Failure *failure) {
  if (!items->wanted || items->has_wanted)
    return READ_END;
  fail(failure, "%s: there is no connection \"%s\"; the input names %s%.*s",
       records_container(items->records)->window.decoder.source.name, items->wanted,
       items->others.size ? "" : "none", STR_ARG(buf_str(&items->others)));
  return READ_FAILED;
}

static ReadStatus feed(Items *items, Failure *failure) {
  ReadStatus status = records_next(items->records, &items->record, failure);
  if (status == READ_OK)
    assembler_add(&items->assembler, &items->record);
  if (status != READ_END)
    return status;
  if (assembler_all_ended(&items->assembler))
    records_note_whole(items->records);
  assembler_end(&items->assembler, records_facts(items->records)->ending);
  items->is_at_end = true;
  return READ_OK;
}

ReadStatus items_next(Items *items, Item *item, Failure *failure) {
  for (ReadStatus status = READ_OK;;) {
    switch (assembler_next(&items->assembler, item)) {
    case STREAM_GIVES:
      if (!items->wanted || is_wanted(items, item))
        return READ_OK;
      break;
    case STREAM_OVER_LIMIT:
      return container_refuse(records_container(items->records), items->record.start, failure, "%s",
                              items->assembler.limit);
    case STREAM_WAITS:
      status = items->is_at_end ? end(items, failure) : feed(items, failure);
      if (status != READ_OK)
        return status;
    }
  }
}

void items_close(Items *items) {
  assembler_free(&items->assembler);
  buf_free(&items->others);
  records_close(items->records);
}
