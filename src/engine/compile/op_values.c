/* The operations that give a value or test one. The busiest hand their rarer cases to a function of
 * their own, by a jump, so that they have no registers to save. */
#include "engine/compile/op.h"

#include "engine/compare.h"
#include "engine/facts.h"
#include "engine/indexes.h"
#include "engine/key.h"
#include "engine/ledger.h"
#include "engine/schemas.h"
#include "engine/wording.h"

static ALWAYS_INLINE const Op *give_absent(Machine *machine, const Op *op) {
  op->to->value = ABSENT;
  return op_conclude(machine, op, VALUE_ABSENT);
}

static ALWAYS_INLINE const Op *give_stored(Machine *machine, const Op *op, const Value *place) {
  Outcome outcome = place->kind;
  if (1U << outcome & (1 << VALUE_ROW | 1 << VALUE_BOOLEAN | 1 << VALUE_JSON)) {
    if (outcome == VALUE_ROW && !state_has_row(*place))
      return give_absent(machine, op);
    outcome = outcome_of(*place);
  }
  memcpy(&op->to->value, place, sizeof *place);
  return op_conclude(machine, op, outcome);
}

const Op *op_subject(Machine *machine, const Op *op) {
  return give_stored(machine, op, &machine->subject.value);
}

const Op *op_fact(Machine *machine, const Op *op) {
  return op_give(machine, op, fact_value(machine, (Fact)op->data.number));
}

const Op *op_global(Machine *machine, const Op *op) {
  return give_stored(machine, op, &op_global_cell(machine, op)->value);
}

const Op *op_local(Machine *machine, const Op *op) {
  return give_stored(machine, op, &machine->locals[op->data.number]);
}

const Op *op_field(Machine *machine, const Op *op) {
  const Row *row = op->in[0]->row;
  uint32_t position = row->order->positions[op->data.number];
  return position ? give_stored(machine, op, &row->fields[position - 1]) : give_absent(machine, op);
}

static ALWAYS_INLINE const Op *give_entry(Machine *machine, const Op *op, MapEntry *entry) {
  return entry ? give_stored(machine, op, &((const Cell *)map_block(entry))->value)
               : give_absent(machine, op);
}

OUT_OF_LINE static const Op *give_hashed_entry(Machine *machine, const Op *op, const Map *entries) {
  return give_entry(machine, op, map_find_by_hash(entries, value_text(*op->in[1])));
}

const Op *op_entry(Machine *machine, const Op *op) {
  const Map *entries = row_entries(op->in[0]->row);
  return entries->count > MAP_LINEAR_MAX
             ? give_hashed_entry(machine, op, entries)
             : give_entry(machine, op, map_find(entries, value_text(*op->in[1])));
}

const Op *op_element(Machine *machine, const Op *op) {
  return op_give(machine, op, eval_entry_of(machine, *op->in[0], *op->in[1]));
}

OUT_OF_LINE static const Op *give_any_node(Machine *machine, const Op *op, const JsonNode *node) {
  return op_give(machine, op, machine_value_of(machine, node));
}

OUT_OF_LINE static const Op *give_any_member(Machine *machine, const Op *op) {
  return give_any_node(machine, op, indexes_member(machine, op->in[0]->node, op->data.key));
}

OUT_OF_LINE static const Op *give_number(Machine *machine, const Op *op, const JsonNode *node) {
  if (!json_is_count(node))
    return give_any_node(machine, op, node);
  op->to->value = value_of_count(node, machine_origin_of(machine, node));
  return op_conclude(machine, op, VALUE_INTEGER);
}

/* For the first member that has the key's hash. */
OUT_OF_LINE static const Op *give_member(Machine *machine, const Op *op, const JsonNode *node) {
  if (!str_equal(json_raw_key(node), op->data.key->name))
    return give_any_member(machine, op);
  if (node->type < NODE_STRING)
    return give_number(machine, op, node);
  uint32_t origin = machine_origin_of(machine, node);
  if (json_is_plain_string(node)) {
    op->to->value = value_of_plain_string(node, origin);
    return op_conclude(machine, op, VALUE_STRING);
  }
  op->to->value = value_of_container(node, origin);
  return op_conclude(machine, op,
                     node->type == NODE_OBJECT  ? OUTCOME_OBJECT
                     : node->type == NODE_ARRAY ? OUTCOME_ARRAY
                                                : VALUE_STRING);
}

