#include "cli/config_file.h"

#include "base/glob.h"
#include "base/path.h"
#include "cli/json_file.h"

#define MOST_BUDGET_MS 1e12

/* The context of the JsonFile. */
typedef struct {
  ConfigFile *config;
  Override *override; /* the one being read, or NULL */
} ConfigParser;

static Settings *settings_of(const JsonFile *file) {
  const ConfigParser *parser = file->context;
  return parser->override ? &parser->override->settings : &parser->config->settings;
}

static bool read_path(JsonFile *file, const JsonNode *node, const char **path) {
  if (!json_file_text(file, node, path))
    return false;
  *path = path_join(file->arena, path_folder(file->arena, file->path), *path);
  return true;
}

static bool add_path(JsonFile *file, const JsonNode *node, Paths *paths) {
  const char *path;
  if (!read_path(file, node, &path))
    return false;
  VEC_PUSH(paths, path);
  return true;
}

static bool read_rule_path(JsonFile *file, const JsonNode *node) {
  return add_path(file, node, &settings_of(file)->rule_paths);
}

static bool read_layout_path(JsonFile *file, const JsonNode *node) {
  return add_path(file, node, &settings_of(file)->layout_paths);
}

static bool read_baseline(JsonFile *file, const JsonNode *node) {
  return read_path(file, node, &settings_of(file)->baseline_path);
}

static bool read_layouts(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_layout_path);
}

static bool read_rules(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_rule_path);
}

static bool read_protocol(JsonFile *file, const JsonNode *node) {
  settings_of(file)->protocol_origin = json_file_place(file, node);
  return json_file_text(file, node, &settings_of(file)->protocol);
}

/* How much a glob says: a whole id most, else the characters that are no wildcard. */
static size_t precision_of(const char *glob) {
  return strchr(glob, '/') && !strpbrk(glob, "*?[") ? SIZE_MAX : glob_precision(glob);
}

static bool is_overruled(const RuleChange *change, const RuleChange *other) {
  size_t precision = precision_of(change->glob);
  size_t others = precision_of(other->glob);
  return precision != others ? precision < others : change->kind < other->kind;
}

/* The order of an object's members means nothing in JSON, so the more precise glob wins. */
static void add_change(Settings *settings, RuleChange change) {
  VEC_PUSH(&settings->changes, change);
  RuleChange *slot = &settings->changes.items[settings->changes.count - 1];
  for (; slot > settings->changes.items && is_overruled(&change, slot - 1); slot--)
    *slot = slot[-1];
  *slot = change;
}

static bool read_switch(JsonFile *file, const JsonNode *node, ChangeKind kind) {
  RuleChange change = {.kind = kind, .origin = json_file_place(file, node)};
  if (!json_file_text(file, node, &change.glob))
    return false;
  add_change(settings_of(file), change);
  return true;
}

static bool read_enabled_glob(JsonFile *file, const JsonNode *node) {
  return read_switch(file, node, CHANGE_ENABLE);
}

static bool read_disabled_glob(JsonFile *file, const JsonNode *node) {
  return read_switch(file, node, CHANGE_DISABLE);
}

static bool read_enable(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_enabled_glob);
}

static bool read_disable(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_disabled_glob);
}

static bool read_severities(JsonFile *file, const JsonNode *node) {
  if (node->type != NODE_OBJECT)
    return json_file_refuse(file, node, "an object that gives rules a severity");
  JSON_EACH (member, node) {
    if (json_file_is_comment(member))
      continue;
    Str glob = arena_str(file->arena, json_decoded_key(member, file->arena));
    RuleChange change = {CHANGE_SEVERITY, glob.data, .origin = json_file_key_place(file, member)};
    if (!json_file_severity(file, member, &change.severity))
      return false;
    add_change(settings_of(file), change);
  }
  return true;
}

static bool read_fail_on(JsonFile *file, const JsonNode *node) {
  settings_of(file)->has_fail_on = true;
  return json_file_severity(file, node, &settings_of(file)->fail_on);
}

/* For `files` in an override, and `exclude` outside one. */
static bool read_glob(JsonFile *file, const JsonNode *node) {
  ConfigParser *parser = file->context;
  Globs *globs = parser->override ? &parser->override->files : &parser->config->exclude;
  const char *glob;
  if (!json_file_text(file, node, &glob))
    return false;
  VEC_PUSH(globs, glob);
  return true;
}

static bool read_globs(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_glob);
}

static Expectation *newest_expectation(const JsonFile *file) {
  return &settings_of(file)->expectations.items[settings_of(file)->expectations.count - 1];
}

