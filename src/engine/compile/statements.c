/* Compiles statements, handlers and events. It mirrors execute.c, but keeps what is left to do in a
 * Rest and not on the stack, so that a later route can start from any statement.
 *
 * Each statement first works out its operands, which an exit may have to do again. It then calls
 * compile_advance, and only after that does it change anything. */
#include "engine/compile/route.h"

#include "engine/exchange.h"
#include "engine/ledger.h"

static void by_plain_evaluator(Route *route, OpFunction *run, const Stmt *stmt) {
  compile_advance(route);
  route_act(route, (OpSpec){run, AREA_ALL, {.stmt = stmt}, .needs_names = true});
}

void compile_store_local(Route *route, const Local *local, Operand value) {
  const Binding *binding =
      arena_copy(&route->code->arena, &(Binding){local, value}, sizeof *binding);
  route_act(route, (OpSpec){op_bind, area_at(AREA_LOCAL, local->slot), {.binding = binding}});
}

/* Adds a name that outlives its statement to `outer`. */
static const Binding *bind(Route *route, const Local *local, Operand value, const Binding *outer) {
  if (local->is_reassigned) {
    compile_store_local(route, local, value);
    return outer;
  }
  if (value.kind == VALUE_LIST && value.value && !value.is_constant)
    route_act(route, (OpSpec){op_lend, .in = {&value}});
  bool needs_location = local->is_cited && value.source && value.kind != VALUE_ABSENT &&
                        value.kind != VALUE_ROW && value.kind != VALUE_SCHEMA;
  if (needs_location)
    route_act(route, (OpSpec){op_locate_source, .data.source = value.source, .in = {&value}});
  value.source = needs_location ? route->latest->op : NULL;
  return arena_copy(&route->code->arena, &(Binding){local, value, outer, route->latest->branch},
                    sizeof(Binding));
}

static const Binding *bind_all(Route *route, const Binding *arguments) {
  const Binding *bindings = NULL;
  for (; arguments; arguments = arguments->outer)
    bindings = bind(route, arguments->local, arguments->operand, bindings);
  return bindings;
}

static void compile_let(Route *route, const Stmt *stmt) {
  Operand value = compile_value(route, stmt->value);
  compile_advance(route);
  const Binding *bindings = bind(route, stmt->local, value, route->bindings);
  route_rest(route)->bindings = bindings;
}

static bool counts_coverage(const Route *route) {
  return !route->machine->ledger->options->skips_coverage;
}

static void compile_expectation(Route *route, const Stmt *stmt) {
  Verdict verdict = stmt->value ? compile_condition(route, stmt->value) : VERDICT_NO;
  if (verdict == VERDICT_NO) {
    by_plain_evaluator(route, op_fail, stmt);
    return;
  }
  compile_advance(route);
  if (verdict == VERDICT_YES && counts_coverage(route))
    route_act(route, (OpSpec){op_count, .data.number = stmt->spec->rule->rule.index});
}

static void compile_if(Route *route, const Stmt *stmt) {
  bool holds = compile_condition(route, stmt->value) == VERDICT_YES;
  const Stmt *block = holds ? stmt->body : stmt->otherwise;
  compile_advance(route);
  if (block)
    route_enter(route, (Rest){REST_BLOCK, .stmt = block, route->bindings});
}

static void compile_proc_call(Route *route, const Stmt *stmt) {
  const Binding *arguments = compile_arguments(route, stmt->target);
  compile_advance(route);
  route_enter(route,
              (Rest){REST_BODY, .stmt = stmt->target->decl->body, bind_all(route, arguments)});
}

static void emit_with(Route *route, Rest handlers, Operand value) {
  Body *body = ARENA_NEW(&route->code->arena, Body);
  body->source = value.source;
  /* Whatever was handed to the plain evaluator may have read the other `.`. */
  for (From side = FROM_ANYONE; side < FROM_COUNT; side++)
    body->starts[side].from =
        route_new_start(route->code, route->latest, &side, area_at(AREA_LOCAL, 0), handlers);
  route_act(route, (OpSpec){op_emit_with, AREA_ALL, {.body = body}, {&value}});
}

