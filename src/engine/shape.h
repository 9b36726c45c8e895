/* Tests values against the types of shapes, and says what is wrong with one that fails. */
#pragma once

#include "engine/eval.h"

bool shape_matches(Machine *machine, const Type *type, Value value);

static inline unsigned shape_bits_of_node(const JsonNode *node) {
  bool is_integer = node->type == NODE_NUMBER && !(node->flags & NODE_FRACTION);
  return is_integer ? TYPE_BIT_INTEGER : 1U << node->type;
}

bool shape_node_matches_closely(Machine *machine, const Type *type, const JsonNode *node);

/* The same for a value that has not been decoded. A literal that is written as the pack writes it
 * needs no decoding either. */
static ALWAYS_INLINE bool shape_node_matches(Machine *machine, const Type *type,
                                             const JsonNode *node) {
  return type->sure_bits & shape_bits_of_node(node) || str_equal(json_text(node), type->spelling) ||
         shape_node_matches_closely(machine, type, node);
}

/* The type that an EXPR_IS tests for. NULL when a `methods` table asks nothing of the value. */
const Type *shape_tested(Machine *machine, const Expr *test);

/* The same from the EXPR_METHOD after `is`, with the values on both sides. */
const Type *shape_of_method(const Expr *part, Value name, Value tested);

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

  /* With a JSON Schema. */
  Str words;                /* the validator's, masked and clipped */
  Location keyword;         /* in the schema; may be no place */
  const char *keyword_file; /* NULL when the schema came from a frame */
} ShapeMismatch;

/* For a value that does not match. */
ShapeMismatch shape_mismatch(Machine *machine, const Type *type, Value value);
