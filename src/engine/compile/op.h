/* The operations that code is made of. Each is a function, which ends by calling the next. */
#pragma once

#include "engine/eval.h"
#include "engine/functions.h"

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

typedef enum { CHANGE_NONE, CHANGE_PUT, CHANGE_PUSH, CHANGE_APPEND } Change;

typedef union {
  uintptr_t number;
  const Expr *expr;
  const Stmt *stmt;
  const Type *type;
  const JsonKey *key;
  const Map *set;
  const Value *string;
  const Binding *binding;
  const Op *target, *source;
  FunctionBody *function;
  Body *body;
  struct {
    uint32_t slot;
    uint16_t storage; /* of a global */
    uint16_t change;  /* a Change */
  } place;
} OpData;

struct Op {
  OpFunction *run;
  Outcome expected;
  Cell *to;                   /* a register; few operations use its location */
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
  return op_conclude(machine, op, holds ? VERDICT_YES : VERDICT_NO);
}

static ALWAYS_INLINE const Op *op_give(Machine *machine, const Op *op, Value value) {
  op->to->value = value;
  return op_conclude(machine, op, outcome_of(value));
}

/* Below, `a` to `d` are the inputs. The compiler has made sure that they are of the right kinds. */

/* ---- op_values.c: these change nothing. ---- */

OpFunction op_subject; /* `.` */
OpFunction op_fact;    /* the Fact `number` */
OpFunction op_global;  /* the var or table at `place` */
OpFunction op_local;   /* the local name in slot `number`, where the plain evaluator has it */
OpFunction op_field;   /* the field in slot `number` of the row a */
OpFunction op_entry;   /* the entry of the row a whose key is b */
OpFunction op_element; /* a[b], where a is no row */

/* The member `key` of the object a. A string with escapes is left as a VALUE_JSON, since it is
 * often long and seldom read. op_decode makes a proper string of a, in place. */
OpFunction op_member, op_decode;

OpFunction op_key;        /* a as a table's key */
OpFunction op_extend_key; /* the key a, with b as one more item of its list */
OpFunction op_list;       /* of the inputs */
OpFunction op_text;       /* the inputs as the parts of a string */
OpFunction op_slice;      /* a[b:c], with the ends that the slice in `expr` has */
OpFunction op_add;        /* the integers a and b, added or subtracted as the next */
OpFunction op_arithmetic; /* a and b, put together as the ExprKind `number` says */
OpFunction op_function;   /* the built-in `function` */
OpFunction op_conforms;   /* whether a fits the schema b */

/* The outcome is the address of the program's own copy of the string a, or 0 if it has none. The
 * one that is expected is `string`. */
OpFunction op_identify;

OpFunction op_fit; /* the outcome is the Fit of a to `type` */

/* The outcome of these is a Verdict, and they fill no register. */
OpFunction op_is_live; /* the row a is still there */
OpFunction op_equal, op_equal_strings, op_equal_integers;
OpFunction op_less;       /* a < b, of integers */
OpFunction op_compare;    /* any comparison of a and b, as `expr` says */
OpFunction op_in_set;     /* the string a is a key of `set` */
OpFunction op_has_losses; /* the connection has lost a frame */
OpFunction op_has_gauges; /* someone is listening for gauges */

static inline OpData op_global_data(const Expr *global) {
  return (OpData){.place = {global->slot, global->storage}};
}

static ALWAYS_INLINE Cell *op_global_cell(const Machine *machine, const Op *op) {
  return &machine->globals[op->data.place.storage][op->data.place.slot];
}

/* ---- op_changes.c ---- */

/* These put a location in their register. */
OpFunction op_locate_subject; /* that of `.`; the outcome says whether the next is needed */
OpFunction op_locate_value;   /* that which state is to remember with a */
OpFunction op_locate_source;  /* that which it remembers of a, which `source` has read */

/* These change a var, a field or an entry, which is named as for reading it, and the `change` says
 * how. Two more inputs follow: a register with the location of the write, and the value. One that
 * is put or pushed is a constant, a number or from the next two. */
OpFunction op_write_global, op_write_field, op_write_entry;

OpFunction op_keep;         /* a copy of a for state */
OpFunction op_new_row;      /* with room for `number` fields; a has its location */
OpFunction op_remove_entry; /* of the row a, with the key b */
OpFunction op_lend;         /* the list a gets a name: see state_lend */
OpFunction op_count;        /* one more test of the rule whose index is `number` */
OpFunction op_mark;         /* the mark that `expr` calls for */
OpFunction op_mark_ids;     /* see exchange_mark_ids */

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
OpFunction op_map;    /* the list of what its turns give, each as the a of the next */
OpFunction op_collect;

OpFunction op_emit_with; /* with a as `.` */
OpFunction op_jump;      /* to `target` */
OpFunction op_end;       /* of an event or a turn; `number` says whether a loop goes on */
OpFunction op_give_up;   /* the plain evaluator does the rest */
