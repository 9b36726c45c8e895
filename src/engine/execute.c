#include "engine/execute.h"

#include "engine/assign.h"
#include "engine/deadlines.h"
#include "engine/eval.h"
#include "engine/exchange.h"
#include "engine/facts.h"
#include "engine/key.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/loop.h"
#include "engine/raise.h"

bool execute_failure(Machine *machine, const Stmt *stmt) {
  if (machine->limit)
    return true;
  raise_count_test(machine, stmt->spec);
  raise_finding(machine, stmt->spec, stmt->value);
  return execute_block(machine, stmt->body) && stmt->kind != STMT_REQUIRE;
}

static bool execute_expectation(Machine *machine, const Stmt *stmt) {
  Verdict verdict = eval_condition(machine, stmt->value);
  if (verdict == VERDICT_YES)
    raise_count_test(machine, stmt->spec);
  return verdict != VERDICT_NO || execute_failure(machine, stmt);
}

static bool execute_turn(Machine *machine, void *body) {
  return execute_block(machine, body);
}

void execute_handler(Machine *machine, const Decl *handler) {
  if (!machine->limit &&
      (handler->from == FROM_ANYONE || handler->from == machine_sender(machine)) &&
      (!handler->expr || eval_test(machine, handler->expr)))
    execute_block(machine, handler->body);
}

void execute_handlers(Machine *machine, const Decl *handler) {
  for (machine_spend(machine, 1); handler; handler = handler->next_attached)
    execute_handler(machine, handler);
}

void execute_set_subject(Machine *machine, Value value, Location location) {
  Subject *subject = &machine->subject;
  if (value.origin) {
    subject->value = value;
    subject->has_location = false;
    return;
  }
  /* Neither a row nor a list has members, and either could change under the handlers. */
  if (value.kind == VALUE_LIST && value.is_owned)
    state_lend(value);
  if (!location.line)
    location = *location_of_subject(machine);
  *subject = (Subject){value.kind == VALUE_ROW ? ABSENT : value, location.side, true, location};
}

static void execute_emit(Machine *machine, const Stmt *stmt) {
  eval_bind_arguments(machine, stmt->target);
  if (!stmt->value) {
    execute_handlers(machine, stmt->target->decl->attached);
    return;
  }
  Subject outer = machine->subject;
  Value value = eval(machine, stmt->value);
  execute_set_subject(machine, value, location_remembered(machine, stmt->value, value));
  execute_handlers(machine, stmt->target->decl->attached);
  machine->subject = outer;
}

static void mark_gauge(const Machine *machine, Value name, Value value, Value limit) {
  const Observer *observer = &machine->ledger->options->observer;
  if (name.kind == VALUE_STRING && value.kind == VALUE_INTEGER && limit.kind == VALUE_INTEGER)
    observer->on_gauge(observer->context, value_text(name), value.integer, limit.integer,
                       machine->item->frame);
}

void execute_mark(Machine *machine, const Expr *call, Value first, Value second, Value third) {
  if (call->slot == MARK_GAUGE) {
    mark_gauge(machine, first, second, third);
    return;
  }
  if (!call->items)
    first = value_word("");
  bool has_second = call->items && call->items->next;
  Mark mark = {.kind = call->slot};
  bool is_whole = first.kind == VALUE_STRING;
  if (mark.kind == MARK_LABEL || mark.kind == MARK_ABOUT || mark.kind == MARK_ID ||
      mark.kind == MARK_CANCEL || mark.kind == MARK_ANSWER || mark.kind == MARK_REFUSAL)
    mark.text = is_whole ? value_text(first) : STR("");
  else if (mark_starts_with_path(mark.kind))
    is_whole = (mark.node = machine_origin(machine, first));
  else
    is_whole = key_encode(machine, first, &mark.text);
  if (is_whole && mark.kind != MARK_STREAM && has_second)
    is_whole = (mark.node = machine_origin(machine, second));
  if (mark.kind == MARK_COUNTER)
    mark.span = third.kind == VALUE_INTEGER && third.integer > 0 ? (uint32_t)third.integer : 1;
  if (mark_is_key(&mark))
    mark.node = machine_origin(machine, first);
  if (mark.kind == MARK_STREAM && has_second)
    mark.node = machine_origin(machine, second);
  if (is_whole)
    VEC_PUSH(&machine->marks, mark);
}

static void evaluate_mark(Machine *machine, const Expr *call) {
  if (call->slot == MARK_GAUGE && !machine->ledger->options->observer.on_gauge)
    return;
  Value arguments[MARK_ARGUMENTS_MAX] = {0};
  Value *next = arguments;
  for (const Expr *item = call->items; item; item = item->next)
    *next++ = eval(machine, item);
  execute_mark(machine, call, arguments[0], arguments[1], arguments[2]);
}

static void execute_lose(Machine *machine, const Stmt *stmt) {
  Str kind = stmt->target ? value_text(stmt->target->constant) : STR("");
  losses_add(&machine->packs->losses, side_of_value(eval(machine, stmt->value)), kind, 1);
}

bool execute_statement(Machine *machine, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_EXPECT:
  case STMT_REQUIRE:
    return execute_expectation(machine, stmt);
  case STMT_REPORT:
    return execute_failure(machine, stmt);
  case STMT_IF:
    return execute_block(machine, eval_test(machine, stmt->value) ? stmt->body : stmt->otherwise);
  case STMT_FOR:
    return loop_run(machine, stmt->loop, loop_items(machine, stmt->loop), true, execute_turn,
                    stmt->body);
  case STMT_RETURN:
    return false;
  case STMT_LET:
    eval_bind(machine, stmt->local, stmt->value);
    break;
  case STMT_ASSIGN:
    assign_store(machine, stmt);
    break;
  case STMT_ADD:
    assign_add(machine, stmt);
    break;
  case STMT_DELETE:
    assign_delete(machine, stmt);
    break;
  case STMT_PUSH:
    assign_push(machine, stmt);
    break;
  case STMT_SPLICE:
    assign_splice(machine, stmt);
    break;
  case STMT_EDIT:
    assign_edit(machine, stmt);
    break;
  case STMT_CALL:
    eval_bind_arguments(machine, stmt->target);
    if (machine_spend(machine, 1))
      execute_block(machine, stmt->target->decl->body);
    break;
  case STMT_EMIT:
    execute_emit(machine, stmt);
    break;
  case STMT_MARK:
    evaluate_mark(machine, stmt->target);
    break;
  case STMT_LOSE:
    execute_lose(machine, stmt);
    break;
  case STMT_DEADLINE:
    deadline_set(machine, stmt);
    break;
  case STMT_PROBE_REGION:
  case STMT_PROBE_TEST:
    tracer_probe(machine, stmt);
    break;
  case STMT_PAIR:
    exchange_pair(machine, stmt);
    break;
  case STMT_PAIR_END:
    exchange_end(machine, stmt);
    break;
  case STMT_PAIR_MARKS:
    exchange_mark(machine, stmt);
    break;
  }
  return true;
}

bool execute_block(Machine *machine, const Stmt *block) {
  for (const Stmt *stmt = block; stmt; stmt = stmt->next)
    if (!execute_statement(machine, stmt))
      return false;
  return true;
}
