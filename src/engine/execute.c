#include "engine/execute.h"

#include "engine/assign.h"
#include "engine/deadlines.h"
#include "engine/eval.h"
#include "engine/exchange.h"
#include "engine/functions.h"
#include "engine/key.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/raise.h"
#include "engine/walk.h"

OUT_OF_LINE static bool execute_report(Machine *machine, const Stmt *stmt) {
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
  return verdict != VERDICT_NO || execute_report(machine, stmt);
}

static bool execute_for_entries(Machine *machine, const Stmt *stmt, const Row *table) {
  const Loop *loop = stmt->loop;
  Walk walk;
  walk_begin(&machine->state, &walk, table);
  bool goes_on = true;
  for (WalkEntry entry; goes_on && machine_step(machine) && walk_next(&walk, &entry);) {
    if (loop->key)
      machine->locals[loop->key->slot] = key_decode(machine, entry.key);
    machine->locals[loop->value->slot] = entry.cell.value;
    machine->local_locations[loop->value->slot] = entry.cell.location;
    goes_on = execute_block(machine, stmt->body);
  }
  walk_end(&machine->state, &walk);
  return goes_on;
}

OUT_OF_LINE static bool execute_for(Machine *machine, const Stmt *stmt) {
  Iterator items = eval_loop_source(machine, stmt->loop);
  if (items.entry)
    return execute_for_entries(machine, stmt, items.source.row);
  if (items.source.kind == VALUE_LIST && items.source.is_owned)
    state_lend(items.source);
  while (eval_loop_step(machine, stmt->loop, &items))
    if (!execute_block(machine, stmt->body))
      return false;
  return true;
}

OUT_OF_LINE static void emit_with(Machine *machine, const Stmt *stmt) {
  Value value = eval(machine, stmt->value);
  Location location = location_remembered(machine, stmt->value, value);
  if (!value.origin && !location.line)
    location = location_of_subject(machine);
  /* Neither a row nor a list has members, and either could change under the handlers. */
  if (value.kind == VALUE_LIST && value.is_owned)
    state_lend(value);
  Subject outer = machine->subject;
  machine->subject = (Subject){.side = value.origin ? outer.side : location.side,
                               .has_location = !value.origin,
                               .location = location};
  machine_set_subject(machine, value.kind == VALUE_ROW ? ABSENT : value);
  machine_dispatch(machine, stmt->target->decl);
  machine->subject = outer;
}

static void execute_emit(Machine *machine, const Stmt *stmt) {
  if (!machine_spend(machine, 1))
    return;
  eval_bind_arguments(machine, stmt->target);
  if (stmt->value)
    emit_with(machine, stmt);
  else
    machine_dispatch(machine, stmt->target->decl);
}

OUT_OF_LINE static void mark_gauge(Machine *machine, const Expr *name) {
  const Observer *observer = &machine->ledger->options->observer;
  Value text = eval(machine, name);
  Value value = eval(machine, name->next);
  Value limit = eval(machine, name->next->next);
  if (text.kind == VALUE_STRING && value.kind == VALUE_INTEGER && limit.kind == VALUE_INTEGER)
    observer->on_gauge(observer->context, value_text(text), value.integer, limit.integer,
                       machine->item->frame);
}

OUT_OF_LINE static void mark_frame(Machine *machine, const Expr *call) {
  Mark mark = {.kind = call->slot};
  Value first = call->items ? eval(machine, call->items) : value_word("");
  bool is_whole = first.kind == VALUE_STRING;
  if (mark.kind == MARK_LABEL || mark.kind == MARK_ABOUT || mark.kind == MARK_ID ||
      mark.kind == MARK_CANCEL || mark.kind == MARK_ANSWER || mark.kind == MARK_REFUSAL)
    mark.text = is_whole ? value_text(first) : STR("");
  else if (mark.kind == MARK_CLOCK || mark.kind == MARK_SECRET || mark.kind == MARK_NAME ||
           mark.kind == MARK_INCIDENTAL || mark.kind == MARK_PID)
    is_whole = (mark.node = machine_origin(machine, first));
  else
    is_whole = key_encode(machine, first, &mark.text);
  if (is_whole && mark.kind != MARK_STREAM && call->items && call->items->next)
    is_whole = (mark.node = machine_origin(machine, eval(machine, call->items->next)));
  if (mark.kind == MARK_COUNTER) {
    Value span = call->items->next->next ? eval(machine, call->items->next->next) : ABSENT;
    mark.span = span.kind == VALUE_INTEGER && span.integer > 0 ? (uint32_t)span.integer : 1;
  }
  if (mark.kind == MARK_REQUEST || mark.kind == MARK_REPLY)
    mark.node = machine_origin(machine, first);
  if (mark.kind == MARK_STREAM && call->items->next)
    mark.node = machine_origin(machine, eval(machine, call->items->next));
  if (is_whole)
    VEC_PUSH(&machine->marks, mark);
}

static void execute_mark(Machine *machine, const Stmt *stmt) {
  if (stmt->target->slot != MARK_GAUGE)
    mark_frame(machine, stmt->target);
  else if (machine->ledger->options->observer.on_gauge)
    mark_gauge(machine, stmt->target->items);
}

OUT_OF_LINE static void execute_lose(Machine *machine, const Stmt *stmt) {
  Str kind = stmt->target ? value_text(stmt->target->constant) : STR("");
  losses_add(&machine->packs->losses, side_of_value(eval(machine, stmt->value)), kind, 1);
}

bool execute_block(Machine *machine, const Stmt *block) {
  for (const Stmt *stmt = block; stmt; stmt = stmt->next) {
    while (stmt->kind == STMT_IF)
      if (!(stmt = eval_test(machine, stmt->value) ? stmt->body : stmt->otherwise))
        return true;
    switch (stmt->kind) {
    case STMT_EXPECT:
    case STMT_REQUIRE:
      if (!execute_expectation(machine, stmt))
        return false;
      break;
    case STMT_REPORT:
      if (!execute_report(machine, stmt))
        return false;
      break;
    case STMT_FOR:
      if (!execute_for(machine, stmt))
        return false;
      break;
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
      execute_mark(machine, stmt);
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
    default:
      return false;
    }
  }
  return true;
}
