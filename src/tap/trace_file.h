/* Where a trace goes. No trace is ever overwritten, even by taps that start at the same moment. */
#pragma once

#include <stdbool.h>

typedef struct {
  int fd;
  char *path;
  int fallback_cause; /* the errno that kept the default trace out of the working folder, or 0 */
} TraceFile;

/* `output` is as in TapOptions. On false, the error has been printed and `fd` is -1. */
bool trace_file_open(TraceFile *file, const char *output, const char *program);

void trace_file_close(TraceFile *file);

/* Whether trace_file_open is likely to work, for a tap that opens its traces later. Makes a folder
 * that `output` names, and no file. On false, the error has been printed. */
bool trace_file_prepare(const char *output);

/* Says where the trace is, to a terminal or when it is not where it was expected. */
void trace_file_announce(const TraceFile *file);
