/* Follows brackets and strings to see where a JSON value ends, as its text comes in. It says when
 * scanning is worthwhile, so that a value that comes in many pieces is not scanned for each. */
#pragma once

#include "base/str.h"

typedef enum {
  EXTENT_OPEN,
  EXTENT_CLOSED, /* the value may still be invalid */
  EXTENT_BROKEN, /* the next byte cannot be JSON */
} ExtentState;

/* A zeroed one is at the start of a text. */
typedef struct {
  ExtentState state;
  size_t size; /* how much of the text has been followed */
  size_t depth;
  bool is_in_string, is_escaped, is_in_word;
} Extent;

/* `text` is all the text so far: each call passes the same, or more. */
ExtentState extent_follow(Extent *extent, Str text);

/* Where the object that ends `text` would start, going by brackets and strings; or NULL. */
const char *extent_last_object(Str text);
