#include "engine/eval.h"

#include <math.h>

#include "engine/compare.h"
#include "engine/functions.h"
#include "engine/indexes.h"
#include "engine/key.h"
#include "engine/location.h"
#include "engine/wording.h"

static Value eval_constant(Machine *machine, const Expr *expr) {
  (void)machine;
  return expr->constant;
}

static Value eval_local(Machine *machine, const Expr *expr) {
  return state_live(&machine->locals[expr->slot]);
}

static Value eval_global(Machine *machine, const Expr *expr) {
  return state_live(&machine_global(machine, expr)->value);
}

static Value eval_fact(Machine *machine, const Expr *expr) {
  return fact_value(machine, expr->slot);
}

static Value json_member_of(Machine *machine, Value base, const FieldName *field) {
  return base.kind == VALUE_JSON
             ? machine_value_of(machine, indexes_member(machine, base.node, &field->key))
             : ABSENT;
}

const JsonNode *eval_search_path(Machine *machine, const Expr *path) {
  const JsonNode *parent = eval_base_node(machine, path->left);
  return machine_learn(machine, &machine->paths[path->slot],
                       parent ? json_find(parent, &path->field->key) : NULL);
}

OUT_OF_LINE static Value look_up_path(Machine *machine, const Expr *path, KnownPath *known) {
  known->stamp = machine->subject.stamp;
  return known->value = path->left ? machine_value_of(machine, eval_path_node(machine, path))
                                   : machine->subject.value;
}

static Value eval_path(Machine *machine, const Expr *path) {
  KnownPath *known = &machine->paths[path->slot];
  return known->stamp == machine->subject.stamp ? known->value : look_up_path(machine, path, known);
}

static inline Value value_in(const Cell *cell) {
  return cell ? state_live(&cell->value) : ABSENT;
}

OUT_OF_LINE static Value eval_any_member(Machine *machine, const Expr *access) {
  Value base = eval(machine, access->left);
  return base.kind == VALUE_ROW ? value_in(row_field(base.row, access->slot))
                                : json_member_of(machine, base, access->field);
}

static Value eval_member(Machine *machine, const Expr *access) {
  const Row *row = eval_named_row(machine, access->left);
  return row ? value_in(row_field(row, access->slot)) : eval_any_member(machine, access);
}

static Cell *entry_in(Machine *machine, const Row *row, const Expr *index) {
  Str key;
  if (row->entries.count == 0 || !key_encode(machine, eval(machine, index), &key))
    return NULL;
  return map_get(&row->entries, key);
}

