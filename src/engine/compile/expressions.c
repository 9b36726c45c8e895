/* Compiles the expressions that give a value. It mirrors eval.c. */
#include "engine/compile/route.h"

#include "engine/functions.h"

/* For an operation that reads state, or may give a value from there. */
static Operand with_location(Operand operand) {
  operand.location = &((const Cell *)operand.value)->location;
  return operand;
}

static Operand by_plain_evaluator(Route *route, const Expr *expr) {
  return with_location(
      route_compute(route, (OpSpec){op_eval, AREA_ALL, {.expr = expr}, .needs_names = true}));
}

Operand compile_local(Route *route, const Local *local) {
  for (const Binding *binding = route->bindings; binding; binding = binding->outer)
    if (binding->local == local)
      return operand_live(route, binding->operand);
  return with_location(
      route_compute(route, (OpSpec){op_local, area_at(AREA_LOCAL, local->slot), {local->slot}}));
}

Operand compile_side(Route *route, bool is_peer) {
  static const Value sides[] = {{.kind = VALUE_STRING, .size = 6, .text = "client"},
                                {.kind = VALUE_STRING, .size = 7, .text = "backend"}};
  From side = route->latest->branch->side;
  return side == FROM_ANYONE ? operand_absent()
                             : operand_constant(&sides[(side == FROM_BACKEND) != is_peer]);
}

Operand compile_fact(Route *route, Fact fact) {
  if (fact == FACT_SIDE || fact == FACT_PEER)
    return compile_side(route, fact == FACT_PEER);
  Area area = fact == FACT_ERRORS_RAISED ? AREA_INDIRECT : AREA_FIXED;
  return route_compute(route, (OpSpec){op_fact, area, {fact}});
}

static Operand compile_subject(Route *route) {
  OpData start = {(uintptr_t)route->latest->branch->subject};
  return with_location(route_compute(route, (OpSpec){op_subject, AREA_FIXED, start}));
}

static Operand member_of_object(Route *route, Operand object, const JsonKey *key) {
  Operand member = route_compute(route, (OpSpec){op_member, .data.key = key, .in = {&object}});
  member.location = object.location;
  member.is_raw = member.kind == VALUE_STRING;
  return member;
}

static Operand compile_member(Route *route, const Expr *access) {
  Operand base = compile_value(route, access->left);
  if (base.kind == OUTCOME_OBJECT)
    return member_of_object(route, base, &access->field->key);
  if (base.kind != VALUE_ROW)
    return operand_absent();
  return with_location(route_compute(
      route, (OpSpec){op_field, area_at(AREA_FIELD, access->slot), {access->slot}, {&base}}));
}

static const JsonKey *key_named(Code *code, Str name) {
  MapEntry *entry = map_obtain(&code->keys, name, sizeof(JsonKey));
  JsonKey *key = map_block(entry);
  *key = json_key(map_key(entry));
  return key;
}

Operand compile_entry(Route *route, Operand base, Operand index) {
  if (base.kind == VALUE_ROW) {
    Operand key = operand_key(route, index);
    return key.kind == VALUE_ABSENT
               ? key
               : with_location(
                     route_compute(route, (OpSpec){op_entry, AREA_ENTRIES, .in = {&base, &key}}));
  }
  index = operand_content(route, index);
  if (base.kind == OUTCOME_OBJECT && index.kind == VALUE_STRING && index.is_constant)
    return member_of_object(route, base, key_named(route->code, value_text(*index.value)));
  base = operand_whole(route, base);
  OpSpec spec = {op_element, .in = {&base, &index}};
  spec.area = area_of_inputs(&spec);
  Operand element = route_compute(route, spec);
  element.location = base.location;
  return element;
}

static Operand compile_index(Route *route, const Expr *access) {
  Operand base = compile_value(route, access->left);
  if (base.kind == VALUE_ABSENT)
    return base;
  Operand index = compile_value(route, access->right);
  return index.kind == VALUE_ABSENT ? index : compile_entry(route, base, index);
}

