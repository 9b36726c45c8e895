/* Looks ahead at the start of an input to see how it is laid out. The window does not move. */
#pragma once

#include "read/container.h"

/* The lines above the JSON. */
typedef struct {
  size_t size;                   /* of them all */
  size_t title_start, title_end; /* of those that are neither blank nor a code fence */
  bool is_fenced;
  const char *problem; /* why they cannot be skipped, or NULL */
  size_t problem_at;
} Preamble;

Preamble opening_preamble(Window *window, JsonDoc *scratch);

/* How the JSON at the start of the window is laid out. */
FileShape opening_shape(Window *window, JsonDoc *scratch);

/* Whether the text at `offset` opens as JSON objects and arrays do. */
bool opening_looks_like_json(Window *window, size_t offset);

bool opening_has_fence(Window *window, size_t offset);
bool opening_has_conflict_marker(Window *window, size_t offset);
