/* Where views write: standard output for what was asked for, standard error for remarks. */
#pragma once

#include <unistd.h>

#include "base/buf.h"
#include "base/failure.h"

/* Writes `text` to standard output and empties it. After a failure it only empties it. */
bool output_flush(Buf *text, Failure *failure);

/* The same, but only once enough has gathered to be worth a write. */
bool output_flush_if_full(Buf *text, Failure *failure);

/* Appends recorded bytes. For a terminal they keep their lines, and can do nothing else to it. */
void output_add_recorded(Buf *out, Str bytes, bool is_for_terminal);

/* One line on standard error, made safe, after the program's name. */
void output_notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for a failure, whose message may span lines. */
void output_report(const Failure *failure);

/* Makes `path` hold `bytes`, or leaves it as it was. */
bool output_replace_file(const char *path, Str bytes, Failure *failure);
