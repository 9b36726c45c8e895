#include "engine/deadlines.h"

#include "engine/eval.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/raise.h"

struct Deadline {
  int64_t time;
  Value row;
  const Stmt *stmt;
  MapEntry *scope; /* of `state per` */
};

static void heap_add(PackState *packs, Deadline deadline) {
  VEC_PUSH(&packs->deadlines, deadline);
  Deadline *heap = packs->deadlines.items;
  size_t at = packs->deadlines.count - 1;
  for (; at > 0 && heap[(at - 1) / 2].time > deadline.time; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = deadline;
}

static Deadline heap_take(PackState *packs) {
  Deadline *heap = packs->deadlines.items;
  Deadline earliest = heap[0];
  size_t count = --packs->deadlines.count;
  size_t at = 0;
  for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
    child += child + 1 < count && heap[child + 1].time < heap[child].time;
    if (heap[child].time >= heap[count].time)
      break;
    heap[at] = heap[child];
  }
  heap[at] = heap[count];
  return earliest;
}

void deadline_set(Machine *machine, const Stmt *stmt) {
  Value row = eval(machine, stmt->target);
  if (row.kind != VALUE_ROW)
    return;
  Value now = machine->item->time == NO_TIME ? ABSENT : value_integer(machine->item->time);
  Value due = eval_arithmetic(machine, EXPR_ADD, now, eval(machine, stmt->value));
  if (due.kind == VALUE_REAL && due.real > -0x1p63 && due.real < 0x1p63)
    due = value_integer((int64_t)due.real);
  if (due.kind != VALUE_INTEGER)
    due = ABSENT;
  const Decl *rule = stmt->spec->rule;
  *state_write_field(&machine->state, row.row, rule->slot, location_of_subject(machine)) =
      state_keep(&machine->state, due);
  if (value_is_absent(due))
    return;
  raise_count_test(machine, stmt->spec);
  heap_add(machine->packs, (Deadline){due.integer, row, stmt, machine->scope});
  machine->state.bytes += sizeof(Deadline);
}

static void expire(Machine *machine, const Deadline *deadline) {
  Value row = state_live(&deadline->row);
  uint32_t slot = deadline->stmt->spec->rule->slot;
  Value *due = row.kind == VALUE_ROW ? row_field(row.row, slot) : NULL;
  if (!due || value_is_absent(*due) || due->integer != deadline->time)
    return;
  *due = ABSENT;
  uint64_t set_at = row_field_location(row.row, slot).frame;
  /* A frame that is missing may have ended the row, or given it more time. */
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++)
    if (losses_since(&machine->packs->losses, side, STR(""), set_at))
      return;
  Subject outer = machine->subject;
  MapEntry *outer_scope = machine->scope;
  machine_enter_scope(machine, deadline->scope);
  machine->subject.value = ABSENT;
  machine->locals[deadline->stmt->local->slot] = row;
  raise_finding(machine, deadline->stmt->spec, NULL);
  machine_enter_scope(machine, outer_scope);
  machine->subject = outer;
}

void deadlines_check(Machine *machine) {
  PackState *packs = machine->packs;
  while (packs->deadlines.count && packs->deadlines.items[0].time < machine->item->time) {
    Deadline deadline = heap_take(packs);
    machine->state.bytes -= sizeof deadline;
    expire(machine, &deadline);
  }
}

void deadlines_free(Machine *machine, PackState *packs) {
  machine->state.bytes -= packs->deadlines.count * sizeof(Deadline);
  VEC_FREE(&packs->deadlines);
}
