/* The forms that an operand can be needed in. */
#include "engine/compile/route.h"

#include "engine/key.h"

/* A constant with more bytes or items than this is not kept with the code. */
enum { CONSTANT_SIZE_MAX = 1024 };

Operand operand_constant(const Value *value) {
  return (Operand){value, .kind = (uint8_t)outcome_of(*value), .is_constant = true};
}

Operand operand_boolean(bool truth) {
  static const Value booleans[] = {{.kind = VALUE_BOOLEAN}, {.kind = VALUE_BOOLEAN, .integer = 1}};
  return operand_constant(&booleans[truth]);
}

Operand operand_absent(void) {
  static const Value absent;
  return operand_constant(&absent);
}

static bool keep(Arena *arena, Value *value) {
  if (value->size > CONSTANT_SIZE_MAX || value->nesting > 0)
    return false;
  if (value->kind == VALUE_STRING || value->kind == VALUE_HUGE || value->kind == VALUE_KEY)
    value->text = arena_str(arena, value_text(*value)).data;
  if (value->kind != VALUE_LIST)
    return true;
  Value *items = arena_alloc(arena, value->size * sizeof *items);
  for (size_t i = 0; i < value->size; i++) {
    items[i] = value->items[i];
    if (!keep(arena, &items[i]))
      return false;
  }
  value->items = items;
  return true;
}

bool operand_keep(Code *code, Value value, Operand *constant) {
  if (value.kind == VALUE_ABSENT || value.kind == VALUE_BOOLEAN)
    *constant = value_is_absent(value) ? operand_absent() : operand_boolean(value.integer);
  else if (keep(&code->arena, &value))
    *constant = operand_constant(arena_copy(&code->arena, &value, sizeof value));
  else
    return false;
  return true;
}

Operand operand_live(Route *route, Operand operand) {
  /* The step that gave the row answers this too, with the outcome VALUE_ROW. */
  bool is_gone =
      operand.kind == VALUE_ROW &&
      route_outcome(route, (OpSpec){op_is_live, AREA_INDIRECT, .in = {&operand}}) == VERDICT_NO;
  return is_gone ? operand_absent() : operand;
}

/* `form` says in which form the items are needed. */
static Operand list_of_tuple(Route *route, Operand tuple, Operand (*form)(Route *, Operand)) {
  Operand items[OP_INPUTS];
  OpSpec spec = {op_list};
  for (size_t i = 0; i < tuple.count; i++) {
    items[i] = form(route, tuple.items[i]);
    spec.in[i] = &items[i];
  }
  return route_compute(route, spec);
}

Operand operand_whole(Route *route, Operand operand) {
  if (operand.items)
    return list_of_tuple(route, operand, operand_whole);
  if (operand.is_raw)
    route_compute(route, (OpSpec){op_decode, .in = {&operand}});
  operand.is_raw = false;
  return operand;
}

/* What an op_identify has found out, for the value that the string has now. */
static Operand identified(const Route *route, Operand string) {
  const Value *known = map_get(&route->machine->program->strings, value_text(*string.value));
  return known ? operand_constant(known) : string;
}

Operand operand_content(Route *route, Operand operand) {
  static const Value null = {.kind = VALUE_NULL};
  if (operand.is_constant)
    return operand;
  if (operand.items)
    return list_of_tuple(route, operand, operand_content);
  switch (operand.kind) {
  case VALUE_ABSENT:
    return operand_absent();
  case VALUE_NULL:
    return operand_constant(&null);
  case OUTCOME_FALSE:
  case OUTCOME_TRUE:
    return operand_boolean(operand.kind == OUTCOME_TRUE);
  case VALUE_STRING:
    operand = operand_whole(route, operand);
    return route_find(route, (OpSpec){op_identify, .in = {&operand}}) ? identified(route, operand)
                                                                      : operand;
  default:
    return operand;
  }
}

Operand operand_identify(Route *route, Operand operand) {
  operand = operand_content(route, operand);
  if (operand.kind != VALUE_STRING || operand.is_constant)
    return operand;
  Operand known = identified(route, operand);
  route_compute(route, (OpSpec){op_identify, .data.string = known.is_constant ? known.value : NULL,
                                .in = {&operand}});
  return known;
}

/* Item by item, so that the constant ones at its start are encoded only once. */
static Operand key_of_tuple(Route *route, Operand tuple) {
  for (size_t i = 0; i < tuple.count; i++)
    if (tuple.items[i].kind == VALUE_ABSENT)
      return operand_absent();
  Operand key = operand_absent();
  operand_keep(route->code, key_begin(route->machine, tuple.count), &key);
  for (size_t i = 0; i < tuple.count && key.kind != VALUE_ABSENT; i++) {
    Operand item = operand_content(route, operand_live(route, tuple.items[i]));
    key = route_compute(route, (OpSpec){op_extend_key, .in = {&key, &item}});
  }
  return key;
}

Operand operand_key(Route *route, Operand operand) {
  if (operand.kind == VALUE_KEY)
    return operand;
  if (operand.items)
    return key_of_tuple(route, operand);
  operand = operand_content(route, operand);
  OpSpec spec = {op_key, .in = {&operand}};
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
}

Value operand_value(Machine *machine, const Operand *operand) {
  if (operand->is_raw && operand->value->kind == VALUE_JSON)
    return machine_value_of(machine, operand->value->node);
  if (!operand->items)
    return *operand->value;
  Value list = machine_new_list(machine, operand->count);
  for (size_t i = 0; i < list.size; i++)
    list.items[i] = operand_value(machine, &operand->items[i]);
  return list;
}

Area area_of_inputs(const OpSpec *spec) {
  for (size_t i = 0; i < OP_INPUTS && spec->in[i]; i++)
    if (spec->in[i]->kind == VALUE_ROW ||
        (spec->in[i]->kind == VALUE_LIST && !spec->in[i]->is_constant))
      return AREA_ALL;
  return spec->area;
}
