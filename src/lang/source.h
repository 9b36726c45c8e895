/* Rule files, and the one way in which a mistake in them is shown. */
#pragma once

#include "base/failure.h"
#include "base/str.h"

typedef struct {
  const char *name;
  Str text;
} SourceFile;

typedef struct {
  const SourceFile *file; /* NULL for no place at all */
  Str text;               /* within the file's */
} Span;

/* Like fail(), with the file, line and column in front, then the line with the span marked. */
bool fail_at(Failure *failure, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