Cell *eval_cell_in(Machine *machine, const Row *row, const Expr *access) {
  return access->kind == EXPR_MEMBER ? row_field(row, access->slot)
                                     : entry_in(machine, row, access->right);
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

static Value eval_index(Machine *machine, const Expr *access) {
  Value base = eval(machine, access->left);
  if (base.kind == VALUE_ROW)
    return value_in(entry_in(machine, base.row, access->right));
  return value_is_absent(base) ? base : element_of(machine, base, eval(machine, access->right));
}

const Method *eval_method(Machine *machine, const Expr *part) {
  Value name = eval(machine, part->left);
  const Method *const *method =
      name.kind == VALUE_STRING ? map_get(&part->decl->methods_by_name, value_text(name)) : NULL;
  return method ? *method : NULL;
}

static Value eval_method_attribute(Machine *machine, const Expr *part) {
  const Method *method = eval_method(machine, part);
  for (const Expr *attribute = method ? method->attributes : NULL; attribute;
       attribute = attribute->next)
    if (attribute->field == part->field)
      return attribute->left->constant;
  return ABSENT;
}

/* Leaves `*end` alone when there is no expression for it. */
static bool eval_slice_end(Machine *machine, const Expr *expr, int64_t count, int64_t *end) {
  if (!expr)
    return true;
  Value value = eval(machine, expr);
  if (value.kind != VALUE_INTEGER)
    return false;
  *end = value.integer < 0 ? MAX_OF(value.integer + count, 0) : MIN_OF(value.integer, count);
  return true;
}

static Value eval_slice(Machine *machine, const Expr *slice) {
  Value base = eval(machine, slice->left);
  if (base.kind == VALUE_JSON && value_is_sequence(base))
    base = iterator_collect(machine, iterate(base));
  int64_t from = 0;
  int64_t to = base.size;
  if ((base.kind != VALUE_STRING && base.kind != VALUE_LIST) ||
      !eval_slice_end(machine, slice->right, base.size, &from) ||
      !eval_slice_end(machine, slice->third, base.size, &to))
    return ABSENT;
  to = MAX_OF(from, to);
  if (base.kind == VALUE_STRING)
    return value_string((Str){str_after(value_text(base), (size_t)from).data, (size_t)(to - from)});
  return iterator_collect(machine, (Iterator){.source = base, .index = from, .count = to});
}

static Value eval_list(Machine *machine, const Expr *expr) {
  size_t count = 0;
  for (const Expr *item = expr->items; item; item = item->next)
    count++;
  Value list = machine_new_list(machine, count);
  const Expr *item = expr->items;
  for (size_t i = 0; item && i < list.size; i++, item = item->next)
    list.items[i] = eval(machine, item);
  return machine_seal_list(machine, list);
}

static void bind_value(Machine *machine, const Local *local, Value value) {
  if (value.kind == VALUE_LIST && value.is_owned)
    state_lend(value);
  machine->locals[local->slot] = value;
}

void eval_bind(Machine *machine, const Local *local, const Expr *source) {
  Value value = eval(machine, source);
  /* A row and a value of the frame know their own places. */
  if (local->is_cited && !value.origin && value.kind != VALUE_ROW)
    machine->local_locations[local->slot] = location_remembered(machine, source, value);
  bind_value(machine, local, value);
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
  bind_value(machine, parameter, value);
}

void eval_bind_parameters(Machine *machine, const Expr *call) {
  if (call->items->next)
    bind_from(machine, call->decl->parameters, call->items);
  else
    eval_bind(machine, call->decl->parameters, call->items);
}

Iterator eval_loop_source(Machine *machine, const Loop *loop) {
  const Expr *source = loop->source;
  if (source->kind != EXPR_FUNCTION || source->slot != FUNCTION_RANGE)
    return iterate(eval(machine, source));
  Value from = eval(machine, source->items);
  return iterate_range(from, eval(machine, source->items->next));
}

bool eval_loop_step(Machine *machine, const Loop *loop, Iterator *iterator) {
  if (loop->value->is_cited)
    machine->local_locations[loop->value->slot] =
        iterator->entry ? ((Cell *)map_block(iterator->entry))->location : (Location){0};
  Value value;
  if (!iterator_next(machine, iterator, loop->key ? &machine->locals[loop->key->slot] : NULL,
                     &value))
    return false;
  bind_value(machine, loop->value, value);
  return true;
}

static Value eval_comprehension(Machine *machine, const Expr *expr) {
  enum { ROOM_AT_FIRST = 16 };
  Iterator source = eval_loop_source(machine, expr->loop);
  Value list = machine_new_list(machine, (size_t)MIN_OF(source.count, (int64_t)ROOM_AT_FIRST));
  size_t count = 0;
  while (eval_loop_step(machine, expr->loop, &source)) {
    if (expr->right && !eval_test(machine, expr->right))
      continue;
    if (count == list.size) {
      Value larger = machine_new_list(machine, 2 * count);
      if (value_is_absent(larger))
        return larger;
      memcpy(larger.items, list.items, count * sizeof(Value));
      list = larger;
    }
    list.items[count++] = eval(machine, expr->left);
  }
  list.size = (uint32_t)count;
  return machine_seal_list(machine, list);
}

static Value eval_first(Machine *machine, const Expr *expr) {
  Iterator source = eval_loop_source(machine, expr->loop);
  while (eval_loop_step(machine, expr->loop, &source))
    if (eval_test(machine, expr->left))
      return machine->locals[expr->loop->value->slot];
  return ABSENT;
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

static Value eval_operation(Machine *machine, const Expr *expr) {
  Value a = eval(machine, expr->left);
  Value b = eval(machine, expr->right);
  int64_t sum;
  if (expr->kind == EXPR_ADD && a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER &&
      !__builtin_add_overflow(a.integer, b.integer, &sum))
    return value_integer(sum);
  return eval_arithmetic(machine, expr->kind, a, b);
}

static Value eval_call(Machine *machine, const Expr *call) {
  eval_bind_arguments(machine, call);
  return machine_spend(machine, 1) ? eval(machine, call->decl->expr) : ABSENT;
}

static Value eval_if(Machine *machine, const Expr *expr) {
  return eval(machine, eval_test(machine, expr->left) ? expr->right : expr->third);
}

static Value eval_default(Machine *machine, const Expr *expr) {
  Value left = eval(machine, expr->left);
  return value_is_absent(left) ? eval(machine, expr->right) : left;
}

static Value eval_truth(Machine *machine, const Expr *expr) {
  return value_boolean(eval_test(machine, expr));
}

/* A row is made by a statement. Looked at in any other way, it is nothing. */
static Value eval_nothing(Machine *machine, const Expr *expr) {
  (void)machine;
  (void)expr;
  return ABSENT;
}

Value (*const evaluators[])(Machine *machine, const Expr *expr) = {
    [EXPR_CONSTANT] = eval_constant,
    [EXPR_LOCAL] = eval_local,
    [EXPR_GLOBAL] = eval_global,
    [EXPR_FACT] = eval_fact,
    [EXPR_PATH] = eval_path,
    [EXPR_MEMBER] = eval_member,
    [EXPR_INDEX] = eval_index,
    [EXPR_SLICE] = eval_slice,
    [EXPR_METHOD] = eval_method_attribute,
    [EXPR_CALL] = eval_call,
    [EXPR_FUNCTION] = function_call,
    [EXPR_TEXT] = wording_interpolate,
    [EXPR_LIST] = eval_list,
    [EXPR_ROW... EXPR_FIELD] = eval_nothing,
    [EXPR_IF] = eval_if,
    [EXPR_MAP] = eval_comprehension,
    [EXPR_FIRST] = eval_first,
    [EXPR_ANY... EXPR_ALL] = eval_truth,
    [EXPR_OR... EXPR_MATCH] = eval_truth,
    [EXPR_DEFAULT] = eval_default,
    [EXPR_ADD... EXPR_REMAINDER] = eval_operation,
};
