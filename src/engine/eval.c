#include "engine/eval.h"

#include <math.h>

#include "engine/compare.h"
#include "engine/facts.h"
#include "engine/functions.h"
#include "engine/indexes.h"
#include "engine/key.h"
#include "engine/location.h"
#include "engine/wording.h"

Value eval_member_of(Machine *machine, Value base, const Expr *access) {
  if (base.kind == VALUE_JSON)
    return machine_value_of(machine, indexes_member(machine, base.node, &access->field->key));
  const Value *field = base.kind == VALUE_ROW ? row_field(base.row, access->slot) : NULL;
  return field ? state_live(field) : ABSENT;
}

const Cell *eval_entry_in(Machine *machine, const Row *row, Value index) {
  const Map *entries = row_entries(row);
  Str key;
  return entries->count && key_encode(machine, index, &key) ? map_get(entries, key) : NULL;
}

OUT_OF_LINE static Value element_of(Machine *machine, Value base, Value index) {
  if (base.kind == VALUE_JSON && index.kind == VALUE_STRING) {
    JsonKey key = json_key(value_text(index));
    return machine_value_of(machine, indexes_member(machine, base.node, &key));
  }
  if (!value_is_sequence(base) || index.kind != VALUE_INTEGER)
    return ABSENT;
  int64_t count = (int64_t)value_count(base);
  int64_t position = index.integer < 0 ? index.integer + count : index.integer;
  if (position < 0 || position >= count)
    return ABSENT;
  return base.kind == VALUE_LIST
             ? state_live(&base.items[position])
             : machine_value_of(machine, indexes_element(machine, base.node, (size_t)position));
}

Value eval_entry_of(Machine *machine, Value base, Value index) {
  if (base.kind != VALUE_ROW)
    return element_of(machine, base, index);
  const Cell *cell = eval_entry_in(machine, base.row, index);
  return cell ? state_live(&cell->value) : ABSENT;
}

static Value eval_index(Machine *machine, const Expr *access) {
  Value base = eval(machine, access->left);
  return value_is_absent(base) ? base : eval_entry_of(machine, base, eval(machine, access->right));
}

/* Leaves `*end` alone when none is given. */
static bool slice_end(const Value *given, int64_t count, int64_t *end) {
  if (given && given->kind == VALUE_INTEGER)
    *end = given->integer < 0 ? MAX_OF(given->integer + count, 0) : MIN_OF(given->integer, count);
  return !given || given->kind == VALUE_INTEGER;
}

Value eval_slice_of(Machine *machine, Value base, const Value *start, const Value *end) {
  if (base.kind == VALUE_JSON && value_is_sequence(base))
    base = iterator_collect(machine, iterate(base));
  int64_t from = 0;
  int64_t to = base.size;
  if ((base.kind != VALUE_STRING && base.kind != VALUE_LIST) ||
      !slice_end(start, base.size, &from) || !slice_end(end, base.size, &to))
    return ABSENT;
  to = MAX_OF(from, to);
  if (base.kind == VALUE_STRING)
    return value_string((Str){str_after(value_text(base), (size_t)from).data, (size_t)(to - from)});
  return iterator_collect(machine, (Iterator){.source = base, .index = from, .count = to});
}

static Value eval_slice(Machine *machine, const Expr *slice) {
  Value start = slice->right ? eval(machine, slice->right) : ABSENT;
  Value end = slice->third ? eval(machine, slice->third) : ABSENT;
  return eval_slice_of(machine, eval(machine, slice->left), slice->right ? &start : NULL,
                       slice->third ? &end : NULL);
}

static Value eval_list(Machine *machine, const Expr *expr) {
  Value list = machine_new_list(machine, expr_item_count(expr));
  const Expr *item = expr->items;
  for (size_t i = 0; item && i < list.size; i++, item = item->next)
    list.items[i] = eval(machine, item);
  return machine_seal_list(machine, list);
}

void eval_bind(Machine *machine, const Local *local, const Expr *source) {
  Value value = eval(machine, source);
  /* A row and a value of the frame know their own places. */
  if (local->is_cited && !value.origin && value.kind != VALUE_ROW)
    machine->local_locations[local->slot] = location_remembered(machine, source, value);
  eval_bind_value(machine, local, value);
}

/* An argument may call the same function, so each is evaluated before any is bound. */
static void bind_from(Machine *machine, const Local *parameter, const Expr *argument) {
  Value value = eval(machine, argument);
  Location location =
      parameter->is_cited ? location_remembered(machine, argument, value) : (Location){0};
  if (parameter->next)
    bind_from(machine, parameter->next, argument->next);
  if (parameter->is_cited)
    machine->local_locations[parameter->slot] = location;
  eval_bind_value(machine, parameter, value);
}

void eval_bind_arguments(Machine *machine, const Expr *call) {
  if (call->items)
    bind_from(machine, call->decl->parameters, call->items);
}

/* A comprehension, as far as it has got. */
typedef struct Collector {
  Value list; /* its size is the room that it has */
  size_t count;
} Collector;

void eval_collect(Machine *machine, Value item) {
  enum { ROOM_AT_FIRST = 8 };
  Collector *collector = machine->collector;
  if (collector->count == collector->list.size) {
    Value larger = machine_new_list(machine, MAX_OF(2 * collector->count, (size_t)ROOM_AT_FIRST));
    if (value_is_absent(larger))
      return;
    for (size_t i = 0; i < collector->count; i++)
      larger.items[i] = collector->list.items[i];
    collector->list = larger;
  }
  collector->list.items[collector->count++] = item;
}

