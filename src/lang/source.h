/* Rule files, and pieces of them. */
#pragma once

#include "base/str.h"

typedef struct {
  const char *name;
  Str text; /* followed by a NUL, at which each of the lexer's loops stops */
} SourceFile;

typedef struct {
  const SourceFile *file; /* NULL for no place at all */
  Str text;               /* within the file's */
} Span;
