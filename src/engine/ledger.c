#include "engine/ledger.h"

#include <inttypes.h>

#include "engine/group.h"
#include "secrets/secrets.h"
#include "wire/flaw.h"

enum { ABSORBED_SHOWN = 20 };

void ledger_note_flaw(Ledger *ledger, const Flaw *flaw) {
  ledger->has_overlap |= flaw->starts_overlap;
  if (flaw_is_placeholder(flaw) && ledger->placeholder.size == 0)
    ledger->placeholder = arena_str(&ledger->result->arena, str_from(flaw->detail));
}

bool ledger_admit(Ledger *ledger, const Rule *rule, Severity *severity, Side side) {
  ledger->errors_raised += *severity == SEVERITY_ERROR;
  ledger->left_open += ledger->is_holding && *severity > SEVERITY_NOTE;
  Side only = ledger->options->only_side;
  return (only == SIDE_NONE || side != side_peer(only)) &&
         tally_admit(ledger->tallies[rule->index], severity);
}

static void announce(const Ledger *ledger, const Finding *finding) {
  const Observer *observer = &ledger->options->observer;
  if (observer->on_finding)
    observer->on_finding(observer->context, finding);
}

Related ledger_related(const Ledger *ledger, Location location, Str message) {
  const CheckGroup *group = ledger->options->group;
  const GroupInput *input = group_input_of(group, location.connection);
  bool is_here = input->first_connection == group->connections;
  location.connection -= input->first_connection;
  return (Related){location, message,
                   is_here ? NULL : arena_str(&ledger->result->arena, str_from(input->name)).data};
}

void ledger_add(Ledger *ledger, Finding *finding) {
  finding->location.connection -= ledger->options->group->connections;
  finding->item = ledger->item_number;
  result_add_finding(ledger->result, finding);
  if (ledger->is_holding)
    ledger->held_count++;
  else
    announce(ledger, finding);
}

static void save_tallies(const Ledger *ledger, RuleTally *copies) {
  for (size_t i = 0; i < ledger->rule_count; i++)
    copies[i] = *ledger->tallies[i];
}

void ledger_start_holding(Ledger *ledger) {
  ledger->is_ending = ledger->is_holding = true;
  ledger->first_held = ledger->result->findings.count;
  ledger->saved_tallies = mem_resize(NULL, 2 * ledger->rule_count, sizeof(RuleTally));
  save_tallies(ledger, ledger->saved_tallies);
}

void ledger_stop_holding(Ledger *ledger) {
  ledger->is_holding = false;
  save_tallies(ledger, ledger->saved_tallies + ledger->rule_count);
}

/* Takes what was raised while holding off the tallies, and returns how many findings that was. */
static uint64_t untally_held(Ledger *ledger) {
  RuleTally *before = ledger->saved_tallies;
  RuleTally *after = before + ledger->rule_count;
  uint64_t total = 0;
  for (size_t i = 0; i < ledger->rule_count; i++) {
    if (after[i].exercised == before[i].exercised)
      continue;
    total += after[i].found - before[i].found;
    *ledger->tallies[i] = after[i] = before[i];
  }
  return total;
}

void ledger_absorb(Ledger *ledger, Finding *finding) {
  if (!ledger->is_ending || ledger->is_holding)
    return;
  CheckResult *result = ledger->result;
  uint64_t total = untally_held(ledger);
  if (ledger->held_count == 0)
    return;
  Finding *held = result->findings.items + ledger->first_held;
  if (finding) {
    size_t shown = MIN_OF(ledger->held_count, (size_t)ABSORBED_SHOWN);
    size_t count = finding->related_count;
    Related *related = arena_alloc(&result->arena, (count + shown) * sizeof *related);
    memcpy(related, finding->related, count * sizeof *related);
    for (size_t i = 0; i < shown; i++)
      related[count++] = (Related){
          held[i].location,
          str_from(arena_printf(&result->arena, "left open: %.*s", STR_ARG(held[i].message)))};
    finding->related = related;
    finding->related_count = count;
    if (total > shown)
      finding->message =
          str_from(arena_printf(&result->arena, "%.*s (%" PRIu64 " things were left open)",
                                STR_ARG(finding->message), total));
  }
  result->findings.count -= ledger->held_count;
  memmove(held, held + ledger->held_count,
          (result->findings.count - ledger->first_held) * sizeof *held);
  ledger->held_count = 0;
}

void ledger_release(Ledger *ledger) {
  for (size_t i = 0; i < ledger->held_count; i++)
    announce(ledger, &ledger->result->findings.items[ledger->first_held + i]);
  free(ledger->saved_tallies);
}

Str ledger_masked_text(Machine *machine) {
  Ledger *ledger = machine->ledger;
  const Item *item = machine->item;
  Str text = item->value ? json_text(item->value) : item->text;
  if (!ledger->masked) {
    ledger->masked = arena_copy(&machine->scratch, text.data, text.size);
    if (item->kind == ITEM_FRAME)
      describe_mask_secrets(ledger->describer, item->value, item->side, ledger->masked);
    else
      secrets_mask_all(ledger->masked, text.size);
  }
  return (Str){ledger->masked, text.size};
}

const JsonNode *ledger_masked(Machine *machine, const JsonNode *node) {
  const char *masked = ledger_masked_text(machine).data;
  JsonNode *copy = arena_copy(&machine->scratch, node, node->span * sizeof *node);
  for (size_t i = 0; i < node->span; i++)
    copy[i].text = masked + (node[i].text - machine->root->text);
  return copy;
}
