/* Reads a log as records: it feeds src/log the file's entries, and takes what comes out. */
#pragma once

#include "read/log_text.h"

typedef struct LogReader LogReader;

/* For a text log, of which nothing has been read. `first` is NULL then, and else the first value of
 * a JSON log, which `container` has just given. */
LogReader *log_reader_new(const LogLayout *layout, Container *container,
                          const ContainerValue *first);

/* As records_next. A log that is refused, or has no messages, is READ_NOT_JSON. */
ReadStatus log_reader_next(LogReader *reader, Record *record, Failure *failure);

void log_reader_free(LogReader *reader);

/* For a file that has proved READ_NOT_JSON. Returns whether it looks like a log after all, and then
 * may put a better message in `failure`. */
bool log_explain_not_json(Container *container, Failure *failure);
