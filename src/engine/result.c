#include "engine/result.h"

#include "base/limits.h"

const char *protocol_name(const Program *program) {
  return program && strcmp(program_name(program), NEUTRAL_PACK) != 0 ? program_name(program) : NULL;
}

json_t *result_connections_json(const CheckResult *result) {
  json_t *list = json_array();
  VEC_EACH (connection, &result->connections) {
    /* The unnamed one may have had nothing but the header. */
    if (result_has_named(result) && connection->protocol &&
        (connection->name.size || connection->frames))
      json_array_append_new(
          list, json_pack("{s:o, s:s?, s:I, s:s}", "name", json_of_name(connection->name),
                          "protocol", protocol_name(connection->protocol->program), "frames",
                          (json_int_t)connection->frames, "end", ending_name(connection->ending)));
  }
  return list;
}

uint64_t tally_omitted(const RuleTally *tally, Severity least) {
  uint64_t count = 0;
  for (Severity severity = least; severity <= SEVERITY_ERROR; severity++)
    count += tally->omitted[severity];
  return count;
}

uint64_t result_omitted(const CheckResult *result, Severity least) {
  uint64_t count = 0;
  VEC_EACH (tally, &result->tallies)
    count += tally_omitted(*tally, least);
  return count;
}

bool tally_admit(RuleTally *tally, Severity *severity) {
  if (!tally->setting.is_enabled)
    return false;
  if (tally->setting.has_severity)
    *severity = tally->setting.severity;
  if (++tally->found <= LIMIT_FINDINGS_PER_RULE)
    return true;
  tally->omitted[*severity]++;
  return false;
}

void result_add_finding(CheckResult *result, Finding *finding) {
  if (finding->location.connection < result->connections.count)
    finding->conn = result->connections.items[finding->location.connection].name;
  finding->serial =
      result->findings.count ? result->findings.items[result->findings.count - 1].serial + 1 : 0;
  VEC_PUSH(&result->findings, *finding);
}

const Protocol *result_add_protocol(CheckResult *result, const Program *program,
                                    SettingFor setting_for, void *context) {
  VEC_EACH (known, &result->protocols)
    if ((*known)->program == program)
      return *known;
  size_t count = program_rule_count(program);
  Protocol *protocol = ARENA_NEW(&result->arena, Protocol);
  *protocol = (Protocol){program, describer_new(program),
                         arena_alloc(&result->arena, count * sizeof(RuleTally *))};
  VEC_PUSH(&result->protocols, protocol);
  for (size_t i = 0; i < count; i++) {
    const Rule *rule = program_rule(program, i);
    RuleTally *tally = MAP_PUT(&result->tallies_by_id, str_from(rule->id), RuleTally);
    protocol->tallies[i] = tally;
    if (tally->rule)
      continue;
    tally->rule = rule;
    tally->setting =
        setting_for ? setting_for(context, rule) : (RuleSetting){.is_enabled = !rule->is_off};
    VEC_PUSH(&result->tallies, tally);
  }
  return protocol;
}

static int compare_findings(const void *left, const void *right) {
  const Finding *a = left;
  const Finding *b = right;
  int order = location_compare(a->location, b->location);
  return order ? order : a->serial < b->serial ? -1 : 1;
}

void result_finish(CheckResult *result) {
  if (result->findings.count)
    qsort(result->findings.items, result->findings.count, sizeof(Finding), compare_findings);
  VEC_EACH (tally, &result->tallies)
    if ((*tally)->rule->is_implicit)
      (*tally)->exercised = MAX_OF(result->frames, (*tally)->found);
}

void check_result_free(CheckResult *result) {
  failure_clear(&result->failure);
  VEC_EACH (protocol, &result->protocols)
    describer_free((*protocol)->describer);
  VEC_FREE(&result->protocols);
  VEC_FREE(&result->connections);
  VEC_FREE(&result->findings);
  VEC_FREE(&result->tallies);
  map_free(&result->tallies_by_id);
  stream_masks_free(&result->stream_masks);
  arena_free(&result->arena);
  *result = (CheckResult){0};
}
