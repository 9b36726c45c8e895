#include "engine/loop.h"

#include "engine/eval.h"
#include "engine/key.h"
#include "engine/walk.h"

Iterator loop_items(Machine *machine, const Loop *loop) {
  const Expr *source = loop->source;
  if (source->kind != EXPR_FUNCTION || source->slot != FUNCTION_RANGE)
    return iterate(eval(machine, source));
  Value from = eval(machine, source->items);
  return iterate_range(from, eval(machine, source->items->next));
}

static bool run_over_table(Machine *machine, const Loop *loop, const Row *table, LoopTurn turn,
                           void *context) {
  Walk walk;
  walk_begin(&machine->state, &walk, table);
  bool goes_on = true;
  for (WalkEntry entry; goes_on && machine_step(machine) && walk_next(&walk, &entry);) {
    if (loop->key)
      machine->locals[loop->key->slot] = key_decode(machine, entry.key);
    machine->locals[loop->value->slot] = entry.cell.value;
    machine->local_locations[loop->value->slot] = entry.cell.location;
    goes_on = turn(machine, context);
  }
  walk_end(&machine->state, &walk);
  return goes_on;
}

bool loop_run(Machine *machine, const Loop *loop, Iterator items, bool is_statement, LoopTurn turn,
              void *context) {
  if (items.entry)
    return run_over_table(machine, loop, items.source.row, turn, context);
  if (is_statement && items.source.kind == VALUE_LIST && items.source.is_owned)
    state_lend(items.source);
  machine->local_locations[loop->value->slot] = (Location){0};
  Value *key = loop->key ? &machine->locals[loop->key->slot] : NULL;
  for (Value value; iterator_next(machine, &items, key, &value);) {
    eval_bind_value(machine, loop->value, value);
    if (!turn(machine, context))
      return false;
  }
  return true;
}
