/* Follows values through a whole program, ignoring order, to learn what each name can hold (see
 * Inferred) and which locals must keep the location of what they are bound to. The resolver notes
 * each way in which a value can move, and inference_settle repeats them until nothing changes.
 * What is inferred errs on the wide side, so an error that rests on it is certain. */
#pragma once

#include "base/vec.h"
#include "lang/diagnostics.h"
#include "lang/syntax.h"

typedef struct {
  Inferred *into;     /* NULL when `place` says where */
  const Expr *place;  /* a var, a table, a field or an entry that is written; or an EXPR_FIELD */
  const Expr *source; /* NULL for a row that is made on the way to another place */
  unsigned kinds;     /* in place of the source's own, unless 0 */
  const Local *local; /* the receiver, if it is one */
  const Pack *pack;   /* that makes any new row */
} Flow;

/* Start with a zeroed one. */
typedef struct {
  VEC(Flow) flows;
  VEC(const Expr *) operations; /* to check once all is known */
  VEC(const Expr *) timed;      /* likewise: what each `deadline` is set on */
  VEC(const Expr *) looped;     /* likewise: what each loop goes through */
  Inferred any_entry;           /* what is stored through a local name, in whichever table */
} Inference;

/* The expressions must be resolved already. */
void infer_from(Inference *inference, Inferred *into, const Expr *source);
void infer_binding(Inference *inference, Local *local, const Expr *source);
void infer_element(Inference *inference, Local *local, const Expr *container);

/* Notes that `pack` writes `source` to `place`, which thereby holds one of `kinds` unless that is
 * 0. A {...} as the source learns its record from the place. */
void infer_store(Inference *inference, const Pack *pack, const Expr *place, Expr *source,
                 unsigned kinds);

/* Notes that a finding needs the location of `expr`, which may be NULL. True if that was news. */
bool infer_cite(const Expr *expr);

/* Runs to a fixed point, and reports each operation that can never have a value. */
void inference_settle(Inference *inference, Diagnostics *diagnostics);

/* What `expr` can be. For an EXPR_ROW, the rows of the place that it is made in. */
Inferred inferred_of(const Inference *inference, const Expr *expr);

/* The record of all the rows that something is or holds, or NULL. */
const Decl *inferred_record(Inferred inferred);

/* The field as `record` or an `extend` of it declares it, or NULL. */
const RecordField *record_field(const Decl *record, const FieldName *name);

void inference_free(Inference *inference);

/* In operands.c. Reports the operation if no values that its operands can have will do. */
void check_operands(const Inference *inference, const Expr *operation, Diagnostics *diagnostics);

/* In operands.c. Warns when what a `deadline` is set on is given a value that is no row. */
void check_timed(const Inference *inference, const Expr *target, Diagnostics *diagnostics);

/* In operands.c. Warns when what a loop goes through can have no elements. */
void check_looped(const Inference *inference, const Expr *source, Diagnostics *diagnostics);
