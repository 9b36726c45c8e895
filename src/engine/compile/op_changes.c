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

/* A list may own rows too. */
static Outcome outcome_of_dropping(Value value) {
  bool has_rows = value.kind == VALUE_ROW || value.kind == VALUE_LIST;
  return value.is_owned && has_rows ? OUTCOME_RELEASED : VALUE_ABSENT;
}

OUT_OF_LINE static const Op *change_any_value(Machine *machine, const Op *op, Value *place,
                                              Value value) {
  Change change = op->data.place.change;
  Outcome outcome = change == CHANGE_PUSH && place->kind == VALUE_LIST
                        ? VALUE_ABSENT
                        : outcome_of_dropping(*place);
  if (change == CHANGE_PUT)
    state_put(&machine->state, place, value);
  else if (change == CHANGE_PUSH)
    assign_push_item(machine, place, value);
  else
    assign_append(machine, place, value);
  return op_conclude(machine, op, outcome);
}

static ALWAYS_INLINE const Op *change_value(Machine *machine, const Op *op, Value *place,
                                            Value value) {
  value.origin = 0;
  if (place->is_owned || op->data.place.change != CHANGE_PUT)
    return change_any_value(machine, op, place, value);
  *place = value;
  return op_conclude(machine, op, VALUE_ABSENT);
}

const Op *op_write_global(Machine *machine, const Op *op) {
  Cell *cell = op_global_cell(machine, op);
  cell->location = *location_in(op->in[0]);
  return change_value(machine, op, &cell->value, *op->in[1]);
}

OUT_OF_LINE static const Op *write_moved_field(Machine *machine, const Op *op) {
  Value *place = state_make_field(&machine->state, op->in[0]->row, op->data.place.slot,
                                  location_in(op->in[1]));
  return change_value(machine, op, place, *op->in[2]);
}

const Op *op_write_field(Machine *machine, const Op *op) {
  Value *place = row_write_in_place(op->in[0]->row, op->data.place.slot, location_in(op->in[1]));
  return place ? change_value(machine, op, place, *op->in[2]) : write_moved_field(machine, op);
}

const Op *op_write_entry(Machine *machine, const Op *op) {
  Value *place = state_write_entry(&machine->state, op->in[0]->row, value_text(*op->in[1]),
                                   location_in(op->in[2]));
  return change_value(machine, op, place, *op->in[3]);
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

const Op *op_mark_ids(Machine *machine, const Op *op) {
  exchange_mark_ids(machine, *op->in[0], *op->in[1], *op->in[2]);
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
