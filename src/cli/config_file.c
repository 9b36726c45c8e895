/* Our own scanner reads the file, since it keeps the place of each key and value for messages. */
#include "cli/config_file.h"

#include "base/io.h"
#include "base/nearest.h"
#include "base/path.h"
#include "base/utf8.h"
#include "json/scan.h"

typedef struct {
  const char *path;
  Str text;
  Arena *arena;
  Failure *failure;
  ConfigFile *config;
  Override *override; /* the one being read, or NULL */
  Settings *settings; /* its settings, or else the config's */

  /* The last place that was asked for. Places are mostly asked for in order. */
  const char *counted;
  Location position;
} ConfigParser;

typedef struct {
  const char *name;
  bool (*read)(ConfigParser *parser, const JsonNode *value);
} Key;

static const char *place_of(ConfigParser *parser, const char *at) {
  if (at < parser->counted) {
    parser->counted = parser->text.data;
    parser->position = (Location){.line = 1, .column = 1};
  }
  for (; parser->counted < at; parser->counted++) {
    if (*parser->counted == '\n')
      parser->position = (Location){.line = parser->position.line + 1, .column = 1};
    else
      parser->position.column += !utf8_is_continuation(*parser->counted);
  }
  return arena_printf(parser->arena, "%s:%llu:%u", parser->path,
                      (unsigned long long)parser->position.line, (unsigned)parser->position.column);
}

static const char *place_of_key(ConfigParser *parser, const JsonNode *member) {
  return place_of(parser, json_raw_key(member).data - 1);
}

static bool refuse(ConfigParser *parser, const JsonNode *node, const char *wanted) {
  return fail(parser->failure, "%s: expected %s", place_of(parser, node->text), wanted);
}

static bool read_text(ConfigParser *parser, const JsonNode *node, const char **text) {
  Str decoded = json_is(node, NODE_STRING) ? json_decoded(node, parser->arena) : STR("");
  *text = arena_str(parser->arena, decoded).data;
  return (decoded.size && strlen(*text) == decoded.size) ||
         refuse(parser, node, "a string that is not empty");
}

static bool read_severity(ConfigParser *parser, const JsonNode *node, Severity *severity) {
  return (json_is(node, NODE_STRING) &&
          severity_from_name(json_decoded(node, parser->arena), severity)) ||
         refuse(parser, node, "\"error\", \"warning\" or \"note\"");
}

/* Wherever a list is wanted, one value alone will do. */
static bool read_each(ConfigParser *parser, const JsonNode *list,
                      bool (*read)(ConfigParser *parser, const JsonNode *value)) {
  if (list->type != NODE_ARRAY)
    return read(parser, list);
  JSON_EACH (element, list) {
    if (!read(parser, element))
      return false;
  }
  return true;
}

static bool read_member(ConfigParser *parser, const JsonNode *member, const Key *keys) {
  Nearest nearest = {.wanted = json_decoded_key(member, parser->arena)};
  Buf known = {0};
  for (; keys->name && !str_is(nearest.wanted, keys->name); keys++) {
    nearest_offer(&nearest, str_from(keys->name));
    buf_printf(&known, "%s%s", known.size ? ", " : "", keys->name);
  }
  if (!keys->name && nearest.best.size)
    fail(parser->failure, "%s: unknown key \"%.*s\"; did you mean \"%.*s\"?",
         place_of_key(parser, member), STR_ARG(nearest.wanted), STR_ARG(nearest.best));
  else if (!keys->name)
    fail(parser->failure, "%s: unknown key \"%.*s\"; the keys here are %s",
         place_of_key(parser, member), STR_ARG(nearest.wanted), buf_cstr(&known));
  buf_free(&known);
  return keys->name && keys->read(parser, member);
}

static bool read_object(ConfigParser *parser, const JsonNode *object, const Key *keys) {
  if (object->type != NODE_OBJECT)
    return refuse(parser, object, "an object");
  JSON_EACH (member, object) {
    if (!read_member(parser, member, keys))
      return false;
  }
  return true;
}

static bool read_path(ConfigParser *parser, const JsonNode *node, Paths *paths) {
  const char *path;
  if (!read_text(parser, node, &path))
    return false;
  path = path_join(parser->arena, path_folder(parser->arena, parser->path), path);
  VEC_PUSH(paths, path);
  return true;
}

static bool read_rule_path(ConfigParser *parser, const JsonNode *node) {
  return read_path(parser, node, &parser->settings->rule_paths);
}

static bool read_layout_path(ConfigParser *parser, const JsonNode *node) {
  return read_path(parser, node, &parser->settings->layout_paths);
}

static bool read_layouts(ConfigParser *parser, const JsonNode *node) {
  return read_each(parser, node, read_layout_path);
}

static bool read_rules(ConfigParser *parser, const JsonNode *node) {
  return read_each(parser, node, read_rule_path);
}

static bool read_protocol(ConfigParser *parser, const JsonNode *node) {
  parser->settings->protocol_origin = place_of(parser, node->text);
  return read_text(parser, node, &parser->settings->protocol);
}

