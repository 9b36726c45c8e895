/* Turns the log of an editor or host into records of trace format 1.
 *
 * Nothing here knows an editor. A *layout* does: a small file, built in from layouts/ or given by
 * the user, that lists the kinds of *entry* in one program's log. In a text log an entry is a line
 * that matches a pattern, with the JSON value that follows it. In a JSON log it is one value. An
 * entry has *fields*, which are the pattern's groups and the value's members. They give its sender,
 * time and server, and fill in a template to make the message.
 *
 *     layouts   which layout fits a file        builder    template and fields -> message
 *     layout    parsing a layout file           servers    connections, restarts and gaps
 *     entry     matching, and fields            queue      records that wait to be taken
 *
 * A log is no recording: it starts midway, clips messages and leaves members out. Whatever is lost
 * becomes an event or a placeholder, so that the rules hold against a peer only what the log
 * proves.
 *
 * src/read finds the entries in a file's text, and hands them in here one at a time. */
#pragma once

#include "log/builder.h"
#include "log/clock.h"
#include "log/servers.h"

typedef struct {
  const LogLayout *layout;
  Matcher *matcher;
  RecordQueue queue; /* where the caller takes the records from */
  Servers servers;
  MessageBuilder builder;
  LogClock clock;
  Arena arena; /* for one entry */
  Side side;   /* the latest that an entry named */
  bool has_told_order;
  bool has_whole_message;
  uint64_t damaged_line; /* the latest that may have been a message, but could not be read; or 0 */
} Log;

/* `log` must stay where it is. */
void log_init(Log *log, const LogLayout *layout);
void log_free(Log *log);

/* Does what `kind` says of `entry`. Returns why the log must be refused, or an empty text. */
Str log_add_entry(Log *log, const LayoutCase *kind, const LogEntry *entry);

/* The same for a value of a JSON log, under whichever case fits it. */
Str log_add_value(Log *log, const JsonNode *value, Location start);

/* A line that no case fits, without its indentation. `is_whole` is false for what follows an entry
 * on its line. */
void log_add_other_line(Log *log, Str line, Location start, bool is_whole);
