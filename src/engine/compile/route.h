/* What the files of the compiler share. code.h has the model. */
#pragma once

#include "engine/compile/op.h"
#include "engine/eval.h"

/* What an expression has been compiled to. */
typedef struct Operand {
  const Value *value; /* a register or a constant; NULL for a tuple */
  /* The operation that read it from state, or what holds it, and so can say where that was written;
   * or NULL. Unless it is an op_locate_source or an op_eval, it can only until state changes. */
  const Op *source;
  /* A tuple is a short list that is written out. It is mostly a key, and then is never made. */
  const struct Operand *items;
  uint8_t count;
  uint8_t kind; /* an Outcome */
  bool is_constant;
  bool is_raw; /* it came from op_member */
} Operand;

/* The part of a route that follows a start or an op_identify. Routes join only within one. */
typedef struct {
  const Step *step;
  From side;
  const Step *subject; /* the start at which `.` was set */
  uint32_t routes;     /* that have branched off */
} Branch;

/* A local name in scope. One that has no binding is kept where the plain evaluator keeps it. */
struct Binding {
  const Local *local;
  Operand operand;
  const Binding *outer;
  const Branch *branch; /* in which it was bound */
};

/* What is left to do, innermost first. */
typedef struct Rest {
  enum {
    REST_BLOCK,    /* the statements from `stmt` */
    REST_BODY,     /* the same, in a handler or a proc, so that `return` goes no further out */
    REST_HANDLERS, /* those from `handler` */
    REST_REPLY,    /* closing the request that the exchange of `stmt` has answered */
    REST_SEARCH,   /* testing one item, for the `any`, `all` or `first` in `expr` */
    REST_COLLECT,  /* taking one item, for the comprehension in `expr` */
  } kind;
  union {
    const Stmt *stmt;
    const Decl *handler;
    const Expr *expr;
  };
  const Binding *bindings;
  const struct Rest *outer; /* NULL at the end of an event or a turn */
} Rest;

/* What an operation reads or writes, beside its inputs. The last three come with a slot. */
typedef uint32_t Area;
enum {
  AREA_NONE,     /* so with constant inputs it can be run ahead of time */
  AREA_FIXED,    /* what stays the same throughout an event */
  AREA_INDIRECT, /* what only a write to AREA_ALL can change */
  AREA_ALL,
  AREA_ENTRIES, /* of any table */
  AREA_GLOBAL,
  AREA_FIELD, /* of any row */
  AREA_LOCAL,
};

static inline Area area_at(Area kind, uint32_t slot) {
  return slot << 3 | kind;
}

typedef struct Exit {
  Step *from;
  Outcome outcome;
  const Op *code; /* NULL until it is compiled */
  uint32_t visits;
  struct Exit *next;
} Exit;

/* An operation that a route has passed, and all that it takes to go on from there. */
struct Step {
  const Op *op; /* NULL for a start */
  Outcome outcome;
  Area writes;
  uint32_t depth; /* how many come before it, which is also the number of its register */
  const Step *earlier;
  Branch *branch;
  const Rest *rest;
  const Binding *bindings; /* for an operation that the plain evaluator takes part in */
  Exit *exits;
};

/* The code of a loop's turn, or of an event that has a `.` of its own. */
struct Body {
  const Loop *loop;
  const Op *source;        /* of the value that becomes `.` */
  Exit starts[FROM_COUNT]; /* by sender */
};

struct Code {
  Arena arena;
  Exit starts[EVENT_COUNT][FROM_COUNT];
  VEC(Cell *) registers;
  Op *free_op, *ops_end; /* of the array that is being filled */
  Map constants[3];      /* the others, strings and keys: each to a Value pointer */
  Map sets;              /* the items of a constant list, to a Map of its strings */
  Map keys;              /* to a JsonKey */
  Map joins;             /* a branch and what is left to do, to an Exit */
  Outcome first_outcome; /* of the operation that has just run for the first time */
  bool goes_on;          /* what the latest event or turn ended with */
};

/* A route while it is compiled. */
typedef struct {
  Machine *machine;
  Code *code;
  const Step *latest;
  Op *end; /* a jump to nowhere, which the next operation replaces */
  Rest rest;
  const Rest *saved_rest;  /* a lasting copy of that, or NULL */
  const Binding *bindings; /* of the statement or the func in hand */
  uint32_t work;           /* the nodes of the syntax tree that have been compiled */
  bool is_leaving;         /* the latest statement has left its handler or proc */
} Route;

/* An operation to be added. */
typedef struct {
  OpFunction *run;
  Area area; /* that it reads, or for route_act writes */
  OpData data;
  const Operand *in[OP_INPUTS]; /* none is a tuple */
  bool needs_names;             /* the plain evaluator takes part */
} OpSpec;

/* ---- route.c ---- */

/* Begins a route at an exit, which gets its code. */
Route route_begin(Machine *machine, Exit *exit);

