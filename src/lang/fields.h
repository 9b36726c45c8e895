/* Gives each field of a row its slot. A field belongs to the pack that writes it, so two packs can
 * keep a `token` on one row without harm. They share a field only when one uses the other and that
 * offers it: by an exported record, or by exporting nothing at all. */
#pragma once

#include "lang/infer.h"
#include "lang/program.h"

/* What one pack has to do with one field name. */
typedef struct FieldOwner {
  const Pack *pack;
  bool is_declared, is_exported, is_written;
  bool touches_foreign_rows; /* it writes the field on rows that may be another pack's */
  uint32_t slot;
  struct FieldOwner *next;
} FieldOwner;

typedef struct {
  Expr *access; /* an EXPR_MEMBER or an EXPR_FIELD */
  const Pack *pack;
  bool is_write;
} FieldUse;

typedef VEC(FieldUse) FieldUses;

/* Sets the `slot` of every use, once inference has settled. Reports the fields that no record
 * declares or that nothing writes, unless other mistakes have hidden some of the code. */
void fields_bind(Program *program, const FieldUses *uses, const Inference *inference,
                 bool is_hidden, Diagnostics *diagnostics);
