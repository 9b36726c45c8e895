#include "engine/ledger.h"

#include <inttypes.h>

#include "base/limits.h"
#include "secrets/secrets.h"

enum { ABSORBED_SHOWN = 20 };

void ledger_init(Ledger *ledger, const CheckOptions *options, CheckResult *result,
                 const InputFacts *facts) {
  size_t count = program_rule_count(result->program);
  *ledger = (Ledger){
      .options = options,
      .result = result,
      .facts = facts,
      .settings = mem_zeroed(count, sizeof(RuleSetting)),
      .describer = describer_new(result->program),
  };
  result->tallies = arena_zeroed(&result->arena, count * sizeof(RuleTally));
  for (size_t i = 0; i < count; i++) {
    const Rule *rule = program_rule(result->program, i);
    ledger->settings[i] = options->setting_for
                              ? options->setting_for(options->setting_context, rule)
                              : (RuleSetting){.is_enabled = !rule->is_off};
    result->tallies[i].is_enabled = ledger->settings[i].is_enabled;
  }
}

typedef struct {
  Finding finding;
  size_t arrival; /* keeps the sort stable */
} Ranked;

static int compare_ranked(const void *left, const void *right) {
  const Ranked *a = left;
  const Ranked *b = right;
  const uint64_t keys[][2] = {{a->finding.location.line, b->finding.location.line},
                              {a->finding.location.column, b->finding.location.column},
                              {a->arrival, b->arrival}};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

void ledger_close(Ledger *ledger) {
  CheckResult *result = ledger->result;
  Ranked *ranked = mem_resize(NULL, result->findings.count, sizeof *ranked);
  for (size_t i = 0; i < result->findings.count; i++)
    ranked[i] = (Ranked){result->findings.items[i], i};
  qsort(ranked, result->findings.count, sizeof *ranked, compare_ranked);
  for (size_t i = 0; i < result->findings.count; i++)
    result->findings.items[i] = ranked[i].finding;
  free(ranked);

  for (size_t i = 0; i < program_rule_count(result->program); i++)
    if (program_rule(result->program, i)->is_implicit)
      result->tallies[i].exercised = MAX_OF(result->frames, result->tallies[i].found);
  describer_free(ledger->describer);
  free(ledger->settings);
  free(ledger->tallies_before_holding);
}

bool ledger_admit(Ledger *ledger, const Rule *rule, Severity *severity, Side side) {
  ledger->errors_raised += *severity == SEVERITY_ERROR;
  ledger->left_open += ledger->is_holding && *severity > SEVERITY_NOTE;
  const RuleSetting *setting = &ledger->settings[rule->index];
  Side only = ledger->options->only_side;
  if (!setting->is_enabled || (only != SIDE_NONE && side == side_peer(only)))
    return false;
  if (setting->has_severity)
    *severity = setting->severity;
  RuleTally *tally = &ledger->result->tallies[rule->index];
  if (++tally->found <= LIMIT_FINDINGS_PER_RULE)
    return true;
  tally->omitted[*severity]++;
  return false;
}

static void announce(const Ledger *ledger, const Finding *finding) {
  const Observer *observer = &ledger->options->observer;
  if (observer->on_finding)
    observer->on_finding(observer->context, finding);
}

void ledger_add(Ledger *ledger, const Finding *finding) {
  VEC_PUSH(&ledger->result->findings, *finding);
  if (ledger->is_holding)
    ledger->held_count++;
  else
    announce(ledger, finding);
}

static size_t tallies_size(const Ledger *ledger) {
  return program_rule_count(ledger->result->program) * sizeof(RuleTally);
}

void ledger_start_holding(Ledger *ledger) {
  ledger->is_ending = ledger->is_holding = true;
  ledger->first_held = ledger->result->findings.count;
  ledger->tallies_before_holding =
      memcpy(mem_alloc(2 * tallies_size(ledger)), ledger->result->tallies, tallies_size(ledger));
}

/* The second half of the saved tallies says which rules had a part in what is held. */
void ledger_stop_holding(Ledger *ledger) {
  ledger->is_holding = false;
  memcpy(ledger->tallies_before_holding + program_rule_count(ledger->result->program),
         ledger->result->tallies, tallies_size(ledger));
}

/* Takes what was raised while holding off the tallies, and returns how many findings that was. */
static uint64_t untally_held(Ledger *ledger) {
  size_t count = program_rule_count(ledger->result->program);
  RuleTally *before = ledger->tallies_before_holding;
  RuleTally *after = before + count;
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++) {
    if (after[i].exercised == before[i].exercised)
      continue;
    total += after[i].found - before[i].found;
    ledger->result->tallies[i] = after[i] = before[i];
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
