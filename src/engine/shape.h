/* Tests values against the types of shapes, which lang/type.h explains. */
#pragma once

#include "engine/eval.h"

Fit shape_fit(Machine *machine, const Type *type, Value value);

/* Whether all values of this one's kind fit the type alike. */
bool shape_goes_by_kind(const Type *type, Value value);

/* The test of an `is`, where `least` is the EXPR_IS's `slot`. A pack often asks whether a message
 * matches and then whether it does so strictly, so the last answer about the frame is kept. */
bool shape_matches(Machine *machine, const Type *type, Value value, Fit least);

/* Whether the node matches strictly, as far as that shows without decoding it. */
static ALWAYS_INLINE bool shape_is_sure_of(const Type *type, const JsonNode *node) {
  if (type->sure_bits >> node->type & 1)
    return true;
  return node->type == NODE_NUMBER && !(node->flags & NODE_FRACTION) &&
         (type->sure_bits & TYPE_BIT_INTEGER ||
          (node->size <= type->sure_digits && node->text[0] != '-'));
}

/* shape_matches, for a value that has not been decoded. */
static ALWAYS_INLINE bool shape_node_matches(Machine *machine, const Type *type,
                                             const JsonNode *node, Fit least) {
  return shape_is_sure_of(type, node) ||
         shape_matches(machine, type, machine_value_of(machine, node), least);
}

/* The type that an EXPR_IS tests for. NULL when a `methods` table asks nothing of the value. */
const Type *shape_tested(Machine *machine, const Expr *test);

/* The same from the EXPR_METHOD after `is`, with the values on both sides. */
const Type *shape_of_method(const Expr *part, Value name, Value tested);