/* How much a glob says: a whole id most, else the characters that are no wildcard. */
static size_t precision_of(const char *glob) {
  if (!strpbrk(glob, "*?["))
    return strchr(glob, '/') ? SIZE_MAX : strlen(glob) + 1;
  size_t precision = 0;
  for (; *glob; glob++)
    precision += *glob != '*';
  return precision;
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

static bool read_switch(ConfigParser *parser, const JsonNode *node, ChangeKind kind) {
  RuleChange change = {.kind = kind, .origin = place_of(parser, node->text)};
  if (!read_text(parser, node, &change.glob))
    return false;
  add_change(parser->settings, change);
  return true;
}

static bool read_enabled_glob(ConfigParser *parser, const JsonNode *node) {
  return read_switch(parser, node, CHANGE_ENABLE);
}

static bool read_disabled_glob(ConfigParser *parser, const JsonNode *node) {
  return read_switch(parser, node, CHANGE_DISABLE);
}

static bool read_enable(ConfigParser *parser, const JsonNode *node) {
  return read_each(parser, node, read_enabled_glob);
}

static bool read_disable(ConfigParser *parser, const JsonNode *node) {
  return read_each(parser, node, read_disabled_glob);
}

static bool read_severities(ConfigParser *parser, const JsonNode *node) {
  if (node->type != NODE_OBJECT)
    return refuse(parser, node, "an object that gives rules a severity");
  JSON_EACH (member, node) {
    Str glob = arena_str(parser->arena, json_decoded_key(member, parser->arena));
    RuleChange change = {CHANGE_SEVERITY, glob.data, .origin = place_of_key(parser, member)};
    if (!read_severity(parser, member, &change.severity))
      return false;
    add_change(parser->settings, change);
  }
  return true;
}

static bool read_fail_on(ConfigParser *parser, const JsonNode *node) {
  parser->settings->has_fail_on = true;
  return read_severity(parser, node, &parser->settings->fail_on);
}

/* For `files` in an override, and `exclude` outside one. */
static bool read_glob(ConfigParser *parser, const JsonNode *node) {
  Globs *globs = parser->override ? &parser->override->files : &parser->config->exclude;
  const char *glob;
  if (!read_text(parser, node, &glob))
    return false;
  VEC_PUSH(globs, glob);
  return true;
}

static bool read_globs(ConfigParser *parser, const JsonNode *node) {
  return read_each(parser, node, read_glob);
}

static Expectation *newest_expectation(const ConfigParser *parser) {
  return &parser->settings->expectations.items[parser->settings->expectations.count - 1];
}

static bool read_expected_rule(ConfigParser *parser, const JsonNode *node) {
  newest_expectation(parser)->origin = place_of(parser, node->text);
  return read_text(parser, node, &newest_expectation(parser)->rule);
}

static bool read_expected_frame(ConfigParser *parser, const JsonNode *node) {
  int64_t frame;
  if (!json_int64(node, &frame) || frame < 1)
    return refuse(parser, node, "a frame number, from 1");
  newest_expectation(parser)->frame = (uint64_t)frame;
  return true;
}

static bool read_expectation(ConfigParser *parser, const JsonNode *node) {
  static const Key keys[] = {{"rule", read_expected_rule}, {"frame", read_expected_frame}, {0}};
  VEC_PUSH(&parser->settings->expectations, (Expectation){0});
  if (node->type == NODE_STRING)
    return read_expected_rule(parser, node);
  return read_object(parser, node, keys) &&
         (newest_expectation(parser)->rule || refuse(parser, node, "a \"rule\" in this object"));
}

static bool read_expect(ConfigParser *parser, const JsonNode *node) {
  return read_each(parser, node, read_expectation);
}

#define SETTINGS_KEYS                                                                              \
  {"rules", read_rules}, {"layouts", read_layouts}, {"protocol", read_protocol},                   \
      {"enable", read_enable}, {"disable", read_disable}, {"severity", read_severities},           \
      {"fail_on", read_fail_on}, {                                                                 \
    0                                                                                              \
  }

static bool read_override(ConfigParser *parser, const JsonNode *node) {
  static const Key keys[] = {{"files", read_globs}, {"expect", read_expect}, SETTINGS_KEYS};
  ConfigFile *config = parser->config;
  VEC_PUSH(&config->overrides, (Override){.origin = place_of(parser, node->text)});
  parser->override = &config->overrides.items[config->overrides.count - 1];
  parser->settings = &parser->override->settings;
  bool is_ok =
      read_object(parser, node, keys) &&
      (parser->override->files.count || refuse(parser, node, "\"files\" in this override"));
  parser->override = NULL;
  parser->settings = &config->settings;
  return is_ok;
}

static bool read_overrides(ConfigParser *parser, const JsonNode *node) {
  return read_each(parser, node, read_override);
}

static bool read_document(ConfigParser *parser, JsonDoc *doc) {
  static const Key keys[] = {{"exclude", read_globs}, {"overrides", read_overrides}, SETTINGS_KEYS};
  if (json_scan(doc, parser->text) != SCAN_OK)
    return fail(parser->failure, "%s: %s", place_of(parser, doc->problem_at), doc->problem);
  if (doc->repeated)
    return fail(parser->failure, "%s: the key \"%.*s\" is given twice",
                place_of_key(parser, doc->repeated), STR_ARG(json_raw_key(doc->repeated)));
  return read_object(parser, doc->nodes, keys);
}

bool config_file_read(ConfigFile *config, const char *path, Arena *arena, Failure *failure) {
  Buf bytes = {0};
  JsonDoc doc = {0};
  bool is_ok = io_read_file(path, &bytes, failure);
  if (is_ok) {
    ConfigParser parser = {path, buf_str(&bytes), arena, failure, config, NULL, &config->settings};
    Str byte_order_mark = STR("\xEF\xBB\xBF");
    if (str_starts_with(parser.text, byte_order_mark))
      parser.text = str_after(parser.text, byte_order_mark.size);
    parser.counted = parser.text.data;
    parser.position = (Location){.line = 1, .column = 1};
    is_ok = read_document(&parser, &doc);
  }
  json_doc_free(&doc);
  buf_free(&bytes);
  return is_ok;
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
