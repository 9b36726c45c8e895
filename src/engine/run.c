#include "engine/run.h"

#include "engine/deadlines.h"
#include "engine/eval.h"
#include "engine/group.h"
#include "engine/location.h"
#include "secrets/secrets.h"

/* Searching is the costly part, so it is skipped when nobody could hear of a secret. */
static bool wants_secrets(const Program *program, RuleTally *const *tallies) {
  const Decl *handler = program->events[EVENT_SECRET]->attached;
  for (; handler; handler = handler->next_attached)
    VEC_EACH (rule, &program->rules)
      if ((*rule)->pack == handler->pack && tallies[(*rule)->rule.index]->setting.is_enabled)
        return true;
  return false;
}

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
  run->looks_for_secrets = wants_secrets(protocol->program, protocol->tallies);
  return run;
}

void run_free(Run *run) {
  if (!run)
    return;
  machine_close(run->machine, &run->packs);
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

/* Fires an event whose `.` is a part of the item, or is absent. */
static void fire_at(Machine *machine, Value subject, BuiltinEvent event, const Value *arguments) {
  Subject whole = machine->subject;
  machine->subject.has_location = false;
  machine_set_subject(machine, subject);
  machine_fire(machine, event, arguments);
  machine->subject = whole;
}

static void fire_flaw(Machine *machine, const Item *item) {
  const Flaw *flaw = &item->flaw;
  Value arguments[] = {value_word(flaw->kind), value_word(flaw->detail),
                       value_boolean(flaw->lost_frame)};
  fire_at(machine, machine_value_of(machine, flaw->at ? flaw->at : item->value), EVENT_FLAW,
          arguments);
}

/* The nodes are in order of their text, so the last that starts at or before `at` holds it, unless
 * `at` is in the key of the next. */
static const JsonNode *node_holding(const JsonNode *root, const char *at) {
  size_t low = 0;
  for (size_t high = root->span; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    *(root[middle].text - root[middle].key_gap <= at ? &low : &high) = middle;
  }
  return root + low;
}

static void fire_secrets(Run *run, const Item *item) {
  Machine *machine = run->machine;
  Str text = item->value ? json_text(item->value) : item->text;
  SecretList found = secrets_find(text);
  const JsonNode *holder_node = NULL;
  Value holder = value_string(text);
  for (size_t i = 0; i < found.count && !machine->limit; i++) {
    const Secret *secret = &found.items[i];
    run->ledger.focus = secret->start;
    run->ledger.focus_size = secret->end - secret->start;
    /* Taking a string's value decodes all of it, so that is done once for all of its secrets. */
    const JsonNode *node =
        item->value ? node_holding(item->value, text.data + secret->start) : NULL;
    if (node != holder_node)
      holder = machine_value_of(machine, node);
    holder_node = node;
    fire_at(machine, holder, EVENT_SECRET, (Value[]){value_word(secret->kind)});
  }
  VEC_FREE(&found);
  if (item->kind != ITEM_FRAME)
    return;

  /* Raising a finding describes the frame again, so the marks are copied. */
  Description description = describe_frame(run->ledger.describer, item->value, item->side);
  const Mark *marks =
      arena_copy(&machine->scratch, description.marks, description.count * sizeof(Mark));
  for (const Mark *mark = marks; mark < marks + description.count; mark++)
    if (mark->kind == MARK_SECRET && mark->node->type == NODE_STRING &&
        !secret_is_placeholder(json_raw_string(mark->node)) &&
        !secrets_exist(json_text(mark->node)))
      fire_at(machine, machine_value_of(machine, mark->node), EVENT_SECRET,
              (Value[]){value_word("named")});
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
  if (item->flaw.kind)
    fire_flaw(machine, item);
  if (item->kind == ITEM_EVENT)
    machine_fire(machine, EVENT_RECORDER, NULL);
  else if (item->kind == ITEM_FRAME)
    machine_fire(machine, EVENT_FRAME, NULL);
  if (run->looks_for_secrets && item->kind != ITEM_EVENT)
    fire_secrets(run, item);
  machine_is_within_limits(machine);
  return machine->limit;
}

const char *run_end(Run *run, Ending ending, Location last) {
  Machine *machine = run->machine;
  Ledger *ledger = &run->ledger;
  Item end = {.kind = ITEM_EVENT, .time = NO_TIME, .connection = last.connection, .start = last};
  ledger->ending = ending;
  enter(run, &end);
  ledger_start_holding(ledger);
  machine_end(machine);
  ledger_stop_holding(ledger);
  machine_fire(machine, EVENT_SETTLE, (Value[]){value_integer((int64_t)ledger->left_open)});
  ledger_release(ledger);
  machine->item = NULL;
  return machine->limit;
}