static bool read_expected_rule(JsonFile *file, const JsonNode *node) {
  newest_expectation(file)->origin = json_file_place(file, node);
  return json_file_text(file, node, &newest_expectation(file)->rule);
}

static bool read_expected_frame(JsonFile *file, const JsonNode *node) {
  return json_file_count(file, node, "a frame number", &newest_expectation(file)->frame);
}

static bool read_expected_count(JsonFile *file, const JsonNode *node) {
  return json_file_count(file, node, "a number of findings", &newest_expectation(file)->count);
}

static bool read_expected_reason(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &newest_expectation(file)->reason);
}

static bool read_expectation(JsonFile *file, const JsonNode *node) {
  static const KeyReader keys[] = {{"rule", read_expected_rule},
                                   {"frame", read_expected_frame},
                                   {"count", read_expected_count},
                                   {"reason", read_expected_reason},
                                   {0}};
  VEC_PUSH(&settings_of(file)->expectations, (Expectation){0});
  if (node->type == NODE_STRING)
    return read_expected_rule(file, node);
  return json_file_object(file, node, keys) &&
         (newest_expectation(file)->rule ||
          json_file_refuse(file, node, "a \"rule\" in this object"));
}

static bool read_expect(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_expectation);
}

static Budget *newest_budget(const JsonFile *file) {
  return settings_of(file)->budgets.items[settings_of(file)->budgets.count - 1];
}

static bool read_budget_label(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &newest_budget(file)->label);
}

static bool read_budget_about(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &newest_budget(file)->about);
}

static bool read_budget_time(JsonFile *file, const JsonNode *node) {
  double milliseconds = json_is(node, NODE_NUMBER) ? json_double(node) : 0;
  if (!(milliseconds >= 0.001 && milliseconds <= MOST_BUDGET_MS))
    return json_file_refuse(file, node, "a number of milliseconds, from 0.001 to 1e12");
  newest_budget(file)->most = (int64_t)((milliseconds + 0.0005) * 1000);
  return true;
}

static bool read_budget(JsonFile *file, const JsonNode *node) {
  static const KeyReader keys[] = {{"label", read_budget_label},
                                   {"about", read_budget_about},
                                   {"max_ms", read_budget_time},
                                   {0}};
  Budget *budget = ARENA_NEW(file->arena, Budget);
  budget->origin = json_file_place(file, node);
  VEC_PUSH(&settings_of(file)->budgets, budget);
  return json_file_object(file, node, keys) &&
         ((budget->label && budget->most) ||
          json_file_refuse(file, node, "a \"label\" and \"max_ms\" in this budget"));
}

static bool read_budgets(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_budget);
}

#define SETTINGS_KEYS                                                                              \
  {"rules", read_rules}, {"layouts", read_layouts}, {"protocol", read_protocol},                   \
      {"enable", read_enable}, {"disable", read_disable}, {"severity", read_severities},           \
      {"fail_on", read_fail_on}, {"baseline", read_baseline}, {                                    \
    "budgets", read_budgets                                                                        \
  }

static bool read_override(JsonFile *file, const JsonNode *node) {
  static const KeyReader keys[] = {
      {"files", read_globs}, {"expect", read_expect}, SETTINGS_KEYS, {0}};
  ConfigParser *parser = file->context;
  ConfigFile *config = parser->config;
  VEC_PUSH(&config->overrides, (Override){.origin = json_file_place(file, node)});
  parser->override = &config->overrides.items[config->overrides.count - 1];
  bool is_ok =
      json_file_object(file, node, keys) &&
      (parser->override->files.count || json_file_refuse(file, node, "\"files\" in this override"));
  parser->override = NULL;
  return is_ok;
}

static bool read_overrides(JsonFile *file, const JsonNode *node) {
  return json_file_each(file, node, read_override);
}

/* It is for editors. */
static bool read_schema(JsonFile *file, const JsonNode *node) {
  const char *unused;
  return json_file_text(file, node, &unused);
}

static bool read_document(JsonFile *file, const JsonNode *node) {
  static const KeyReader keys[] = {{"exclude", read_globs},
                                   {"overrides", read_overrides},
                                   SETTINGS_KEYS,
                                   {"$schema", read_schema},
                                   {0}};
  return json_file_object(file, node, keys);
}

bool config_file_read(ConfigFile *config, const char *path, Arena *arena, Failure *failure) {
  return json_file_read(&(JsonFile){path, arena, failure, &(ConfigParser){config}}, read_document);
}

void config_file_free(ConfigFile *config) {
  VEC_EACH (override, &config->overrides) {
    VEC_FREE(&override->files);
    settings_free(&override->settings);
  }
  VEC_FREE(&config->overrides);
  VEC_FREE(&config->exclude);
  settings_free(&config->settings);
}
