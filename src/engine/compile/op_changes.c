/* The operations that change state, or tell the checker something. */
#include "engine/compile/op.h"

#include "engine/assign.h"
#include "engine/exchange.h"
#include "engine/execute.h"
#include "engine/ledger.h"

static ALWAYS_INLINE const Location *location_in(const Value *input) {
  return &((const Cell *)input)->location;
}

const Op *op_locate_subject(Machine *machine, const Op *op) {
  op->to->location = *location_of_subject(machine);
  return op_decide(machine, op, assign_locates_values(machine));
}

const Op *op_locate_value(Machine *machine, const Op *op) {
  op->to->location = assign_location(machine, *op->in[0]);
  return op_next(machine, op);
}

static ALWAYS_INLINE const Op *give_place(Machine *machine, const Op *op, Value *place) {
  op->to->value.items = place;
  return op_next(machine, op);
}

const Op *op_write_global(Machine *machine, const Op *op) {
  Cell *cell = op_global_cell(machine, op);
  cell->location = *location_in(op->in[0]);
  return give_place(machine, op, &cell->value);
}

const Op *op_write_field(Machine *machine, const Op *op) {
  return give_place(machine, op,
                    state_write_field(&machine->state, op->in[0]->row, (uint32_t)op->data.number,
                                      location_in(op->in[1])));
}

const Op *op_write_entry(Machine *machine, const Op *op) {
  return give_place(machine, op,
                    state_write_entry(&machine->state, op->in[0]->row, value_text(*op->in[1]),
                                      location_in(op->in[2])));
}

/* A list may own rows too. */
static Outcome outcome_of_dropping(Value value) {
  bool has_rows = value.kind == VALUE_ROW || value.kind == VALUE_LIST;
  return value.is_owned && has_rows ? OUTCOME_RELEASED : VALUE_ABSENT;
}

static ALWAYS_INLINE Value written(const Op *op) {
  Value value = *op->in[1];
  value.origin = 0;
  return value;
}

OUT_OF_LINE static const Op *replace_owned(Machine *machine, const Op *op, Value *place) {
  Outcome outcome = outcome_of_dropping(*place);
  state_put(&machine->state, place, written(op));
  return op_conclude(machine, op, outcome);
}

const Op *op_put(Machine *machine, const Op *op) {
  Value *place = op->in[0]->items;
  if (place->is_owned)
    return replace_owned(machine, op, place);
  *place = written(op);
  return op_conclude(machine, op, VALUE_ABSENT);
}

const Op *op_push(Machine *machine, const Op *op) {
  Value *place = op->in[0]->items;
  Outcome outcome = place->kind == VALUE_LIST ? VALUE_ABSENT : outcome_of_dropping(*place);
  assign_push_item(machine, place, written(op));
  return op_conclude(machine, op, outcome);
}

const Op *op_append(Machine *machine, const Op *op) {
  assign_append(machine, op->in[0]->items, *op->in[1]);
  return op_next(machine, op);
}

const Op *op_keep(Machine *machine, const Op *op) {
  op->to->value = state_keep_copy(&machine->state, *op->in[0]);
  return op_next(machine, op);
}

const Op *op_new_row(Machine *machine, const Op *op) {
  op->to->value = state_new_row(&machine->state, location_in(op->in[0]), op->data.number);
  return op_next(machine, op);
}

const Op *op_remove_entry(Machine *machine, const Op *op) {
  Row *row = op->in[0]->row;
  MapEntry *entry = map_find(row_entries(row), value_text(*op->in[1]));
  if (!entry)
    return op_conclude(machine, op, VALUE_ABSENT);
  Outcome outcome = outcome_of_dropping(((Cell *)map_block(entry))->value);
  state_remove_entry(&machine->state, row, entry);
  return op_conclude(machine, op, outcome);
}

const Op *op_lend(Machine *machine, const Op *op) {
  if (op->in[0]->is_owned)
    state_lend(*op->in[0]);
  return op_next(machine, op);
}

const Op *op_count(Machine *machine, const Op *op) {
  machine->ledger->tallies[op->data.number]->exercised++;
  return op_next(machine, op);
}

const Op *op_mark(Machine *machine, const Op *op) {
  execute_mark(machine, op->data.expr, *op->in[0], *op->in[1], *op->in[2]);
  return op_next(machine, op);
}

const Op *op_open_request(Machine *machine, const Op *op) {
  return op_give(machine, op,
                 exchange_open(machine, op->data.stmt, value_text(*op->in[0]), *op->in[1]));
}

const Op *op_count_reply(Machine *machine, const Op *op) {
  exchange_count_reply(machine, op->data.stmt->exchange);
  return op_next(machine, op);
}

const Op *op_close_request(Machine *machine, const Op *op) {
  exchange_close(machine, op->data.stmt, value_text(*op->in[0]), *op->in[1]);
  return op_next(machine, op);
}
