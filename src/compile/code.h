/* The model of src/compile: a program's handlers in a form that is made to run.
 *
 * All that one event does becomes one piece of *code*: its handlers, with the funcs, procs and
 * events that they call inlined. Packs have no recursion, so that always ends. The code is a graph
 * of *operations*, each of which names the one that follows, or one for each outcome of a test.
 *
 * Most of what a pack does depends on who sent a frame and on a few strings, such as its method.
 * Those are the event's *selectors* (selectors.h), and an event has a *variant* of its code for
 * each side and each set of their values that comes up. In a variant they are constants, so the
 * guards and tests that depend on them are decided once, and what they rule out is left out. A
 * variant is compiled when it is first needed, and is then shared by all threads.
 *
 * The members of `.` that the code reads are found together, in one pass, before it starts.
 *
 * What is rare, such as wording a finding, has no operations. For that the code hands a node of the
 * syntax tree to the engine's plain evaluator, which also defines what all of this must mean. */
#pragma once

#include "lang/program.h"

/* Where a value lies while code runs. */
typedef enum {
  BANK_REGISTER,
  BANK_CONSTANT,
  BANK_PATH,   /* a PathSlot, once OP_LOAD has filled it */
  BANK_LOCAL,  /* where the plain evaluator keeps local names */
  BANK_GLOBAL, /* and onward, by Storage */
  BANK_COUNT = BANK_GLOBAL + STORAGE_COUNT,
} Bank;

typedef struct {
  uint32_t bank;
  uint32_t offset; /* in bytes */
} Ref;

/* What a path leads to in the value in hand. */
typedef struct {
  Value value; /* absent until it is loaded, except for `.` itself */
  const JsonNode *node;
} PathSlot;

enum { PATH_BUCKETS = 32 };

/* A path from `.`, in the tree of those that one piece of code names. */
typedef struct Path {
  JsonKey key;
  struct Path *parent, *first_child, *next_sibling;
  const Value *known; /* as in Operand */
  bool is_selector;
  bool is_read;          /* by an operation, so it has a slot and its parent a bucket for it */
  uint32_t offset;       /* of its PathSlot */
  struct Path **buckets; /* the children that are read, by the hash of their keys; or NULL */
  struct Path *next_in_bucket;
} Path;

/* What an expression has been compiled to. A path or a tuple costs nothing until it is needed. */
typedef struct Operand {
  enum { OPERAND_REF, OPERAND_PATH, OPERAND_TUPLE } form;
  Ref ref;
  Path *path;
  const struct Operand *items; /* of a tuple: a list that is written out, as a key mostly is */
  size_t count;
  /* What the value equals in this variant, or NULL. That decides tests, but it does not stand in
   * for a value from a frame, which also knows its place. */
  const Value *known;
  bool is_selector;   /* if it is not known, no variant knows it */
  bool may_change;    /* `ref` is a variable, which a later statement can write */
  bool needs_lending; /* if it is a list, a later statement can change that in place */
} Operand;

/* A local name in scope, for the operations that call on the plain evaluator. */
typedef struct Binding {
  const Local *local;
  Operand operand;
  const struct Binding *outer;
  /* Where the value came from, for a cited name. What lies in state may be written over, so its
   * location is taken at once and kept under `located_as`, which may be an earlier name for the
   * same value. Otherwise that is NULL, and the value has the location of `.` or none. */
  const Local *located_as;
  bool is_in_subject;
} Binding;

/* In the comments, `to`, `a` and `b` are the operation's values. A test goes on at `next` when it
 * holds, at `no` when it does not, and at `unknown` when an `expect` would not be exercised. */
