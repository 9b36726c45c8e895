/* Values as text. While the machine is wording a finding, secrets are masked and then long values
 * clipped, in that order, so that no part of a secret is left to show. */
#pragma once

#include "engine/shape_mismatch.h"

/* Moves `text` into the machine's scratch, as a string. */
Value wording_take(Machine *machine, Buf *text);

/* `expr` is an EXPR_TEXT. */
Value wording_interpolate(Machine *machine, const Expr *expr);

/* The same from the values of its parts, for a text that goes into no finding. */
Value wording_join(Machine *machine, Value parts);

Value wording_json(Machine *machine, Value value);

/* These append text as it is, and a node as JSON. They always mask and clip. */
void wording_add_text(Machine *machine, Buf *out, Str text);
void wording_add_node(Machine *machine, Buf *out, const JsonNode *node);

/* As in "params.run_id must be a string, not 7". `tested` is what stood before `is`, or the first
 * argument of a test against a JSON Schema. */
Value wording_mismatch(Machine *machine, const ShapeMismatch *mismatch, const Expr *tested);
