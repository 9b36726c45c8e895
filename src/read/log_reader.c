#include "read/log_reader.h"

#include <inttypes.h>
#include <stdio.h>

struct LogReader {
  Container *container;
  Log log;
  LogText text;
  ContainerValue first; /* until it has been fed */
  bool is_over;
};

LogReader *log_reader_new(const LogLayout *layout, Container *container,
                          const ContainerValue *first) {
  LogReader *reader = MEM_NEW(LogReader);
  reader->container = container;
  log_init(&reader->log, layout);
  if (first)
    reader->first = *first;
  return reader;
}

static ReadStatus refuse(const Container *container, const LogLayout *layout, const char *remark,
                         Failure *failure) {
  Buf description = {0};
  layout_describe(&description, layout, remark);
  fail(failure, "%s: %s", container->window.decoder.source.name, buf_cstr(&description));
  buf_free(&description);
  return READ_NOT_JSON;
}

/* The layout's advice alone, which is about turning the log on, would not help with a bad copy. */
static ReadStatus refuse_empty(const LogReader *reader, Failure *failure) {
  char remark[200] = ", but it holds no whole message";
  if (reader->log.damaged_line)
    snprintf(remark + strlen(remark), sizeof remark - strlen(remark),
             ". If line %" PRIu64 " is one that was cut or changed in copying, use the original",
             reader->log.damaged_line);
  return refuse(reader->container, reader->log.layout, remark, failure);
}

static ReadStatus feed_value(LogReader *reader, Failure *failure) {
  ContainerValue entry = reader->first;
  reader->first.node = NULL;
  ReadStatus status = entry.node ? READ_OK : container_next(reader->container, &entry, failure);
  if (status != READ_OK || !entry.node)
    return status;
  Str refusal = log_add_value(&reader->log, entry.node, entry.start);
  if (refusal.size == 0)
    return READ_OK;
  container_refuse(reader->container, entry.start, failure, "%.*s", STR_ARG(refusal));
  return READ_NOT_JSON;
}

ReadStatus log_reader_next(LogReader *reader, Record *record, Failure *failure) {
  Log *log = &reader->log;
  if (log->layout->cases.count == 0)
    return refuse(reader->container, log->layout, "", failure);
  while (!queue_take(&log->queue, record)) {
    if (reader->is_over)
      return log->has_whole_message ? READ_END : refuse_empty(reader, failure);
    ReadStatus status = log->layout->is_json
                            ? feed_value(reader, failure)
                            : log_text_step(&reader->text, reader->container, log, failure);
    reader->is_over = status == READ_END;
    if (reader->is_over)
      servers_finish(&log->servers);
    else if (status != READ_OK)
      return status;
  }
  return READ_OK;
}

void log_reader_free(LogReader *reader) {
  if (reader)
    log_free(&reader->log);
  free(reader);
}

bool log_explain_not_json(Container *container, Failure *failure) {
  bool is_sure;
  const LogLayout *layout = log_text_guess(&container->window, &is_sure);
  if (layout && is_sure) {
    failure_clear(failure);
    refuse(container, layout, "", failure);
  }
  return layout;
}
