/* The operations that hand over to the plain evaluator, or to other code. */
#include "engine/compile/route.h"

#include "engine/exchange.h"
#include "engine/execute.h"
#include "engine/location.h"
#include "engine/loop.h"

/* What state remembers of a value that `source` has read, or of a part of it. */
static Location location_from(Machine *machine, const Op *source, Value value) {
  if (value_is_located(value) || !source)
    return location_of_value(value);
  if (source->run == op_global)
    return op_global_cell(machine, source)->location;
  if (source->run == op_local)
    return machine->local_locations[source->data.number];
  if (source->run == op_field)
    return row_field_location(source->in[0]->row, (uint32_t)source->data.number);
  if (source->run == op_entry)
    return location_of_entry(machine, source->in[0]->row, *source->in[1]);
  return source->run == op_subject ? *location_of_subject(machine) : source->to->location;
}

const Op *op_locate_source(Machine *machine, const Op *op) {
  if (!op->in[0]->origin)
    op->to->location = location_from(machine, op->data.source, *op->in[0]);
  return op_next(machine, op);
}

static void bind(Machine *machine, const Binding *binding) {
  Value value = operand_value(machine, &binding->operand);
  if (binding->local->is_cited && !value_is_located(value))
    machine->local_locations[binding->local->slot] =
        location_from(machine, binding->operand.source, value);
  eval_bind_value(machine, binding->local, value);
}

/* Puts the names that are in scope where the plain evaluator looks for them. */
static Machine *with_names(Machine *machine, const Binding *bindings) {
  for (; bindings; bindings = bindings->outer)
    bind(machine, bindings);
  return machine;
}

void finish_plainly(Machine *machine, const Rest *rest, bool is_leaving) {
  for (; rest; rest = rest->outer) {
    with_names(machine, rest->bindings);
    switch (rest->kind) {
    case REST_BLOCK:
    case REST_BODY:
      is_leaving = (is_leaving || !execute_block(machine, rest->stmt)) && rest->kind == REST_BLOCK;
      break;
    case REST_HANDLERS:
      execute_handlers(machine, rest->handler);
      break;
    case REST_REPLY:
      exchange_finish_reply(machine, rest->stmt);
      break;
    case REST_COLLECT:
      eval_comprehension_turn(machine, (void *)rest->expr);
      break;
    case REST_SEARCH:
      is_leaving = !search_goes_on(rest->expr, eval_condition(machine, rest->expr->left));
      break;
    }
  }
  machine->code->goes_on = !is_leaving;
}

const Op *op_eval(Machine *machine, const Op *op) {
  const Expr *expr = op->data.expr;
  Value value = eval(with_names(machine, op->step->bindings), expr);
  op->to->location = location_remembered(machine, expr, value);
  return op_give(machine, op, value);
}

const Op *op_test(Machine *machine, const Op *op) {
  return op_conclude(machine, op,
                     eval_condition(with_names(machine, op->step->bindings), op->data.expr));
}

static const Op *end_statement(Machine *machine, const Op *op, bool goes_on) {
  return op_conclude(machine, op, goes_on ? VALUE_ABSENT : OUTCOME_LEAVES);
}

const Op *op_execute(Machine *machine, const Op *op) {
  return end_statement(machine, op,
                       execute_statement(with_names(machine, op->step->bindings), op->data.stmt));
}

const Op *op_fail(Machine *machine, const Op *op) {
  return end_statement(machine, op,
                       execute_failure(with_names(machine, op->step->bindings), op->data.stmt));
}

const Op *op_bind(Machine *machine, const Op *op) {
  bind(machine, op->data.binding);
  return op_next(machine, op);
}

static bool run_turn(Machine *machine, void *start) {
  return code_run(machine, start);
}

static Iterator items_of(const Op *op) {
  return op->in[1] ? iterate_range(*op->in[0], *op->in[1]) : iterate(*op->in[0]);
}

OUT_OF_LINE static bool run_loop(Machine *machine, const Op *op) {
  Body *body = op->data.body;
  return loop_run(machine, body->loop, items_of(op), op->run == op_for, run_turn, body->starts);
}

const Op *op_for(Machine *machine, const Op *op) {
  return end_statement(machine, op, run_loop(machine, op));
}

const Op *op_search(Machine *machine, const Op *op) {
  return op_decide(machine, op, !run_loop(machine, op));
}

const Op *op_first(Machine *machine, const Op *op) {
  const Value *item = &machine->locals[op->data.body->loop->value->slot];
  return op_give(machine, op, run_loop(machine, op) ? ABSENT : state_live(item));
}

const Op *op_map(Machine *machine, const Op *op) {
  Body *body = op->data.body;
  return op_give(machine, op,
                 eval_comprehension(machine, body->loop, items_of(op), run_turn, body->starts));
}

const Op *op_collect(Machine *machine, const Op *op) {
  eval_collect(machine, *op->in[0]);
  return op_next(machine, op);
}

const Op *op_emit_with(Machine *machine, const Op *op) {
  Body *body = op->data.body;
  Subject outer = machine->subject;
  execute_set_subject(machine, *op->in[0], location_from(machine, body->source, *op->in[0]));
  code_run(machine, &body->starts[machine_sender(machine)]);
  machine->subject = outer;
  return op_next(machine, op);
}

const Op *op_jump(UNUSED Machine *machine, const Op *op) {
  return op->data.target;
}

const Op *op_end(Machine *machine, const Op *op) {
  machine->code->goes_on = op->data.number;
  return NULL;
}

const Op *op_give_up(Machine *machine, const Op *op) {
  finish_plainly(machine, op->step->rest, false);
  return NULL;
}
