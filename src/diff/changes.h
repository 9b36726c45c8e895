/* Compares two messages value by value. */
#pragma once

#include "diff/outline.h"

enum { OLD, NEW };

/* One value that was added, is missing or has changed. */
typedef struct {
  Str path;    /* result.tools["read_file"].title, with the new message's indexes */
  Str pattern; /* the same with [*] for each element */
  Str element; /* the name of the innermost named element on the path; may be empty */
  /* Compact JSON, by OLD and NEW; empty where there is no such value. A stream's text is whole. */
  Str values[2];
} Change;

typedef VEC(Change) Changes;

/* Appends the changes from `topics[OLD]` to `topics[NEW]`. Their texts are held by `arena`. */
void changes_find(Changes *changes, Outline outlines[2], const Topic *const topics[2],
                  Arena *arena);
