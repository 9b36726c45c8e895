/* The tap's own messages, on a standard error that it shares with the backend. */
#pragma once

#include "base/str.h"

/* Writes "magitap: " and the message as one line. It needs no memory, and gives up on a standard
 * error that nobody reads. */
void tap_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The one warning for a trace that will not be whole. */
void tap_say_not_recording(const char *trace, const char *cause);

/* Writes `text` as it is, and gives up as tap_say does. */
void tap_write_stderr(Str text);