bool eval_comprehension_turn(Machine *machine, void *comprehension) {
  const Expr *expr = comprehension;
  if (!expr->right || eval_test(machine, expr->right))
    eval_collect(machine, eval(machine, expr->left));
  return true;
}

Value eval_comprehension(Machine *machine, const Loop *loop, Iterator items, LoopTurn turn,
                         void *context) {
  Collector collector = {machine_new_list(machine, 0)};
  Collector *outer = machine->collector;
  machine->collector = &collector;
  loop_run(machine, loop, items, false, turn, context);
  machine->collector = outer;
  collector.list.size = (uint32_t)collector.count;
  return machine->limit ? ABSENT : machine_seal_list(machine, collector.list);
}

static Value concatenate(Machine *machine, Value a, Value b) {
  Value list = machine_new_list(machine, value_count(a) + value_count(b));
  Iterator parts[] = {iterate(a), iterate(b)};
  for (size_t i = 0; i < list.size; i++)
    if (!iterator_next(machine, &parts[i >= value_count(a)], NULL, &list.items[i]))
      return ABSENT;
  return machine_seal_list(machine, list);
}

static Value join_strings(Machine *machine, Value a, Value b) {
  Buf text = {0};
  buf_add(&text, value_text(a));
  buf_add(&text, value_text(b));
  return wording_take(machine, &text);
}

/* False when the result does not fit. */
static bool integer_arithmetic(ExprKind operation, int64_t a, int64_t b, int64_t *result) {
  if (operation == EXPR_ADD)
    return !__builtin_add_overflow(a, b, result);
  if (operation == EXPR_SUBTRACT)
    return !__builtin_sub_overflow(a, b, result);
  if (operation == EXPR_MULTIPLY)
    return !__builtin_mul_overflow(a, b, result);
  if (b == 0 || (a == INT64_MIN && b == -1))
    return false;
  *result = operation == EXPR_DIVIDE ? a / b : a % b;
  return true;
}

Value eval_arithmetic(Machine *machine, ExprKind operation, Value a, Value b) {
  int64_t integer;
  if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER &&
      integer_arithmetic(operation, a.integer, b.integer, &integer))
    return value_integer(integer);
  if (operation == EXPR_ADD && value_is_sequence(a) && value_is_sequence(b))
    return concatenate(machine, a, b);
  if (operation == EXPR_ADD && a.kind == VALUE_STRING && b.kind == VALUE_STRING)
    return join_strings(machine, a, b);
  if (!value_is_number(a) || !value_is_number(b))
    return ABSENT;
  double x = value_real(a);
  double y = value_real(b);
  double real = operation == EXPR_ADD        ? x + y
                : operation == EXPR_SUBTRACT ? x - y
                : operation == EXPR_MULTIPLY ? x * y
                : y == 0                     ? NAN
                : operation == EXPR_DIVIDE   ? x / y
                                             : fmod(x, y);
  return isfinite(real) ? value_number(real) : ABSENT;
}

Value eval(Machine *machine, const Expr *expr) {
  Value left;
  switch (expr->kind) {
  case EXPR_CONSTANT:
    return expr->constant;
  case EXPR_LOCAL:
    return state_live(&machine->locals[expr->slot]);
  case EXPR_GLOBAL:
    return state_live(&machine_global(machine, expr)->value);
  case EXPR_FACT:
    return fact_value(machine, expr->slot);
  case EXPR_PATH:
  case EXPR_MEMBER:
    return expr->left ? eval_member_of(machine, eval(machine, expr->left), expr)
                      : machine->subject.value;
  case EXPR_INDEX:
    return eval_index(machine, expr);
  case EXPR_SLICE:
    return eval_slice(machine, expr);
  case EXPR_METHOD:
    return *method_attribute(expr, eval(machine, expr->left));
  case EXPR_CALL:
    eval_bind_arguments(machine, expr);
    return machine_spend(machine, 1) ? eval(machine, expr->decl->expr) : ABSENT;
  case EXPR_FUNCTION:
    return function_call(machine, expr);
  case EXPR_TEXT:
    return wording_interpolate(machine, expr);
  case EXPR_LIST:
    return eval_list(machine, expr);
  case EXPR_IF:
    return eval(machine, eval_test(machine, expr->left) ? expr->right : expr->third);
  case EXPR_MAP:
    return eval_comprehension(machine, expr->loop, loop_items(machine, expr->loop),
                              eval_comprehension_turn, (void *)expr);
  case EXPR_FIRST:
    return eval_test_finds(machine, expr, true)
               ? state_live(&machine->locals[expr->loop->value->slot])
               : ABSENT;
  case EXPR_ANY ... EXPR_ALL:
  case EXPR_OR ... EXPR_MATCH:
    return value_boolean(eval_test(machine, expr));
  case EXPR_DEFAULT:
    left = eval(machine, expr->left);
    return value_is_absent(left) ? eval(machine, expr->right) : left;
  case EXPR_ADD ... EXPR_REMAINDER:
    left = eval(machine, expr->left);
    return eval_arithmetic(machine, expr->kind, left, eval(machine, expr->right));
  default: /* a row is made by a statement, and is nothing when looked at in any other way */
    return ABSENT;
  }
}
