#include "engine/vm.h"

#include "compile/code.h"
#include "engine/assign.h"
#include "engine/compare.h"
#include "engine/exchange.h"
#include "engine/execute.h"
#include "engine/functions.h"
#include "engine/indexes.h"
#include "engine/key.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/loop.h"
#include "engine/wording.h"

/* Events cannot recurse, so each needs room for one run of its code. */
struct Activation {
  char *banks[BANK_COUNT];
  Machine *machine;
  uint32_t register_count, path_count; /* that there is room for */
};

static ALWAYS_INLINE Value *at(const Activation *run, Ref ref) {
  return (Value *)(run->banks[ref.bank] + ref.offset);
}

/* A row may have gone since the value was read. */
static ALWAYS_INLINE Value live(const Activation *run, Ref ref) {
  return state_live(at(run, ref));
}

static ALWAYS_INLINE PathSlot *slot_at(const Activation *run, uint32_t offset) {
  return (PathSlot *)(run->banks[BANK_PATH] + offset);
}

static ALWAYS_INLINE bool is_row(const Value *value) {
  return value->kind == VALUE_ROW && value->row->generation == value->size;
}

static void find_paths(const Activation *run, const Path *parent, const JsonNode *object);

static ALWAYS_INLINE void found_path(const Activation *run, const Path *path,
                                     const JsonNode *node) {
  slot_at(run, path->offset)->node = node;
  if (path->buckets && node->type == NODE_OBJECT)
    find_paths(run, path, node);
}

static void find_paths(const Activation *run, const Path *parent, const JsonNode *object) {
  if (object->count > UNINDEXED_MAX || object->flags & NODE_ODD_KEYS) {
    for (const Path *path = parent->first_child; path; path = path->next_sibling) {
      const JsonNode *node =
          path->is_read ? indexes_member(run->machine, object, &path->key) : NULL;
      if (node)
        found_path(run, path, node);
    }
    return;
  }
  JSON_EACH (member, object) {
    const Path *path = parent->buckets[member->key_hash % PATH_BUCKETS];
    while (path && !json_has_key(member, &path->key))
      path = path->next_in_bucket;
    if (path)
      found_path(run, path, member);
  }
}

static const JsonNode *path_node(const Activation *run, const Path *path) {
  if (path->is_read)
    return slot_at(run, path->offset)->node;
  const JsonNode *parent = path_node(run, path->parent);
  return parent ? indexes_member(run->machine, parent, &path->key) : NULL;
}

static Value operand_value(const Activation *run, const Operand *operand) {
  if (operand->form == OPERAND_REF)
    return live(run, operand->ref);
  if (operand->form == OPERAND_PATH)
    return operand->path->parent ? machine_value_of(run->machine, path_node(run, operand->path))
                                 : slot_at(run, 0)->value;
  Value list = machine_new_list(run->machine, operand->count);
  for (size_t i = 0; i < list.size; i++)
    list.items[i] = operand_value(run, &operand->items[i]);
  return machine_seal_list(run->machine, list);
}

static void bind(const Activation *run, const Binding *binding) {
  Machine *machine = run->machine;
  uint32_t slot = binding->local->slot;
  Value value = operand_value(run, &binding->operand);
  if (binding->local->is_cited && !value.origin)
    machine->local_locations[slot] = binding->located_as
                                         ? machine->local_locations[binding->located_as->slot]
                                     : binding->is_in_subject ? location_of_subject(machine)
                                                              : (Location){0};
  machine->locals[slot] = value;
}

/* Puts the names that are in scope where the plain evaluator looks for them. */
static Machine *with_locals(const Activation *run, const Binding *bindings) {
  for (; bindings; bindings = bindings->outer)
    bind(run, bindings);
  return run->machine;
}

static void locate(const Activation *run, const Op *op) {
  Value value = *at(run, op->a);
  run->machine->local_locations[op->bindings->local->slot] =
      location_remembered(with_locals(run, op->bindings->outer), op->expr, value);
}

static ALWAYS_INLINE Value member(const Activation *run, const Op *op) {
  const Value *base = at(run, op->a);
  if (!is_row(base))
    return base->kind == VALUE_JSON ? eval_member_of(run->machine, *base, op->expr) : ABSENT;
  const Cell *cell = row_field(base->row, op->number);
  return cell ? cell->value : ABSENT;
}

