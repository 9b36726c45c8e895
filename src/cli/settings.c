#include "cli/settings.h"

#include "cli/rule_names.h"

void settings_overlay(Settings *settings, const Settings *layer) {
  for (size_t i = 0; i < layer->rule_paths.count; i++)
    VEC_PUSH(&settings->rule_paths, layer->rule_paths.items[i]);
  VEC_EACH (path, &layer->layout_paths)
    VEC_PUSH(&settings->layout_paths, *path);
  for (size_t i = 0; i < layer->changes.count; i++)
    VEC_PUSH(&settings->changes, layer->changes.items[i]);
  for (size_t i = 0; i < layer->expectations.count; i++)
    VEC_PUSH(&settings->expectations, layer->expectations.items[i]);
  VEC_EACH (budget, &layer->budgets)
    VEC_PUSH(&settings->budgets, *budget);
  if (layer->baseline_path)
    settings->baseline_path = layer->baseline_path;
  if (layer->protocol) {
    settings->protocol = layer->protocol;
    settings->protocol_origin = layer->protocol_origin;
  }
  if (layer->has_fail_on) {
    settings->has_fail_on = true;
    settings->fail_on = layer->fail_on;
  }
}

void settings_free(Settings *settings) {
  VEC_FREE(&settings->rule_paths);
  VEC_FREE(&settings->layout_paths);
  VEC_FREE(&settings->changes);
  VEC_FREE(&settings->expectations);
  VEC_FREE(&settings->budgets);
}

Severity settings_fail_on(const Settings *settings) {
  return settings->has_fail_on ? settings->fail_on : SEVERITY_ERROR;
}

RuleSetting settings_for_rule(const Settings *settings, const Rule *rule) {
  RuleSetting setting = {.is_enabled = !rule->is_off};
  for (size_t i = 0; i < settings->changes.count; i++) {
    const RuleChange *change = &settings->changes.items[i];
    if (!rule_glob_matches(change->glob, rule))
      continue;
    if (change->kind == CHANGE_SEVERITY) {
      setting.has_severity = true;
      setting.severity = change->severity;
    } else if (change->kind == CHANGE_TRACE) {
      setting.is_traced = true;
    } else {
      setting.is_enabled = change->kind == CHANGE_ENABLE;
    }
  }
  for (size_t i = 0; i < settings->expectations.count; i++)
    setting.is_enabled |= strcmp(settings->expectations.items[i].rule, rule->id) == 0;
  return setting;
}

static RuleSetting setting_for(void *settings, const Rule *rule) {
  return settings_for_rule(settings, rule);
}

CheckOptions settings_check_options(Settings *settings) {
  return (CheckOptions){.catalog = settings->catalog,
                        .protocol = settings->protocol,
                        .reader.layouts = settings->layouts,
                        .reader.http = catalog_http_terms(settings->catalog),
                        .setting_for = setting_for,
                        .setting_context = settings};
}
