/* Where magilint's words go: the report to standard output or a file, the rest to standard error.
 */
#pragma once

#include "base/failure.h"
#include "base/style.h"

enum { EXIT_PASSED, EXIT_FINDINGS, EXIT_TROUBLE };

typedef struct {
  const char *path; /* NULL for standard output */
  int fd;
} Output;

bool output_open(Output *output, const char *path, Failure *failure);

/* Writes the page and empties it. When the reader of a pipe has left, the program ends quietly. */
bool output_send(const Output *output, Page *page, Failure *failure);

bool output_close(Output *output, Failure *failure);

/* "magilint: MESSAGE", on standard error. The message must be safe for a terminal. */
void output_error(const char *message);

/* The same, for one line that is made safe here. */
void output_remark(const char *format, ...) __attribute__((format(printf, 1, 2)));
