/* Runs a program's handlers over items. This header joins the engine's own files; the layers above
 * use check.h, describe.h and detect.h. */
#pragma once

#include "base/limits.h"
#include "engine/describe.h"
#include "engine/locator.h"
#include "engine/losses.h"
#include "engine/state.h"
#include "lang/program.h"

typedef struct Ledger Ledger;

/* The current value, `.`, and where it is. */
typedef struct {
  Value value;
  Side side;
  bool has_location; /* `location` is worked out when it is first needed */
  Location location;
} Subject;

typedef struct Code Code;
typedef struct Deadline Deadline;

/* What the packs remember of one connection. */
typedef struct {
  Cell *globals; /* by slot: those of the packs that have no `state per` */
  Map scopes;    /* a value of `state per`, to the globals of the pack that has it */
  Losses losses;
  VEC(Deadline) deadlines;
} PackState;

/* Indexes of large containers: see indexes.h. */
typedef struct {
  Map by_node;
  Arena arena;
} Indexes;

/* Reading this much text counts as one step of work. */
enum { BYTES_PER_STEP = 64 };

/* The connections of a check that speak one protocol share a machine, across inputs too. So state
 * that outlives a connection belongs here, and state that does not belongs in PackState. */
typedef struct Machine {
  const Program *program;
  Ledger *ledger;               /* NULL when there is no check: only one frame is looked at */
  PackState *packs;             /* of the connection that `ledger` belongs to */
  uint32_t first_connection;    /* added to Item.connection in a Location: see group.h */
  State state;                  /* the memory of all its connections' values */
  Cell *globals[STORAGE_COUNT]; /* by slot: those in force of each kind */
  Cell *lasting;                /* NULL while each connection has lasting state of its own */
  MapEntry *scope;
  Value *locals;
  Location *local_locations; /* of those that are cited */
  Code *code;                /* see compile/code.h */
  Matcher *matcher;          /* made when first needed */
  Validator *validator;      /* likewise */
  JsonDoc schema_input;      /* a computed value, scanned for the validator */
  Buf joined;                /* room for putting a string together */
  VEC(Mark) marks;
  struct Collector *collector; /* of the innermost comprehension */

  const Item *item;
  const JsonNode *root; /* the item's value */
  size_t root_span;     /* 0 when it has none */
  Locator locator;
  Subject subject;
  Indexes frame_indexes, stored_indexes;
  int64_t steps_left; /* of the work that the item in hand may take */
  int shape_depth;    /* how much of LIMIT_SHAPE_NESTING is in use */
  Arena scratch;      /* emptied for each item */
  bool is_wording;    /* text is being made for a finding, so it is masked and clipped */
  const char *limit;  /* the one that was passed, after which nothing more runs */
} Machine;

void machine_init(Machine *machine, const Program *program);
void machine_free(Machine *machine);

/* From now on its connections share their `lasting` state. */
void machine_share_lasting(Machine *machine);

/* Gives a connection its variables and tables, and takes them away. */
void machine_open(Machine *machine, PackState *packs);
void machine_close(Machine *machine, PackState *packs);

/* Makes that connection the one that handlers work on. */
static inline void machine_switch(Machine *machine, Ledger *ledger, PackState *packs) {
  if (machine->packs == packs)
    return;
  machine->ledger = ledger;
  machine->packs = packs;
  machine->globals[STORAGE_CONNECTION] = packs->globals;
  machine->globals[STORAGE_LASTING] = machine->lasting ? machine->lasting : packs->globals;
  machine->scope = NULL;
}

/* Makes `item` current, with its value as `.`. It must last until the next call. */
void machine_enter(Machine *machine, const Item *item);

/* Makes the globals of one value of `state per` current. May be NULL. */
void machine_enter_scope(Machine *machine, MapEntry *scope);

static inline From machine_sender(const Machine *machine) {
  return machine->subject.side == SIDE_CLIENT    ? FROM_CLIENT
         : machine->subject.side == SIDE_BACKEND ? FROM_BACKEND
                                                 : FROM_ANYONE;
}

/* Runs the handlers of a built-in event. `arguments` are as many as it has parameters. */
void machine_fire(Machine *machine, BuiltinEvent event, const Value *arguments);

/* Runs the `at end` handlers, those of scoped packs once for each scope. */
void machine_end(Machine *machine);

/* Notes that the limit on state was passed. Returns false. */
bool machine_overflow(Machine *machine);

/* Checks what state and scratch hold against the limit. False once any limit has been passed. */
static inline bool machine_is_within_limits(Machine *machine) {
  return machine->state.bytes + machine->scratch.held > LIMIT_STATE_BYTES
             ? machine_overflow(machine)
             : !machine->limit;
}

/* Notes that the limit on work was passed. Returns false. */
bool machine_exhaust(Machine *machine);

/* Counts work against the limit for one item, so that no pack runs for ever in practice. */
static inline bool machine_spend(Machine *machine, size_t steps) {
  return (machine->steps_left -= (int64_t)steps) >= 0 || machine_exhaust(machine);
}

/* Before each turn of a loop. False once any limit has been passed. */
static inline bool machine_step(Machine *machine) {
  return machine_spend(machine, 1) && machine_is_within_limits(machine);
}

/* A list of `count` items in scratch, for the caller to fill and seal; absent over the limit. */
Value machine_new_list(Machine *machine, size_t count);
Value machine_seal_list(Machine *machine, Value list);

/* Whether `item` may go into a list. If not, that is a limit passed. */
bool machine_can_nest(Machine *machine, Value item);

static inline Cell *machine_global(const Machine *machine, const Expr *global) {
  return &machine->globals[global->storage][global->slot];
}

/* The node of the current frame that a value came from, or NULL. */
static inline const JsonNode *machine_origin(const Machine *machine, Value value) {
  return value.origin ? machine->root + (value.origin - 1) : NULL;
}

/* The reverse: what Value.origin is for that node. */
static inline uint32_t machine_origin_of(const Machine *machine, const JsonNode *node) {
  size_t index = ((uintptr_t)node - (uintptr_t)machine->root) / sizeof *node;
  return index < machine->root_span ? (uint32_t)index + 1 : 0;
}

/* The value of a node that is of the kind named. */

static ALWAYS_INLINE Value value_of_container(const JsonNode *node, uint32_t origin) {
  return (Value){.kind = VALUE_JSON, .origin = origin, .node = node};
}

static ALWAYS_INLINE Value value_of_plain_string(const JsonNode *node, uint32_t origin) {
  return (Value){
      .kind = VALUE_STRING, .origin = origin, .size = node->size - 2, .text = node->text + 1};
}

static ALWAYS_INLINE Value value_of_count(const JsonNode *node, uint32_t origin) {
  return (Value){
      .kind = VALUE_INTEGER, .origin = origin, .integer = (int64_t)json_digits(json_text(node))};
}

Value machine_decode_scalar(Machine *machine, const JsonNode *node);

/* Absent for NULL. */
static inline Value machine_value_of(Machine *machine, const JsonNode *node) {
  if (!node)
    return ABSENT;
  if (json_is_container(node))
    return value_of_container(node, machine_origin_of(machine, node));
  return json_is_plain_string(node) ? value_of_plain_string(node, machine_origin_of(machine, node))
                                    : machine_decode_scalar(machine, node);
}
