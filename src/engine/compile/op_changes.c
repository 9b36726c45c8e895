/* The operations that change state, or tell the checker something. */
#include "engine/compile/op.h"

#include "engine/assign.h"
#include "engine/exchange.h"
#include "engine/execute.h"
#include "engine/ledger.h"

static ALWAYS_INLINE Cell stored(Machine *machine, const Op *op) {
  Value value = *op->in[0];
  if (value_is_absent(*op->in[1]))
    return assign_keep(machine, value);
  return (Cell){*op->in[1], assign_location(machine, value)};
}

/* A list may own rows too. */
static ALWAYS_INLINE Outcome outcome_of_replacing(const Cell *cell) {
  bool has_rows = cell->value.kind == VALUE_ROW || cell->value.kind == VALUE_LIST;
  return cell->value.is_owned && has_rows ? OUTCOME_RELEASED : VALUE_ABSENT;
}

static ALWAYS_INLINE const Op *set(Machine *machine, const Op *op, Cell *cell) {
  Outcome outcome = outcome_of_replacing(cell);
  assign_cell(machine, cell, stored(machine, op));
  return op_conclude(machine, op, outcome);
}

const Op *op_set_global(Machine *machine, const Op *op) {
  return set(machine, op, op_global_cell(machine, op));
}

const Op *op_set_field(Machine *machine, const Op *op) {
  Row *row = op->in[2]->row;
  uint32_t slot = (uint32_t)op->data.number;
  Cell *cell = row_field(row, slot);
  if (!cell && value_is_absent(*op->in[0]))
    return op_conclude(machine, op, VALUE_ABSENT);
  return set(machine, op, cell ? cell : state_obtain_field(&machine->state, row, slot));
}

const Op *op_set_entry(Machine *machine, const Op *op) {
  Row *row = op->in[2]->row;
  Str key = value_text(*op->in[3]);
  if (!value_is_absent(*op->in[0]))
    return set(machine, op, state_obtain_entry(&machine->state, row, key));
  MapEntry *entry = map_find(&row->entries, key);
  if (!entry)
    return op_conclude(machine, op, VALUE_ABSENT);
  Outcome outcome = outcome_of_replacing(map_block(entry));
  state_remove_entry(&machine->state, row, entry);
  return op_conclude(machine, op, outcome);
}

const Op *op_new_row(Machine *machine, const Op *op) {
  return op_give(machine, op, state_new_row(&machine->state, location_of_subject(machine)));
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
