#include "engine/run.h"

#include "engine/deadlines.h"
#include "engine/eval.h"
#include "engine/group.h"

Run *run_new(const Protocol *protocol, const CheckOptions *options, CheckResult *result,
             const InputFacts *facts) {
  Run *run = MEM_NEW(Run);
  run->machine = group_machine(options->group, protocol->program);
  machine_open(run->machine, &run->packs);
  run->ledger = (Ledger){.options = options,
                         .result = result,
                         .facts = facts,
                         .tallies = protocol->tallies,
                         .rule_count = program_rule_count(protocol->program),
                         .describer = protocol->describer};
  run->ledger.is_captured[SIDE_CLIENT] = run->ledger.is_captured[SIDE_BACKEND] =
      facts->form == FORM_TRACE;
  secret_events_init(&run->secrets, protocol->program, &run->ledger);
  return run;
}

void run_free(Run *run) {
  if (!run)
    return;
  machine_close(run->machine, &run->packs);
  secret_events_free(&run->secrets);
  stderr_tail_free(&run->ledger.stderr_tail);
  free(run);
}

/* The pack that comes last knows best. */
static Side sender_of_bare_frame(Machine *machine) {
  for (size_t i = machine->program->senders.count; i-- > 0;) {
    Value name = eval(machine, machine->program->senders.items[i]);
    if (name.kind == VALUE_STRING)
      return side_peer(side_peer(side_from_name(value_text(name))));
  }
  return SIDE_NONE;
}

static void enter(Run *run, Item *item) {
  Machine *machine = run->machine;
  machine_switch(machine, &run->ledger, &run->packs);
  machine_enter(machine, item);
  run->ledger.masked = NULL;
  run->ledger.label = (Str){0};
  run->ledger.measured_node = NULL;
  run->ledger.focus = 0;
  run->ledger.focus_size = item->text.size;
  if (item->kind != ITEM_FRAME)
    return;
  if (item->side == SIDE_NONE) {
    machine->subject.side = item->side = sender_of_bare_frame(machine);
    machine->subject.has_location = false;
  }
  if (item->side != SIDE_NONE)
    run->ledger.is_captured[item->side] = true;
}

void run_foresee(Run *run, const Item *item) {
  Item copy = *item;
  enter(run, &copy);
}

static void fire_flaw(Machine *machine, const Item *item) {
  const Flaw *flaw = &item->flaw;
  Value arguments[] = {value_word(flaw->kind), value_word(flaw->detail),
                       value_boolean(flaw->lost_frame)};
  Subject whole = machine->subject;
  machine->subject.has_location = false;
  machine->subject.value = machine_value_of(machine, flaw->at ? flaw->at : item->value);
  machine_fire(machine, EVENT_FLAW, arguments);
  machine->subject = whole;
}

const char *run_item(Run *run, Item *item, uint64_t number) {
  Machine *machine = run->machine;
  const CheckOptions *options = run->ledger.options;
  bool is_skipped = item->kind == ITEM_RECORD ||
                    (options->skips_rules && run->ledger.facts->form <= FORM_FIXTURE);
  if (!is_skipped)
    enter(run, item);
  if (options->observer.on_item)
    options->observer.on_item(options->observer.context, item);
  if (is_skipped)
    return NULL;
  run->ledger.item_number = number;
  run->ledger.frames_from[item->side] += item->kind == ITEM_FRAME;
  if (item->kind == ITEM_STDERR)
    stderr_tail_add(&run->ledger.stderr_tail, item->text);
  losses_see(&run->packs.losses, item);
  if (run->packs.deadlines.count)
    deadlines_check(machine);
  if (item->flaw.kind) {
    ledger_note_flaw(&run->ledger, &item->flaw);
    fire_flaw(machine, item);
  }
  if (item->kind == ITEM_EVENT)
    machine_fire(machine, EVENT_RECORDER, NULL);
  else if (item->kind == ITEM_FRAME)
    machine_fire(machine, EVENT_FRAME, NULL);
  secret_events_fire(&run->secrets, machine);
  machine_is_within_limits(machine);
  return machine->limit;
}

const char *run_end(Run *run, Ending ending, Location last) {
  Machine *machine = run->machine;
  Ledger *ledger = &run->ledger;
  Item end = {.kind = ITEM_EVENT, .time = NO_TIME, .connection = last.connection, .start = last};
  ledger->ending = ending;
  enter(run, &end);
  secret_events_finish(&run->secrets, machine);
  ledger_start_holding(ledger);
  machine_end(machine);
  ledger_stop_holding(ledger);
  machine_fire(machine, EVENT_SETTLE, (Value[]){value_integer((int64_t)ledger->left_open)});
  ledger_release(ledger);
  machine->item = NULL;
  return machine->limit;
}