static void compile_emit(Route *route, const Stmt *stmt) {
  const Decl *first = stmt->target->decl->attached;
  const Binding *arguments = first ? compile_arguments(route, stmt->target) : NULL;
  bool has_subject = first && stmt->value;
  Operand value =
      has_subject ? operand_whole(route, compile_value(route, stmt->value)) : operand_absent();
  compile_advance(route);
  Rest handlers = {REST_HANDLERS, .handler = first, bind_all(route, arguments)};
  if (has_subject)
    emit_with(route, handlers, value);
  else
    route_enter(route, handlers);
}

/* False when the mark is void: it lacks a value that it needs, or nobody is listening. */
static bool compile_mark_arguments(Route *route, const Expr *call, Operand *arguments) {
  if (call->slot == MARK_GAUGE &&
      route_test(route, (OpSpec){op_has_gauges, AREA_FIXED}) == VERDICT_NO)
    return false;
  size_t count = 0;
  for (const Expr *item = call->items; item; item = item->next, count++) {
    arguments[count] = compile_value(route, item);
    bool is_needed = count == 0 || (count == 1 && call->slot != MARK_STREAM);
    if (is_needed && arguments[count].kind == VALUE_ABSENT)
      return false;
  }
  /* A first argument that is a tuple is a key. Of the second, only the place or a number is used.
   */
  for (size_t i = 0; i < count; i++)
    if (i != 1 || !arguments[i].is_raw)
      arguments[i] =
          (i == 0 && arguments->items ? operand_key : operand_whole)(route, arguments[i]);
  return true;
}

static void compile_mark(Route *route, const Stmt *stmt) {
  Operand arguments[MARK_ARGUMENTS_MAX] = {operand_absent(), operand_absent(), operand_absent()};
  bool is_made = compile_mark_arguments(route, stmt->target, arguments);
  compile_advance(route);
  if (is_made)
    route_act(route, (OpSpec){op_mark, .data.expr = stmt->target,
                              .in = {arguments, arguments + 1, arguments + 2}});
}

/* The id of `.` as a request or a reply of the exchange; absent when it is none. */
static Operand compile_id(Route *route, const ExchangeSpec *exchange, bool is_reply) {
  if (!exchange_takes(exchange, route->latest->branch->side, is_reply))
    return operand_absent();
  return compile_value(route, (is_reply ? exchange->reply : exchange->request).key->expr);
}

static Operand request_key(Route *route, const ExchangeSpec *exchange, bool is_reply, Operand id) {
  if (!exchange_keys_have_sides(exchange))
    return operand_key(route, id);
  Operand both[] = {compile_side(route, is_reply), id};
  return operand_key(route, (Operand){.items = both, .count = 2, .kind = VALUE_LIST});
}

/* False for all but a request, or a reply that finds one under its own id, in a causal recording.
 */
static bool compile_pair(Route *route, const Stmt *stmt) {
  const ExchangeSpec *exchange = stmt->exchange;
  if (compile_fact(route, FACT_CAUSAL).kind != OUTCOME_TRUE)
    return false;
  Operand id = compile_id(route, exchange, false);
  bool is_reply = id.kind == VALUE_ABSENT;
  if (is_reply)
    id = compile_id(route, exchange, true);
  if (id.kind == VALUE_ABSENT) {
    compile_advance(route);
    return true;
  }
  id = operand_whole(route, id);
  Operand key = request_key(route, exchange, is_reply, id);
  Operand table = compile_value(route, stmt->target);
  if (id.kind == VALUE_LIST || key.kind == VALUE_ABSENT || table.kind != VALUE_ROW)
    return false;
  Operand request = is_reply ? compile_entry(route, table, key) : operand_absent();
  if (is_reply && request.kind != VALUE_ROW)
    return false;

  compile_advance(route);
  if (is_reply && counts_coverage(route))
    route_act(route, (OpSpec){op_count_reply, .data.stmt = stmt});
  if (!is_reply)
    request = route_act(route, (OpSpec){op_open_request, AREA_ALL, {.stmt = stmt}, {&key, &id}});
  const Binding *bindings = bind(route, exchange->local, request, route->bindings);
  if (is_reply)
    route_enter(route, (Rest){REST_REPLY, .stmt = stmt, bindings});
  const ExchangeClause *clause = is_reply ? &exchange->reply : &exchange->request;
  route_enter(route, (Rest){REST_BODY, .stmt = clause->body, bindings});
  return true;
}

