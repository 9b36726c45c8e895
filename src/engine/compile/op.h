/* The operations that code is made of. Each is a function, which ends by calling the next. */
#pragma once

#include "engine/machine.h"

/* A ValueKind or one of those below, unless an operation says otherwise. */
typedef uintptr_t Outcome;

enum {
  OUTCOME_FALSE = VALUE_BOOLEAN,
  OUTCOME_ARRAY = VALUE_JSON,
  OUTCOME_TRUE = VALUE_BOOLEAN + 16,
  OUTCOME_OBJECT = VALUE_JSON + 16,
  OUTCOME_LEAVES,   /* the statement leaves its handler or proc */
  OUTCOME_RELEASED, /* the write has let go of rows */
  OUTCOME_UNSEEN,   /* expected of an operation that has yet to run */
};

enum { OP_INPUTS = 4 };

typedef struct Op Op;
typedef struct Step Step;
typedef struct Binding Binding;
typedef struct Body Body;

/* Gives the operation to go on at, or NULL at the end. */
typedef const Op *OpFunction(Machine *machine, const Op *op);

typedef union {
  uintptr_t number;
  const Expr *expr;
  const Stmt *stmt;
  const Type *type;
  const JsonKey *key;
  const Map *set;
  const Value *string;
  const Binding *binding;
  const Op *target;
  Body *body;
} OpData;

struct Op {
  OpFunction *run;
  Outcome expected;
  Cell *to;                   /* a register; only what reads state fills in its location */
  const Value *in[OP_INPUTS]; /* registers or constants; NULL after the last */
  OpData data;
  Step *step; /* what the compiler knew here */
};

static ALWAYS_INLINE Outcome outcome_of(Value value) {
  if (value.kind == VALUE_BOOLEAN)
    return value.integer ? OUTCOME_TRUE : OUTCOME_FALSE;
  return value.kind == VALUE_JSON && value.node->type == NODE_OBJECT ? OUTCOME_OBJECT : value.kind;
}

/* For an outcome that `op` does not expect. */
const Op *op_take_exit(Machine *machine, const Op *op, Outcome outcome);

/* An operation ends with one of the next four. */

static ALWAYS_INLINE const Op *op_next(Machine *machine, const Op *op) {
  return op[1].run(machine, op + 1);
}

static ALWAYS_INLINE const Op *op_conclude(Machine *machine, const Op *op, Outcome outcome) {
  return outcome == op->expected ? op_next(machine, op) : op_take_exit(machine, op, outcome);
}

static ALWAYS_INLINE const Op *op_decide(Machine *machine, const Op *op, bool holds) {
  return op_conclude(machine, op, holds ? OUTCOME_TRUE : OUTCOME_FALSE);
}

static ALWAYS_INLINE const Op *op_give(Machine *machine, const Op *op, Value value) {
  op->to->value = value;
  return op_conclude(machine, op, outcome_of(value));
}

/* Below, `a` to `d` are the inputs. The compiler has made sure that they are of the right kinds. */

/* ---- op_values.c: these change nothing. ---- */

OpFunction op_subject; /* `.` */
OpFunction op_fact;    /* the Fact `number` */
OpFunction op_global;  /* the var or table that op_global_number made `number` from */
OpFunction op_local;   /* the local name in slot `number`, where the plain evaluator has it */
OpFunction op_field;   /* the field in slot `number` of the row a */
OpFunction op_entry;   /* the entry of the row a whose key is b */
OpFunction op_element; /* a[b], where a is no row */

/* The member `key` of the object a. A string with escapes is left as a VALUE_JSON, since it is
 * often long and seldom read. op_decode makes a proper string of a, in place. */
OpFunction op_member, op_decode;

OpFunction op_key;        /* a as a table's key */
OpFunction op_tuple_key;  /* the same for the list of the inputs */
OpFunction op_list;       /* that list itself */
OpFunction op_text;       /* the inputs as the parts of a string */
OpFunction op_arithmetic; /* a and b, put together as the ExprKind `number` says */
OpFunction op_function;   /* the built-in Function `number` */
OpFunction op_conforms;   /* whether a fits the schema b */

/* The outcome is the address of the program's own copy of the string a, or 0 if it has none. The
 * one that is expected is `string`. */
OpFunction op_identify;

OpFunction op_fit; /* the outcome is the Fit of a to `type` */

/* These are true or false, or absent for unknown, and fill no register. */
OpFunction op_is_live;       /* the row a is still there */
OpFunction op_equal_strings; /* a == b */
OpFunction op_order;      /* how the integers a and b are ordered is among the bits of `number` */
OpFunction op_compare;    /* any comparison of a and b, as `expr` says */
OpFunction op_in_set;     /* the string a is a key of `set` */
OpFunction op_has_losses; /* the connection has lost a frame */
OpFunction op_has_gauges; /* someone is listening for gauges */

enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 };

static inline uintptr_t op_global_number(const Expr *global) {
  return (uintptr_t)global->slot << 2 | global->storage;
}

static ALWAYS_INLINE Cell *op_global_cell(const Machine *machine, const Op *op) {
  return &machine->globals[op->data.number & 3][op->data.number >> 2];
}

/* ---- op_changes.c ---- */

/* These store a. Unless b is absent it stands in for the copy that state would make: it is a new
 * row, or a constant. The place is as for reading it, with c and d in place of a and b. */
OpFunction op_set_global, op_set_field, op_set_entry;

OpFunction op_new_row; /* gives a row, which one of those must then be given as b */
OpFunction op_lend;    /* the list a gets a name: see state_lend */
OpFunction op_count;   /* one more test of the rule whose index is `number` */
OpFunction op_mark;    /* the mark that `expr` calls for */

/* For the exchange of `stmt`, with a as the key: see exchange.h. */
OpFunction op_open_request;  /* gives the request, whose id is b */
OpFunction op_count_reply;   /* has no inputs */
OpFunction op_close_request; /* the request b */

/* ---- op_control.c: these call on the plain evaluator, or on a `body` of code. ---- */

OpFunction op_eval;    /* `expr` */
OpFunction op_test;    /* `expr` as a condition */
OpFunction op_execute; /* `stmt` */
OpFunction op_fail;    /* the `expect`, `require` or `report` in `stmt` raises its finding */
OpFunction op_bind;    /* `binding` goes where the plain evaluator has it */

/* These go over the items of a, or with two inputs over the integers from a to b. */
OpFunction op_for;
OpFunction op_search; /* whether a turn stopped the loop */
OpFunction op_first;  /* the item at which one did */

OpFunction op_emit_with; /* with a as `.` */
OpFunction op_jump;      /* to `target` */
OpFunction op_end;       /* of an event or a turn; `number` says whether a loop goes on */
OpFunction op_give_up;   /* the plain evaluator does the rest */