static Value tuple(const Activation *run, const Op *op) {
  enum { SHORT = 8 };
  Value items[SHORT];
  bool is_passing = op->code != OP_LIST && op->number <= SHORT;
  Value list = is_passing ? (Value){.kind = VALUE_LIST, .size = op->number, .items = items}
                          : machine_new_list(run->machine, op->number);
  for (size_t i = 0; i < list.size; i++)
    list.items[i] = live(run, op->refs[i]);
  if (op->code == OP_TEXT)
    return wording_join(run->machine, list);
  return is_passing ? key_of_list(run->machine, list) : machine_seal_list(run->machine, list);
}

static ALWAYS_INLINE Value arithmetic(const Activation *run, const Op *op) {
  const Value *a = at(run, op->a);
  const Value *b = at(run, op->b);
  int64_t sum;
  if (op->number == EXPR_ADD && a->kind == VALUE_INTEGER && b->kind == VALUE_INTEGER &&
      !__builtin_add_overflow(a->integer, b->integer, &sum))
    return value_integer(sum);
  return eval_arithmetic(run->machine, op->number, state_live(a), state_live(b));
}

static ALWAYS_INLINE const Op *go_by(const Op *op, Verdict verdict) {
  return verdict == VERDICT_YES ? op->next : verdict == VERDICT_NO ? op->no : op->unknown;
}

static ALWAYS_INLINE const Op *go_if(const Op *op, bool holds) {
  return holds ? op->next : op->no;
}

static ALWAYS_INLINE Verdict equal(const Activation *run, const Op *op) {
  Value a = live(run, op->a);
  Value b = live(run, op->b);
  if (value_is_absent(a) || value_is_absent(b))
    return VERDICT_UNKNOWN;
  return values_equal(run->machine, a, b);
}

static ALWAYS_INLINE Verdict compare(const Activation *run, const Op *op) {
  const Value *a = at(run, op->a);
  const Value *b = at(run, op->b);
  ExprKind kind = op->expr->kind;
  if (a->kind == VALUE_INTEGER && b->kind == VALUE_INTEGER && kind <= EXPR_GREATER_EQUAL)
    return eval_order_holds(kind, (a->integer > b->integer) - (a->integer < b->integer));
  return eval_comparison(run->machine, op->expr, state_live(a), state_live(b));
}

static ALWAYS_INLINE Cell stored(const Activation *run, const Op *op) {
  return op->is_made ? (Cell){*at(run, op->b), location_of_subject(run->machine)}
                     : assign_keep(run->machine, live(run, op->b));
}

static bool run_ops(const Activation *run, const Op *op);

typedef struct {
  const Activation *run;
  const Op *start;
} LoopBody;

static bool run_body(void *context) {
  const LoopBody *body = context;
  return run_ops(body->run, body->start);
}

static bool loop(const Activation *run, const Op *op) {
  Iterator items = op->code == OP_RANGE ? iterate_range(live(run, op->a), live(run, op->b))
                                        : iterate(live(run, op->a));
  return loop_run(run->machine, op->loop, items, op->number, run_body,
                  &(LoopBody){run, op->unknown});
}

static void emit_with(const Activation *run, const Op *op) {
  Value value = live(run, op->a);
  execute_emit_with(with_locals(run, value.origin ? NULL : op->bindings), op->stmt, value);
}