/* A place for code to start, which knows what `earlier` does unless `writes` may have changed it.
 * With `side`, it has a `.` of its own. */
Step *route_new_start(Code *code, const Step *earlier, const From *side, Area writes, Rest rest);

/* Counts one more node. False once the rest is better left to the plain evaluator. */
bool route_has_room(Route *route);

/* The result of an operation that changes nothing. It is added and run only if the route does not
 * have it already, and it cannot be worked out ahead of time. */
Operand route_compute(Route *route, OpSpec spec);
Operand route_read(Route *route, OpSpec spec); /* for one that is the operand's `source` */
Outcome route_outcome(Route *route, OpSpec spec);

static inline Verdict route_test(Route *route, OpSpec spec) {
  return (Verdict)route_outcome(route, spec);
}

/* Adds and runs one that does change something. If it can have several outcomes, `rest` must have
 * been moved past its statement. */
Operand route_act(Route *route, OpSpec spec);

/* The step at which the route has that result, or NULL. */
const Step *route_find(Route *route, OpSpec spec);

/* Makes the route's end a jump to `target`. */
void route_jump(Route *route, const Op *target);

/* `rest` may be changed only through this. */
static inline Rest *route_rest(Route *route) {
  route->saved_rest = NULL;
  return &route->rest;
}

/* Puts `inner` ahead of all that is left to do. */
void route_enter(Route *route, Rest inner);

/* ---- operands.c ---- */

/* What an operation reads, given that a row or a list can change while its value stays the same. */
Area area_of_inputs(const OpSpec *spec);

/* The value must last as long as the code. */
Operand operand_constant(const Value *value);
Operand operand_boolean(bool truth);
Operand operand_absent(void);

/* For a value that may lie anywhere. One that is too large to be worth keeping gives false. */
bool operand_keep(Code *code, Value value, Operand *constant);

/* Absent in place of a row that has gone since the operand was made. */
Operand operand_live(Route *route, Operand operand);

/* As one proper value: a tuple is made, and a raw string decoded. */
Operand operand_whole(Route *route, Operand operand);

/* The same where its place is of no concern, so that a constant will do if the value is known. */
Operand operand_content(Route *route, Operand operand);

/* As operand_content, but first gives the string a route of its own if the program names it. */
Operand operand_identify(Route *route, Operand operand);

/* As a table's key; absent when it cannot be one. */
Operand operand_key(Route *route, Operand operand);

/* The value that an operand has now. */
Value operand_value(Machine *machine, const Operand *operand);

/* ---- expressions.c and conditions.c ---- */

Operand compile_value(Route *route, const Expr *expr);
Verdict compile_condition(Route *route, const Expr *expr);

/* Stands for the present `.` in an operation's data. */
static inline OpData route_subject(const Route *route) {
  return (OpData){(uintptr_t)route->latest->branch->subject};
}

Operand compile_subject(Route *route);
Operand compile_local(Route *route, const Local *local);
Operand compile_side(Route *route, bool is_peer);
Operand compile_fact(Route *route, Fact fact);
Operand compile_entry(Route *route, Operand base, Operand index);
bool compile_less(Route *route, Operand a, Operand b); /* of integers */
Operand compile_arithmetic(Route *route, ExprKind operation, Operand a, Operand b);

/* Whether the value of an EXPR_IS is a container that is known to have no unlisted members. */
bool compile_fits_in_full(Route *route, const Expr *test);

/* The content of a value that is about to be tested against the constant `other`. */
Operand compile_tested(Route *route, Operand value, Operand other);

/* Binds the parameters of what `call` calls, and gives those bindings alone. */
const Binding *compile_arguments(Route *route, const Expr *call);

/* Runs `turn` for each item of a loop, by op_for, op_search, op_first or op_map. */
Operand compile_loop(Route *route, OpFunction *run, const Loop *loop, Rest turn);

/* ---- statements.c and changes.c ---- */

/* Compiles the next statement, guard or test of what is left to do. False when that ends the route.
 */
bool compile_next(Route *route);

/* `=`, `+=`, `delete` and `push`. False, with nothing changed, for a case that has no operations.
 */
bool compile_change(Route *route, const Stmt *stmt);

/* Moves past the statement in hand. */
static inline void compile_advance(Route *route) {
  route_rest(route)->stmt = route->rest.stmt->next;
}

/* Puts the binding's value where the plain evaluator has that name. */
void compile_store_local(Route *route, const Local *local, Operand value);

/* ---- code.c and op_control.c ---- */

/* Runs from a start. False when that stops its loop. */
bool code_run(Machine *machine, Exit *start);

/* Has the plain evaluator do what is left, and sets `goes_on`. */
void finish_plainly(Machine *machine, const Rest *rest, bool is_leaving);

/* Whether the loop of an `any`, an `all` or a `first` goes on after an item. */
static inline bool search_goes_on(const Expr *search, Verdict verdict) {
  return (verdict == VERDICT_YES) == (search->kind == EXPR_ALL);
}