static Operand compile_method(Route *route, const Expr *part) {
  Operand name = operand_identify(route, compile_value(route, part->left));
  return operand_constant(method_attribute(part, name.is_constant ? *name.value : ABSENT));
}

const Binding *compile_arguments(Route *route, const Expr *call) {
  Binding *bindings = NULL;
  const Expr *argument = call->items;
  for (const Local *parameter = call->decl->parameters; parameter; parameter = parameter->next) {
    Binding binding = {parameter, compile_value(route, argument), bindings};
    bindings = arena_copy(&route->code->arena, &binding, sizeof binding);
    argument = argument->next;
  }
  return bindings;
}

static Operand compile_call(Route *route, const Expr *call) {
  const Binding *outer = route->bindings;
  route->bindings = compile_arguments(route, call);
  Operand value = compile_value(route, call->decl->expr);
  route->bindings = outer;
  return value;
}

static size_t count_items(const Expr *expr) {
  size_t count = 0;
  for (const Expr *item = expr->items; item; item = item->next)
    count++;
  return count;
}

static Operand compile_conforms(Route *route, const Expr *call) {
  Operand schema = compile_value(route, call->items->next);
  if (schema.kind == VALUE_ABSENT)
    return operand_absent();
  if (schema.kind != VALUE_SCHEMA)
    return by_plain_evaluator(route, call);
  Operand value = operand_whole(route, compile_value(route, call->items));
  return route_compute(route, (OpSpec){op_conforms, AREA_ALL, .in = {&value, &schema}});
}

static Operand compile_function(Route *route, const Expr *call) {
  Function function = call->slot;
  if (function == FUNCTION_CONFORMS)
    return compile_conforms(route, call);
  if (function == FUNCTION_LOST_SINCE &&
      route_test(route, (OpSpec){op_has_losses, AREA_INDIRECT}) == VERDICT_NO)
    return operand_boolean(false);
  static const Value empty_list = {.kind = VALUE_LIST};
  if (function == FUNCTION_UNLISTED && compile_fits_in_full(route, call->items))
    return operand_constant(&empty_list);
  if (!builtin_takes_values(function) || count_items(call) > OP_INPUTS)
    return by_plain_evaluator(route, call);

  /* These give back an argument or a part of one, or look at where it lies. */
  bool needs_places = function == FUNCTION_MIN || function == FUNCTION_MAX ||
                      function == FUNCTION_FINGERPRINT || function == FUNCTION_SORTED;
  Operand arguments[OP_INPUTS];
  OpSpec spec = {
      op_function, builtin_functions[function].needs_check ? AREA_INDIRECT : AREA_NONE, {function}};
  size_t count = 0;
  for (const Expr *item = call->items; item; item = item->next, count++) {
    Operand value = compile_value(route, item);
    arguments[count] = needs_places ? operand_whole(route, value) : operand_content(route, value);
    spec.in[count] = &arguments[count];
  }
  if (function == FUNCTION_STARTS_WITH || function == FUNCTION_ENDS_WITH)
    arguments[0] = compile_tested(route, arguments[0], arguments[1]);
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
}

/* Its parts are identified, since a text mostly puts together a name to look up. */
static Operand compile_text(Route *route, const Expr *text) {
  if (count_items(text) > OP_INPUTS)
    return by_plain_evaluator(route, text);
  Operand parts[OP_INPUTS];
  OpSpec spec = {op_text};
  size_t count = 0;
  for (const Expr *item = text->items; item; item = item->next, count++) {
    parts[count] = operand_identify(route, compile_value(route, item));
    spec.in[count] = &parts[count];
  }
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
}