/* Gives what the OP_END that it comes to says. */
static bool run_ops(const Activation *run, const Op *op) {
  Machine *machine = run->machine;
  for (;;) {
    switch (op->code) {
    case OP_LOAD: {
      PathSlot *slot = slot_at(run, op->a.offset);
      if (value_is_absent(slot->value))
        slot->value = machine_value_of(machine, slot->node);
      break;
    }
    case OP_MOVE:
      *at(run, op->to) = *at(run, op->a);
      break;
    case OP_LEND:
      if (at(run, op->a)->kind == VALUE_LIST && at(run, op->a)->is_owned)
        state_lend(*at(run, op->a));
      break;
    case OP_FACT:
      *at(run, op->to) = fact_value(machine, op->number);
      break;
    case OP_MEMBER:
      *at(run, op->to) = member(run, op);
      break;
    case OP_ENTRY:
      *at(run, op->to) = eval_entry_of(machine, live(run, op->a), live(run, op->b));
      break;
    case OP_KEY:
    case OP_TEXT:
    case OP_LIST:
      *at(run, op->to) = tuple(run, op);
      break;
    case OP_METHOD:
      *at(run, op->to) = method_attribute(op->expr, *at(run, op->a));
      break;
    case OP_ARITHMETIC:
      *at(run, op->to) = arithmetic(run, op);
      break;
    case OP_FUNCTION:
      *at(run, op->to) = function_apply(machine, op->number, live(run, op->a), live(run, op->b));
      break;
    case OP_EVAL:
      *at(run, op->to) = eval(with_locals(run, op->bindings), op->expr);
      break;

    case OP_TRUE:
      op = go_if(op, value_is_true(live(run, op->a)));
      continue;
    case OP_HAS:
      op = go_if(op, !value_is_absent(live(run, op->a)));
      continue;
    case OP_MEMBER_TRUE:
      op = go_if(op, value_is_true(state_live((Value[]){member(run, op)})));
      continue;
    case OP_HAS_MEMBER:
      op = go_if(op, !value_is_absent(state_live((Value[]){member(run, op)})));
      continue;
    case OP_HAS_NODE:
      op = go_if(op, slot_at(run, op->a.offset)->node);
      continue;
    case OP_HAS_KIND:
      op = go_if(op, at(run, op->a)->kind == op->number);
      continue;
    case OP_IS_ROW:
      op = go_if(op, is_row(at(run, op->a)));
      continue;
    case OP_MAY_HOLD: {
      const Value *table = at(run, op->a);
      bool may_hold = table->kind == VALUE_ROW ? table->row->entries.count : table->kind;
      *at(run, op->to) = ABSENT;
      op = go_if(op, may_hold);
      continue;
    }
    case OP_EQUAL:
      op = go_by(op, equal(run, op));
      continue;
    case OP_COMPARE:
      op = go_by(op, compare(run, op));
      continue;
    case OP_IS:
      op = go_if(op, shape_matches(machine, op->type, live(run, op->a), FIT_TOLERATED));
      continue;
    case OP_NODE_IS: {
      const JsonNode *node = slot_at(run, op->a.offset)->node;
      op = go_if(op, node && shape_node_matches(machine, op->type, node, FIT_TOLERATED));
      continue;
    }
    case OP_METHOD_IS: {
      Value value = live(run, op->a);
      const Type *type = shape_of_method(op->expr, *at(run, op->b), value);
      op = go_if(op, !type || shape_matches(machine, type, value, FIT_TOLERATED));
      continue;
    }
    case OP_ANY_LOSS:
      op = go_if(op, losses_exist(&machine->packs->losses));
      continue;
    case OP_GAUGED:
      op = go_if(op, machine->ledger->options->observer.on_gauge);
      continue;
    case OP_TEST:
      op = go_by(op, eval_condition(with_locals(run, op->bindings), op->expr));
      continue;

    case OP_NEW_ROW:
      *at(run, op->to) = state_new_row(&machine->state, location_of_subject(machine));
      break;
    case OP_SET_GLOBAL:
      assign_cell(machine, (Cell *)at(run, op->a), stored(run, op));
      break;
    case OP_SET_FIELD:
      assign_field(machine, at(run, op->a)->row, op->number, stored(run, op));
      break;
    case OP_SET_ENTRY:
      assign_entry(machine, at(run, op->a)->row, live(run, op->to), stored(run, op));
      break;
    case OP_ADD_GLOBAL:
      assign_add_number(machine, (Cell *)at(run, op->a), *at(run, op->b));
      break;
    case OP_ADD_FIELD:
      assign_add_number(machine,
                        state_obtain_field(&machine->state, at(run, op->a)->row, op->number),
                        *at(run, op->b));
      break;
    case OP_ADD_ENTRY: {
      Value amount = *at(run, op->b);
      Str key;
      if (key_encode(machine, live(run, op->to), &key))
        assign_add_number(machine, state_obtain_entry(&machine->state, at(run, op->a)->row, key),
                          amount);
      break;
    }

    case OP_COUNT:
      machine->ledger->tallies[op->number]->exercised++;
      break;
    case OP_FAIL:
      op = go_if(op, execute_failure(with_locals(run, op->bindings), op->stmt));
      continue;
    case OP_EXECUTE:
      op = go_if(op, execute_statement(with_locals(run, op->bindings), op->stmt));
      continue;
    case OP_BIND:
      bind(run, op->bindings);
      break;
    case OP_LOCATE:
      if (!at(run, op->a)->origin && at(run, op->a)->kind != VALUE_ROW &&
          at(run, op->a)->kind != VALUE_ABSENT)
        locate(run, op);
      break;
    case OP_MARK:
      execute_mark(machine, op->expr, live(run, op->a), live(run, op->b));
      break;
    case OP_EMIT:
      machine_dispatch(machine, op->decl);
      break;
    case OP_EMIT_WITH:
      emit_with(run, op);
      break;
    case OP_OPEN:
      *at(run, op->to) = exchange_open(machine, op->stmt, live(run, op->a));
      op = go_if(op, at(run, op->to)->kind == VALUE_ROW);
      continue;
    case OP_ANSWER:
      *at(run, op->to) = exchange_answer(machine, op->stmt, live(run, op->a));
      op = go_if(op, at(run, op->to)->kind == VALUE_ROW);
      continue;
    case OP_CLOSE:
      exchange_close(machine, op->stmt, live(run, op->a), *at(run, op->b));
      break;
    case OP_LOOP:
    case OP_RANGE:
      op = go_if(op, loop(run, op));
      continue;
    case OP_END:
      return op->number;
    default:
      __builtin_unreachable();
    }
    op = op->next;
  }
}

