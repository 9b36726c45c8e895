/* Says what is wrong with a value that fails a shape. */
#pragma once

#include "engine/shape.h"

typedef struct {
  enum {
    MISMATCH_TYPE,
    MISMATCH_TAG,
    MISMATCH_MISSING,
    MISMATCH_EXTRA,
    MISMATCH_SCHEMA,
    MISMATCH_FAULTY_SCHEMA,
  } kind;
  Value value;      /* the innermost one at fault; for a missing member, its object */
  const Type *type; /* that it should have had; for a tag, the union of the objects */
  Str member;       /* the tag, or the missing or the extra one */
  Str other_member; /* one that would do in place of the missing one; may be empty */

  /* With a JSON Schema. */
  Str words;                /* the validator's, masked and clipped */
  Location keyword;         /* in the schema; may be no place */
  const char *keyword_file; /* NULL when the schema came from a frame */
} ShapeMismatch;

/* For a value whose fit is less than `least`. */
ShapeMismatch shape_mismatch(Machine *machine, const Type *type, Value value, Fit least);
