/* Tests values against the types of shapes, and says what is wrong with one that fails. */
#pragma once

#include "engine/eval.h"

/* For an EXPR_IS. */
Verdict shape_eval(Machine *machine, const Expr *test);

typedef struct {
  enum { MISMATCH_TYPE, MISMATCH_MISSING, MISMATCH_EXTRA } kind;
  Value value;      /* the innermost one at fault; for a missing member, its object */
  const Type *type; /* that it should have had */
  Str member;       /* the missing or the extra one */
} ShapeMismatch;

/* For a value that does not match. */
ShapeMismatch shape_mismatch(Machine *machine, const Type *type, Value value);

/* Appends the type in words, as in "a string or null". */
void shape_add_words(Buf *out, const Type *type);