typedef enum {
  /* Values. */
  OP_LOAD,       /* fills the PathSlot `a` */
  OP_MOVE,       /* to = a */
  OP_LEND,       /* `a` gets a name: see state_lend */
  OP_FACT,       /* to = the fact `number` */
  OP_MEMBER,     /* to = a.field, as `expr` has it */
  OP_ENTRY,      /* to = a[b] */
  OP_KEY,        /* to = the key that the `number` values at `refs` make */
  OP_LIST,       /* to = the list of them */
  OP_TEXT,       /* to = the string that they make, as the parts of an EXPR_TEXT */
  OP_METHOD,     /* to = the attribute that `expr` names, of the method `a` */
  OP_ARITHMETIC, /* to = a and b, put together as `expr` says */
  OP_FUNCTION,   /* to = the built-in function `number` of a and b */
  OP_EVAL,       /* to = `expr`, by the plain evaluator */

  /* Tests. */
  OP_TRUE,
  OP_HAS,
  OP_MEMBER_TRUE, /* of what OP_MEMBER would give */
  OP_HAS_MEMBER,
  OP_HAS_NODE, /* of the PathSlot `a`, loaded or not */
  OP_HAS_KIND, /* `a` is of the ValueKind `number` */
  OP_IS_ROW,   /* and the row is still there */
  OP_MAY_HOLD, /* `a` is anything but absent or an empty table */
  OP_EQUAL,
  OP_COMPARE, /* any other comparison, as `expr` says */
  OP_IS,      /* a is `type` */
  OP_NODE_IS,
  OP_METHOD_IS, /* a is the shape that `expr` asks for, of the method `b` */
  OP_ANY_LOSS,  /* the connection has lost a frame */
  OP_GAUGED,    /* someone is listening for gauges */
  OP_TEST,      /* `expr`, by the plain evaluator */

  /* State. `b` is the value, and the row `a` is known to be there. */
  OP_NEW_ROW,    /* to = a row, which one of the next three must be given */
  OP_SET_GLOBAL, /* `a` is the variable; absent clears it, here and in the next two */
  OP_SET_FIELD,  /* the field in slot `number` */
  OP_SET_ENTRY,  /* the entry with the key `to` */
  OP_ADD_GLOBAL, /* the same for `+=` of an integer */
  OP_ADD_FIELD,
  OP_ADD_ENTRY,

  /* The rest of the statements. */
  OP_COUNT,     /* one more test of the rule with index `number` */
  OP_FAIL,      /* the `expect` or `report` in `stmt` raises its finding; `no` if it leaves */
  OP_EXECUTE,   /* `stmt`, by the plain evaluator; `no` if it leaves */
  OP_BIND,      /* the first of `bindings` goes where the plain evaluator has it */
  OP_LOCATE,    /* `bindings` starts with a cited name, which is being bound to `expr` */
  OP_MARK,      /* the mark `number`, of a and b */
  OP_EMIT,      /* the event `decl`, whose parameters are bound */
  OP_EMIT_WITH, /* the same, for the `emit` in `stmt`, with `a` as `.` */
  OP_OPEN,   /* to = a new request with id `a`, in the exchange of `stmt`; `no` if there is none */
  OP_ANSWER, /* to = the open request with that id; likewise */
  OP_CLOSE,  /* the request `b`, with that id */
  OP_LOOP,   /* runs from `unknown` for each item of `a`; `no` if that stopped the loop */
  OP_RANGE,  /* the same, for the integers from a to b */
  OP_END,    /* of the code, or of one turn of a loop, which goes on unless `number` is 0 */
} Opcode;

typedef struct Op {
  Opcode code;
  uint32_t number;
  Ref to, a, b;
  const struct Op *next, *no, *unknown;
  union {
    const Expr *expr;
    const Stmt *stmt;
    const Type *type;
    const Decl *decl;
    const Loop *loop;
    const Ref *refs;
  };
  const Binding *bindings;
  bool is_made; /* the value that is stored needs no copy: it is a new row, or a constant */
} Op;

typedef struct {
  const Op *start;
  const Value *constants;
  const Path *root;
  uint32_t register_count, path_count;
} Code;

/* What the compiler needs from the engine. */
typedef struct {
  void *context;
  size_t global_size; /* the distance between two globals' values */
  /* Evaluates an expression that depends on nothing. False if that meets a limit. */
  bool (*fold)(void *context, const Expr *expr, Value *value);
  /* Gives the present value of a path or a parameter. */
  Value (*read)(void *context, const Expr *selector);
} CompileHost;

/* The variant for the event that is about to run. Any thread may ask, and it lasts as long as the
 * program. */
const Code *code_for(const Program *program, const Decl *event, From side, const CompileHost *host);