const Op *op_member(Machine *machine, const Op *op) {
  const JsonNode *object = op->in[0]->node;
  if (object->count > UNINDEXED_MAX || object->flags & NODE_ODD_KEYS)
    return give_any_member(machine, op);
  JSON_EACH (member, object)
    if (member->key_hash == op->data.key->hash)
      return give_member(machine, op, member);
  return give_absent(machine, op);
}

const Op *op_decode(Machine *machine, const Op *op) {
  Value *string = (Value *)op->in[0];
  if (string->kind == VALUE_JSON)
    *string = machine_decode_scalar(machine, string->node);
  return op_next(machine, op);
}

/* The inputs as a list, in `items`. */
static ALWAYS_INLINE Value gather(const Op *op, Value items[OP_INPUTS]) {
  uint32_t count = 0;
  for (; count < OP_INPUTS && op->in[count]; count++)
    items[count] = *op->in[count];
  return (Value){.kind = VALUE_LIST, .size = count, .items = items};
}

/* These two keep their variables to themselves, or the operation could not end in a jump. */

OUT_OF_LINE static Value text_of_inputs(Machine *machine, const Op *op) {
  return wording_join(machine, gather(op, (Value[OP_INPUTS]){0}));
}

OUT_OF_LINE static Value key_of_input(Machine *machine, const Op *op) {
  Str key;
  return key_encode(machine, *op->in[0], &key) ? key_value(key) : ABSENT;
}

const Op *op_key(Machine *machine, const Op *op) {
  return op_give(machine, op, key_of_input(machine, op));
}

const Op *op_extend_key(Machine *machine, const Op *op) {
  return op_give(machine, op, key_extend(machine, value_text(*op->in[0]), *op->in[1]));
}

const Op *op_text(Machine *machine, const Op *op) {
  return op_give(machine, op, text_of_inputs(machine, op));
}

const Op *op_function(Machine *machine, const Op *op) {
  return op_give(machine, op, op->data.function(machine, op->in));
}

const Op *op_list(Machine *machine, const Op *op) {
  Value room = machine_new_list(machine, OP_INPUTS);
  return op_give(machine, op, value_is_absent(room) ? room : gather(op, room.items));
}

OUT_OF_LINE const Op *op_arithmetic(Machine *machine, const Op *op) {
  return op_give(machine, op,
                 eval_arithmetic(machine, (ExprKind)op->data.number, *op->in[0], *op->in[1]));
}

const Op *op_add(Machine *machine, const Op *op) {
  int64_t a = op->in[0]->integer;
  int64_t b = op->in[1]->integer;
  int64_t sum;
  if (op->data.number == EXPR_ADD ? __builtin_add_overflow(a, b, &sum)
                                  : __builtin_sub_overflow(a, b, &sum))
    return op_arithmetic(machine, op);
  return op_give(machine, op, value_integer(sum));
}

const Op *op_slice(Machine *machine, const Op *op) {
  const Expr *slice = op->data.expr;
  return op_give(machine, op,
                 eval_slice_of(machine, *op->in[0], slice->right ? op->in[1] : NULL,
                               slice->third ? op->in[2] : NULL));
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

const Op *op_equal(Machine *machine, const Op *op) {
  return op_decide(machine, op, values_equal_slowly(machine, *op->in[0], *op->in[1]));
}

const Op *op_equal_strings(Machine *machine, const Op *op) {
  return op_decide(machine, op, str_equal(value_text(*op->in[0]), value_text(*op->in[1])));
}

const Op *op_equal_integers(Machine *machine, const Op *op) {
  return op_decide(machine, op, op->in[0]->integer == op->in[1]->integer);
}

const Op *op_less(Machine *machine, const Op *op) {
  return op_decide(machine, op, op->in[0]->integer < op->in[1]->integer);
}

const Op *op_compare(Machine *machine, const Op *op) {
  return op_conclude(machine, op, eval_comparison(machine, op->data.expr, *op->in[0], *op->in[1]));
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