/* False for a batch. */
static bool compile_pair_marks(Route *route, const Stmt *stmt) {
  const ExchangeSpec *exchange = stmt->exchange;
  if (compile_subject(route).kind != OUTCOME_OBJECT)
    return false;
  Operand request = operand_whole(route, compile_id(route, exchange, false));
  Operand reply = operand_whole(route, compile_id(route, exchange, true));
  Operand other = operand_absent();
  if (reply.kind != VALUE_ABSENT && exchange->reply.other_key)
    other = operand_whole(route, compile_value(route, exchange->reply.other_key->expr));
  compile_advance(route);
  if (request.kind != VALUE_ABSENT || reply.kind != VALUE_ABSENT)
    route_act(route, (OpSpec){op_mark_ids, .in = {&request, &reply, &other}});
  return true;
}

static void compile_statement(Route *route, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_EXPECT:
  case STMT_REQUIRE:
  case STMT_REPORT:
    compile_expectation(route, stmt);
    return;
  case STMT_LET:
    compile_let(route, stmt);
    return;
  case STMT_IF:
    compile_if(route, stmt);
    return;
  case STMT_FOR:
    compile_loop(route, op_for, stmt->loop, (Rest){REST_BLOCK, .stmt = stmt->body});
    return;
  case STMT_CALL:
    compile_proc_call(route, stmt);
    return;
  case STMT_EMIT:
    compile_emit(route, stmt);
    return;
  case STMT_MARK:
    compile_mark(route, stmt);
    return;
  case STMT_RETURN:
    route->is_leaving = true;
    return;
  case STMT_ASSIGN:
  case STMT_ADD:
  case STMT_DELETE:
  case STMT_PUSH:
    if (compile_change(route, stmt))
      return;
    break;
  case STMT_PAIR:
    if (compile_pair(route, stmt))
      return;
    break;
  case STMT_PAIR_MARKS:
    if (compile_pair_marks(route, stmt))
      return;
    break;
  default:
    break;
  }
  by_plain_evaluator(route, op_execute, stmt);
}

static void compile_handler(Route *route, const Decl *handler) {
  bool applies = (handler->from == FROM_ANYONE || handler->from == route->latest->branch->side) &&
                 (!handler->expr || compile_condition(route, handler->expr) == VERDICT_YES);
  route_rest(route)->handler = handler->next_attached;
  if (applies)
    route_enter(route, (Rest){REST_BODY, .stmt = handler->body, route->bindings});
}

static void compile_closing(Route *route, const Stmt *stmt) {
  Operand key = request_key(route, stmt->exchange, true, compile_id(route, stmt->exchange, true));
  Operand request = compile_local(route, stmt->exchange->local);
  route_act(route, (OpSpec){op_close_request, AREA_ALL, {.stmt = stmt}, {&key, &request}});
}

static void compile_collecting(Route *route, const Expr *comprehension) {
  if (comprehension->right && compile_condition(route, comprehension->right) != VERDICT_YES)
    return;
  Operand item = operand_whole(route, compile_value(route, comprehension->left));
  route_act(route, (OpSpec){op_collect, .in = {&item}});
}

/* Done with the innermost part of what is left to do. False when that was the last. */
static bool leave_rest(Route *route) {
  route->is_leaving &= route->rest.kind != REST_BODY;
  const Rest *outer = route->rest.outer;
  if (!outer) {
    route_act(route, (OpSpec){op_end, .data.number = !route->is_leaving});
    return false;
  }
  route->rest = *outer;
  route->saved_rest = outer;
  return true;
}

bool compile_next(Route *route) {
  const Rest *rest = &route->rest;
  if (route->is_leaving || !rest->stmt)
    return leave_rest(route);
  if (!route_has_room(route)) {
    route_act(route, (OpSpec){op_give_up});
    return false;
  }
  route->bindings = rest->bindings;
  switch (rest->kind) {
  case REST_BLOCK:
  case REST_BODY:
    compile_statement(route, rest->stmt);
    return true;
  case REST_HANDLERS:
    compile_handler(route, rest->handler);
    return true;
  case REST_REPLY:
    compile_closing(route, rest->stmt);
    break;
  case REST_COLLECT:
    compile_collecting(route, rest->expr);
    break;
  case REST_SEARCH:
    route->is_leaving = !search_goes_on(rest->expr, compile_condition(route, rest->expr->left));
    break;
  }
  return leave_rest(route);
}
