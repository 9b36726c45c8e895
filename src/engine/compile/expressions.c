/* Compiles the expressions that give a value. It mirrors eval.c. */
#include "engine/compile/route.h"

static const Value empty_list = {.kind = VALUE_LIST};

static Operand by_plain_evaluator(Route *route, const Expr *expr) {
  return route_read(route, (OpSpec){op_eval, AREA_ALL, {.expr = expr}, .needs_names = true});
}

Operand compile_local(Route *route, const Local *local) {
  for (const Binding *binding = route->bindings; binding; binding = binding->outer)
    if (binding->local == local)
      return operand_live(route, binding->operand);
  return route_read(route, (OpSpec){op_local, area_at(AREA_LOCAL, local->slot), {local->slot}});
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

Operand compile_subject(Route *route) {
  return route_read(route, (OpSpec){op_subject, AREA_FIXED, route_subject(route)});
}

static Operand member_of_object(Route *route, Operand object, const JsonKey *key) {
  Operand member = route_compute(route, (OpSpec){op_member, .data.key = key, .in = {&object}});
  member.source = object.source;
  member.is_raw = member.kind == VALUE_STRING;
  return member;
}

static Operand compile_member(Route *route, const Expr *access) {
  Operand base = compile_value(route, access->left);
  if (base.kind == OUTCOME_OBJECT)
    return member_of_object(route, base, &access->field->key);
  if (base.kind != VALUE_ROW)
    return operand_absent();
  return route_read(route,
                    (OpSpec){op_field, area_at(AREA_FIELD, access->slot), {access->slot}, {&base}});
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
               : route_read(route, (OpSpec){op_entry, AREA_ENTRIES, .in = {&base, &key}});
  }
  index = operand_content(route, index);
  if (base.kind == OUTCOME_OBJECT && index.kind == VALUE_STRING && index.is_constant)
    return member_of_object(route, base, key_named(route->code, value_text(*index.value)));
  base = operand_whole(route, base);
  OpSpec spec = {op_element, .in = {&base, &index}};
  spec.area = area_of_inputs(&spec);
  Operand element = route_compute(route, spec);
  element.source = base.source;
  return element;
}

static Operand compile_index(Route *route, const Expr *access) {
  Operand base = compile_value(route, access->left);
  if (base.kind == VALUE_ABSENT)
    return base;
  Operand index = compile_value(route, access->right);
  return index.kind == VALUE_ABSENT ? index : compile_entry(route, base, index);
}

static Operand compile_slice(Route *route, const Expr *slice) {
  Operand parts[] = {operand_absent(), operand_absent(), operand_absent()};
  const Expr *sources[] = {slice->left, slice->right, slice->third};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (sources[i])
      parts[i] = operand_whole(route, compile_value(route, sources[i]));
  OpSpec spec = {op_slice, .data.expr = slice, .in = {parts, parts + 1, parts + 2}};
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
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
  if (function == FUNCTION_UNLISTED && compile_fits_in_full(route, call->items))
    return operand_constant(&empty_list);
  if (!function_bodies[function] ||
      (function == FUNCTION_FINGERPRINT && expr_item_count(call) >= OP_INPUTS))
    return by_plain_evaluator(route, call);

  /* These give back an argument or a part of one, or look at where it lies. */
  bool needs_places = function == FUNCTION_MIN || function == FUNCTION_MAX ||
                      function == FUNCTION_FINGERPRINT || function == FUNCTION_SORTED;
  Operand arguments[OP_INPUTS] = {0};
  OpSpec spec = {op_function,
                 builtin_functions[function].needs_check ? AREA_INDIRECT : AREA_NONE,
                 {.function = function_bodies[function]}};
  size_t count = 0;
  for (const Expr *item = call->items; item; item = item->next, count++) {
    Operand value = compile_value(route, item);
    if (!function_takes(function, count, value.kind == VALUE_STRING))
      return operand_absent();
    arguments[count] = needs_places ? operand_whole(route, value) : operand_content(route, value);
    spec.in[count] = &arguments[count];
  }
  if (function == FUNCTION_STARTS_WITH || function == FUNCTION_ENDS_WITH)
    arguments[0] = compile_tested(route, arguments[0], arguments[1]);
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
}

static Operand join_parts(Route *route, const Operand *parts, size_t count) {
  OpSpec spec = {op_text};
  for (size_t i = 0; i < count; i++)
    spec.in[i] = &parts[i];
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
}

/* Its parts are identified, since a text mostly puts together a name to look up. */
static Operand compile_text(Route *route, const Expr *text) {
  Operand parts[OP_INPUTS];
  size_t count = 0;
  for (const Expr *item = text->items; item; item = item->next) {
    Operand part = operand_identify(route, compile_value(route, item));
    if (part.is_constant && part.kind == VALUE_STRING && part.value->size == 0)
      continue;
    if (count == OP_INPUTS) {
      parts[0] = join_parts(route, parts, count);
      count = 1;
    }
    parts[count++] = part;
  }
  return count == 1 && parts->is_constant && parts->kind == VALUE_STRING
             ? *parts
             : join_parts(route, parts, count);
}

static Operand compile_list(Route *route, const Expr *list) {
  size_t count = expr_item_count(list);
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
  bool is_simple = a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER && operation <= EXPR_SUBTRACT;
  OpSpec spec = {is_simple ? op_add : op_arithmetic, .data.number = operation, .in = {&a, &b}};
  spec.area = area_of_inputs(&spec);
  return route_compute(route, spec);
}

Operand compile_loop(Route *route, OpFunction *run, const Loop *loop, Rest turn) {
  const Expr *source = loop->source;
  bool is_range = source->kind == EXPR_FUNCTION && source->slot == FUNCTION_RANGE;
  Operand items = operand_whole(route, compile_value(route, is_range ? source->items : source));
  Operand last =
      is_range ? operand_whole(route, compile_value(route, source->items->next)) : operand_absent();
  bool is_empty =
      items.kind == VALUE_ABSENT || (items.is_constant && !is_range && !value_count(*items.value));
  if (items.kind == VALUE_INTEGER && last.kind == VALUE_INTEGER)
    is_empty = !compile_less(route, items, last);
  if (run == op_for)
    compile_advance(route);
  if (is_empty)
    return run == op_map ? operand_constant(&empty_list) : operand_absent();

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
    return route_read(route,
                      (OpSpec){op_global, area_at(AREA_GLOBAL, expr->slot), op_global_data(expr)});
  case EXPR_FACT:
    return compile_fact(route, expr->slot);
  case EXPR_PATH:
  case EXPR_MEMBER:
    return expr->left ? compile_member(route, expr) : compile_subject(route);
  case EXPR_INDEX:
    return compile_index(route, expr);
  case EXPR_SLICE:
    return compile_slice(route, expr);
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
  case EXPR_MAP:
    return compile_loop(route, op_map, expr->loop, (Rest){REST_COLLECT, .expr = expr});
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
