/* The operations that give a value or test one. */
#include "engine/compile/op.h"

#include "engine/functions.h"
#include "engine/indexes.h"
#include "engine/key.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/schemas.h"
#include "engine/wording.h"

/* `cell` may be NULL. */
static ALWAYS_INLINE const Op *give_cell(Machine *machine, const Op *op, const Cell *cell) {
  if (!cell || (cell->value.kind == VALUE_ROW && !state_has_row(cell->value)))
    return op_give(machine, op, ABSENT);
  op->to->location = cell->location;
  return op_give(machine, op, cell->value);
}

const Op *op_subject(Machine *machine, const Op *op) {
  if (!machine->subject.value.origin)
    op->to->location = location_of_subject(machine);
  return op_give(machine, op, machine->subject.value);
}

const Op *op_fact(Machine *machine, const Op *op) {
  return op_give(machine, op, fact_value(machine, (Fact)op->data.number));
}

const Op *op_global(Machine *machine, const Op *op) {
  return give_cell(machine, op, op_global_cell(machine, op));
}

const Op *op_local(Machine *machine, const Op *op) {
  op->to->location = machine->local_locations[op->data.number];
  return op_give(machine, op, state_live(&machine->locals[op->data.number]));
}

const Op *op_field(Machine *machine, const Op *op) {
  return give_cell(machine, op, row_field(op->in[0]->row, (uint32_t)op->data.number));
}

const Op *op_entry(Machine *machine, const Op *op) {
  return give_cell(machine, op, map_get(&op->in[0]->row->entries, value_text(*op->in[1])));
}

const Op *op_element(Machine *machine, const Op *op) {
  return op_give(machine, op, eval_entry_of(machine, *op->in[0], *op->in[1]));
}

const Op *op_member(Machine *machine, const Op *op) {
  const JsonNode *node = indexes_member(machine, op->in[0]->node, op->data.key);
  if (!node || node->type != NODE_STRING || json_is_plain_string(node))
    return op_give(machine, op, machine_value_of(machine, node));
  op->to->value =
      (Value){.kind = VALUE_JSON, .origin = machine_origin_of(machine, node), .node = node};
  return op_conclude(machine, op, VALUE_STRING);
}

const Op *op_decode(Machine *machine, const Op *op) {
  Value *string = (Value *)op->in[0];
  if (string->kind == VALUE_JSON)
    *string = machine_value_of(machine, string->node);
  return op_next(machine, op);
}

/* The inputs as a list, in `items`. */
static ALWAYS_INLINE Value gather(const Op *op, Value items[OP_INPUTS]) {
  uint32_t count = 0;
  for (; count < OP_INPUTS && op->in[count]; count++)
    items[count] = *op->in[count];
  return (Value){.kind = VALUE_LIST, .size = count, .items = items};
}

/* Each of the next four keeps its array to itself, or the operation could not end in a jump. */

OUT_OF_LINE static Value key_of_inputs(Machine *machine, const Op *op) {
  return key_of_list(machine, gather(op, (Value[OP_INPUTS]){0}));
}

OUT_OF_LINE static Value text_of_inputs(Machine *machine, const Op *op) {
  return wording_join(machine, gather(op, (Value[OP_INPUTS]){0}));
}

OUT_OF_LINE static Value function_of_inputs(Machine *machine, const Op *op) {
  Value arguments = gather(op, (Value[OP_INPUTS]){0});
  return function_apply(machine, (Function)op->data.number, arguments.items, arguments.size);
}

OUT_OF_LINE static Value key_of_input(Machine *machine, const Op *op) {
  Str key;
  return key_encode(machine, *op->in[0], &key) ? key_value(key) : ABSENT;
}

const Op *op_key(Machine *machine, const Op *op) {
  return op_give(machine, op, key_of_input(machine, op));
}

const Op *op_tuple_key(Machine *machine, const Op *op) {
  return op_give(machine, op, key_of_inputs(machine, op));
}

const Op *op_text(Machine *machine, const Op *op) {
  return op_give(machine, op, text_of_inputs(machine, op));
}

const Op *op_function(Machine *machine, const Op *op) {
  return op_give(machine, op, function_of_inputs(machine, op));
}

const Op *op_list(Machine *machine, const Op *op) {
  Value room = machine_new_list(machine, OP_INPUTS);
  return op_give(machine, op, value_is_absent(room) ? room : gather(op, room.items));
}

const Op *op_arithmetic(Machine *machine, const Op *op) {
  return op_give(machine, op,
                 eval_arithmetic(machine, (ExprKind)op->data.number, *op->in[0], *op->in[1]));
}

const Op *op_conforms(Machine *machine, const Op *op) {
  return op_give(machine, op, schemas_conforms(machine, *op->in[0], op->in[1]->schema));
}

const Op *op_identify(Machine *machine, const Op *op) {
  Str text = value_text(*op->in[0]);
  if (op->data.string && str_equal(text, value_text(*op->data.string)))
    return op_conclude(machine, op, (Outcome)op->data.string);
  return op_conclude(machine, op, (Outcome)map_get(&machine->program->strings, text));
}

const Op *op_is_live(Machine *machine, const Op *op) {
  return op_decide(machine, op, state_has_row(*op->in[0]));
}

const Op *op_equal_strings(Machine *machine, const Op *op) {
  return op_decide(machine, op, str_equal(value_text(*op->in[0]), value_text(*op->in[1])));
}

const Op *op_order(Machine *machine, const Op *op) {
  int64_t a = op->in[0]->integer;
  int64_t b = op->in[1]->integer;
  return op_decide(machine, op, op->data.number >> ((a >= b) + (a > b)) & 1);
}

const Op *op_compare(Machine *machine, const Op *op) {
  Verdict verdict = eval_comparison(machine, op->data.expr, *op->in[0], *op->in[1]);
  return verdict == VERDICT_UNKNOWN ? op_conclude(machine, op, VALUE_ABSENT)
                                    : op_decide(machine, op, verdict == VERDICT_YES);
}

const Op *op_in_set(Machine *machine, const Op *op) {
  return op_decide(machine, op, map_find(op->data.set, value_text(*op->in[0])));
}

const Op *op_fit(Machine *machine, const Op *op) {
  Value value = *op->in[0];
  if (value.kind == VALUE_JSON && !json_is_container(value.node))
    value = machine_value_of(machine, value.node);
  return op_conclude(machine, op, shape_fit(machine, op->data.type, value));
}

const Op *op_has_losses(Machine *machine, const Op *op) {
  return op_decide(machine, op, losses_exist(&machine->packs->losses));
}

const Op *op_has_gauges(Machine *machine, const Op *op) {
  return op_decide(machine, op, machine->ledger->options->observer.on_gauge);
}