static bool fold(void *context, const Expr *expr, Value *value) {
  Machine *machine = context;
  *value = eval(machine, expr);
  bool is_within_limits = !machine->limit;
  machine->limit = NULL; /* the code that would meet it may never run */
  return is_within_limits;
}

static const JsonNode *selector_node(Machine *machine, const Expr *path) {
  if (!path->left)
    return machine->subject.value.kind == VALUE_JSON ? machine->subject.value.node : NULL;
  const JsonNode *parent = selector_node(machine, path->left);
  return parent ? indexes_member(machine, parent, &path->field->key) : NULL;
}

static Value read_selector(void *context, const Expr *selector) {
  Machine *machine = context;
  return selector->kind == EXPR_PATH ? machine_value_of(machine, selector_node(machine, selector))
                                     : state_live(&machine->locals[selector->slot]);
}

static void make_room(char **bank, uint32_t *room, uint32_t count, size_t size) {
  if (count > *room)
    *bank = mem_resize(*bank, *room = count, size);
}

void vm_run_event(Machine *machine, const Decl *event) {
  const Code *code = code_for(machine->program, event, machine_sender(machine),
                              &(CompileHost){machine, sizeof(Cell), fold, read_selector});
  if (code->start->code == OP_END)
    return;
  if (!machine->activations)
    machine->activations = mem_zeroed(machine->program->event_count, sizeof(Activation));
  Activation *run = &machine->activations[event->slot];
  run->machine = machine;
  make_room(&run->banks[BANK_REGISTER], &run->register_count, code->register_count, sizeof(Value));
  make_room(&run->banks[BANK_PATH], &run->path_count, code->path_count, sizeof(PathSlot));
  run->banks[BANK_CONSTANT] = (char *)code->constants;
  run->banks[BANK_LOCAL] = (char *)machine->locals;
  for (Storage storage = 0; storage < STORAGE_COUNT; storage++)
    run->banks[BANK_GLOBAL + storage] = (char *)machine->globals[storage];

  Value subject = machine->subject.value;
  memset(run->banks[BANK_PATH], 0, code->path_count * sizeof(PathSlot));
  slot_at(run, 0)->value = subject;
  if (subject.kind == VALUE_JSON)
    found_path(run, code->root, subject.node);
  run_ops(run, code->start);
}

void vm_free(Machine *machine) {
  for (size_t i = 0; machine->activations && i < machine->program->event_count; i++) {
    free(machine->activations[i].banks[BANK_REGISTER]);
    free(machine->activations[i].banks[BANK_PATH]);
  }
  free(machine->activations);
}
