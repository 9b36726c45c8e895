/* The bytes of a file, of standard input or in memory, optionally waiting for more at the end. */
#pragma once

#include <sys/types.h>

#include "read/reader.h"

typedef struct {
  char *name; /* for messages */
  int fd;     /* -1 for memory */
  Str memory; /* what is left of it */
  ReaderOptions options;
  uint64_t offset;
  bool is_stdin, is_regular;
  bool is_replaced;    /* the name that we follow now leads to another file */
  bool is_finishing;   /* the trace has ended, so following need not wait */
  bool is_mid_frame;   /* a zstd frame is unfinished, which is worth a short wait all the same */
  unsigned last_waits; /* how often that wait has been made */
} ByteSource;

/* "-" is standard input. When following, waits until the file exists or `*stop` is set. */
bool byte_source_open(ByteSource *source, const char *path, const ReaderOptions *options,
                      Failure *failure);
void byte_source_open_memory(ByteSource *source, const char *name, Str bytes);

/* As read(2), but never interrupted. */
ssize_t byte_source_read(ByteSource *source, char *out, size_t size);

void byte_source_close(ByteSource *source);