static Operand compile_list(Route *route, const Expr *list) {
  size_t count = count_items(list);
  if (count == 0 || count > OP_INPUTS)
    return by_plain_evaluator(route, list);
  Operand *items = arena_alloc(&route->code->arena, count * sizeof *items);
  Operand *next = items;
  for (const Expr *item = list->items; item; item = item->next, next++) {
    *next = compile_value(route, item);
    if (next->kind == VALUE_LIST) /* the evaluator counts how deep lists nest */
      return by_plain_evaluator(route, list);
  }
  return (Operand){.items = items, .count = (uint8_t)count, .kind = VALUE_LIST};
}

Operand compile_arithmetic(Route *route, ExprKind operation, Operand a, Operand b) {
  if (a.kind == VALUE_ABSENT || b.kind == VALUE_ABSENT)
    return operand_absent();
  a = a.items ? operand_whole(route, a) : operand_content(route, a);
  b = b.items ? operand_whole(route, b) : operand_content(route, b);
  OpSpec spec = {op_arithmetic, .data.number = operation, .in = {&a, &b}};
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
}

Operand compile_loop(Route *route, OpFunction *run, const Loop *loop, Rest turn) {
  const Expr *source = loop->source;
  bool is_range = source->kind == EXPR_FUNCTION && source->slot == FUNCTION_RANGE;
  Operand items = operand_whole(route, compile_value(route, is_range ? source->items : source));
  Operand last =
      is_range ? operand_whole(route, compile_value(route, source->items->next)) : operand_absent();
  if (run == op_for)
    compile_advance(route);
  if (items.kind == VALUE_ABSENT)
    return operand_absent();

  Body *body = arena_copy(&route->code->arena, &(Body){loop}, sizeof *body);
  turn.bindings = route->bindings;
  /* A `for` may have changed anything in its earlier turns. */
  Area writes = run == op_for ? AREA_ALL : AREA_NONE;
  body->starts->from = route_new_start(route->code, route->latest, NULL, writes, turn);
  OpSpec spec = {run, AREA_ALL, {.body = body}, {&items, is_range ? &last : NULL}, true};
  return run == op_for ? route_act(route, spec) : route_compute(route, spec);
}

Operand compile_value(Route *route, const Expr *expr) {
  if (expr->kind == EXPR_CONSTANT)
    return operand_constant(&expr->constant);
  if (!route_has_room(route))
    return by_plain_evaluator(route, expr);
  Operand left;
  switch (expr->kind) {
  case EXPR_LOCAL:
    return compile_local(route, expr->local);
  case EXPR_GLOBAL:
    return with_location(route_compute(
        route, (OpSpec){op_global, area_at(AREA_GLOBAL, expr->slot), {op_global_number(expr)}}));
  case EXPR_FACT:
    return compile_fact(route, expr->slot);
  case EXPR_PATH:
  case EXPR_MEMBER:
    return expr->left ? compile_member(route, expr) : compile_subject(route);
  case EXPR_INDEX:
    return compile_index(route, expr);
  case EXPR_METHOD:
    return compile_method(route, expr);
  case EXPR_CALL:
    return compile_call(route, expr);
  case EXPR_FUNCTION:
    return compile_function(route, expr);
  case EXPR_TEXT:
    return compile_text(route, expr);
  case EXPR_LIST:
    return compile_list(route, expr);
  case EXPR_IF:
    return compile_value(route, compile_condition(route, expr->left) == VERDICT_YES ? expr->right
                                                                                    : expr->third);
  case EXPR_FIRST:
    return compile_loop(route, op_first, expr->loop, (Rest){REST_SEARCH, .expr = expr});
  case EXPR_ANY ... EXPR_ALL:
  case EXPR_OR ... EXPR_MATCH:
    return operand_boolean(compile_condition(route, expr) == VERDICT_YES);
  case EXPR_DEFAULT:
    left = compile_value(route, expr->left);
    return left.kind == VALUE_ABSENT ? compile_value(route, expr->right) : left;
  case EXPR_ADD ... EXPR_REMAINDER:
    left = compile_value(route, expr->left);
    return compile_arithmetic(route, expr->kind, left, compile_value(route, expr->right));
  default:
    return by_plain_evaluator(route, expr);
  }
}
