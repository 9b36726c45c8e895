/* Files compiled into the programs: the rule packs and the parts of the HTML report. */
#pragma once

#include "base/str.h"

typedef struct {
  const char *path; /* below the project's root, such as "rules/wire/pack.rules" */
  Str text;         /* followed by a NUL */
} EmbeddedFile;

/* Sorted by path, and ended by an entry whose path is NULL. */
extern const EmbeddedFile embedded_files[];

/* The text of a file that is known to be embedded. */
Str embedded_text(const char *path);
