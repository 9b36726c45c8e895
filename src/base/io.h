/* Whole reads and writes of files and descriptors. */
#pragma once

#include "base/buf.h"
#include "base/failure.h"

/* Writes all of `bytes`, waiting where `fd` is non-blocking. On false, errno has the cause. */
bool io_write_all(int fd, Str bytes);

/* Append the file's bytes to `out`. `name` is for messages. */
bool io_read_fd(int fd, const char *name, Buf *out, Failure *failure);
bool io_read_file(const char *path, Buf *out, Failure *failure);
