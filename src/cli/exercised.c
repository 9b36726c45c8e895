#include "cli/exercised.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/magilint_output.h"
#include "cli/rule_names.h"

typedef bool (*RuleFilter)(const PackInfo *pack, RuleSetting setting);

/* Fills `chosen` with a Rule pointer by id, for the rules that pass with any input's settings. */
static void choose_rules(const Inputs *inputs, RuleFilter passes, Map *chosen) {
  VEC_EACH (input, &inputs->list) {
    Catalog *catalog = input->failure.message ? NULL : input->settings.catalog;
    for (size_t i = 0; catalog && i < catalog_count(catalog); i++) {
      const PackInfo *pack = catalog_pack(catalog, i);
      RuleList rules = {0};
      Failure reported_already = {0};
      if (passes(pack, (RuleSetting){.is_enabled = true, .is_traced = true}))
        rules_matching(catalog, pack->name, &rules, &reported_already);
      VEC_EACH (rule, &rules)
        if (passes(pack, settings_for_rule(&input->settings, *rule)))
          *MAP_PUT(chosen, str_from((*rule)->id), const Rule *) = *rule;
      failure_clear(&reported_already);
      VEC_FREE(&rules);
    }
  }
}

static bool is_traced(const PackInfo *pack, RuleSetting setting) {
  (void)pack;
  return setting.is_traced;
}

void exercised_explain(const Inputs *inputs, const Report *report, Tracer *tracer) {
  Map chosen = {0};
  choose_rules(inputs, is_traced, &chosen);
  for (MapEntry *entry = chosen.oldest; entry; entry = entry->newer) {
    const char *id = (*(const Rule **)map_block(entry))->id;
    const RuleCoverage *coverage = map_get(&report->coverage, str_from(id));
    if (!coverage) {
      output_remark("%s was never exercised: it is off, or its pack ran on no input", id);
    } else if (coverage->exercised) {
      output_remark("%s was exercised %" PRIu64 " time%s", id, coverage->exercised,
                    text_plural(coverage->exercised));
    } else {
      output_remark("%s was never exercised:", id);
      tracer_explain(tracer, coverage->rule);
    }
  }
  map_free(&chosen);
}

static bool is_users(const PackInfo *pack, RuleSetting setting) {
  return !pack->is_builtin && setting.is_enabled;
}

bool exercised_all(const Inputs *inputs, const Report *report) {
  Map chosen = {0};
  choose_rules(inputs, is_users, &chosen);
  if (chosen.count == 0)
    output_remark("warning: --fail-unexercised is for packs of your own, and none has a rule on");
  bool is_all = true;
  for (MapEntry *entry = chosen.oldest; entry; entry = entry->newer) {
    const char *id = (*(const Rule **)map_block(entry))->id;
    const RuleCoverage *coverage = map_get(&report->coverage, str_from(id));
    if (coverage && coverage->exercised)
      continue;
    output_remark("%s was never exercised; --trace-rule %s says why", id, id);
    is_all = false;
  }
  map_free(&chosen);
  return is_all;
}
