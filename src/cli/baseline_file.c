#include "cli/baseline_file.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/json_file.h"
#include "json/escape.h"

#define VERSION_KEY "magilint_baseline"

enum { FORMAT_VERSION = 1 };

/* Keys sort as the entries are written. It lasts until the next call. */
static Str key_of(BaselineFile *file, FindingKind kind) {
  file->key.size = 0;
  buf_printf(&file->key, "%s%c", kind.rule, '\0');
  if (!kind.is_anywhere)
    buf_printf(&file->key, "%s%c%s%c%s%c%s%c%d", kind.topic.label, '\0', kind.topic.request, '\0',
               kind.topic.about, '\0', kind.pointer, '\0', (int)kind.side);
  buf_printf(&file->key, "%d", (int)kind.severity);
  return buf_str(&file->key);
}

static const char *kept(BaselineFile *file, const char *text) {
  return arena_str(&file->arena, str_from(text)).data;
}

BaselineSection *baseline_file_section(BaselineFile *file, const char *name) {
  BaselineSection *section = MAP_PUT(&file->sections, str_from(name), BaselineSection);
  if (!section->name)
    section->name = kept(file, name);
  return section;
}

BaselineEntry *baseline_file_entry(BaselineFile *file, BaselineSection *section, FindingKind kind) {
  BaselineEntry *entry = MAP_PUT(&section->entries, key_of(file, kind), BaselineEntry);
  if (entry->kind.rule)
    return entry;
  entry->kind = kind;
  entry->kind.rule = kept(file, kind.rule);
  entry->kind.topic = (FrameTopic){kept(file, kind.topic.label), kept(file, kind.topic.request),
                                   kept(file, kind.topic.about)};
  entry->kind.pointer = kept(file, kind.pointer);
  return entry;
}

BaselineEntry *baseline_file_find(BaselineFile *file, const BaselineSection *section,
                                  FindingKind kind) {
  return map_get(&section->entries, key_of(file, kind));
}

void baseline_file_free(BaselineFile *file) {
  for (MapEntry *entry = file->sections.oldest; entry; entry = entry->newer)
    map_free(&((BaselineSection *)map_block(entry))->entries);
  map_free(&file->sections);
  buf_free(&file->key);
  arena_free(&file->arena);
}

/* ---- Reading ---- */

/* The context of the JsonFile. */
typedef struct {
  BaselineFile *baseline;
  BaselineSection *section;
  BaselineEntry entry;
} BaselineParser;

static BaselineEntry *entry_of(const JsonFile *file) {
  return &((BaselineParser *)file->context)->entry;
}

static bool read_rule(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &entry_of(file)->kind.rule);
}

static bool read_severity(JsonFile *file, const JsonNode *node) {
  return json_file_severity(file, node, &entry_of(file)->kind.severity);
}

static bool read_side(JsonFile *file, const JsonNode *node) {
  Side side = json_is(node, NODE_STRING) ? side_from_name(json_raw_string(node)) : SIDE_NONE;
  entry_of(file)->kind.side = side;
  return side_peer(side) || json_file_refuse(file, node, "\"client\" or \"backend\"");
}

static bool read_label(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &entry_of(file)->kind.topic.label);
}

static bool read_request(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &entry_of(file)->kind.topic.request);
}

static bool read_about(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &entry_of(file)->kind.topic.about);
}

static bool read_pointer(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &entry_of(file)->kind.pointer);
}

static bool read_anywhere(JsonFile *file, const JsonNode *node) {
  entry_of(file)->kind.is_anywhere = true;
  return node->type == NODE_TRUE || json_file_refuse(file, node, "true");
}

static bool read_count(JsonFile *file, const JsonNode *node) {
  return json_file_count(file, node, "a number of findings", &entry_of(file)->count);
}

static bool read_reason(JsonFile *file, const JsonNode *node) {
  return json_file_text(file, node, &entry_of(file)->reason);
}

static bool read_entry(JsonFile *file, const JsonNode *node) {
  static const KeyReader keys[] = {{"rule", read_rule},
                                   {"severity", read_severity},
                                   {"side", read_side},
                                   {"label", read_label},
                                   {"request", read_request},
                                   {"about", read_about},
                                   {"pointer", read_pointer},
                                   {"anywhere", read_anywhere},
                                   {"count", read_count},
                                   {"reason", read_reason},
                                   {0}};
  BaselineParser *parser = file->context;
  BaselineEntry *read = &parser->entry;
  *read = (BaselineEntry){{.severity = SEVERITY_ERROR, .topic = {"", "", ""}, .pointer = ""},
                          .count = 1,
                          .origin = json_file_place(file, node)};
  if (!json_file_object(file, node, keys))
    return false;
  if (!read->kind.rule)
    return json_file_refuse(file, node, "a \"rule\" in this entry");
  BaselineEntry *entry = baseline_file_entry(parser->baseline, parser->section, read->kind);
  if (entry->origin)
    return fail(file->failure, "%s: this repeats the entry at %s; keep one of them", read->origin,
                entry->origin);
  *entry = *read;
  return true;
}

static bool read_sections(JsonFile *file, const JsonNode *node) {
  BaselineParser *parser = file->context;
  if (node->type != NODE_OBJECT)
    return json_file_refuse(file, node, "an object that gives each file its entries");
  JSON_EACH (member, node) {
    Str name = arena_str(file->arena, json_decoded_key(member, file->arena));
    parser->section = baseline_file_section(parser->baseline, name.data);
    if (!json_file_each(file, member, read_entry))
      return false;
  }
  return true;
}

static bool read_version(JsonFile *file, const JsonNode *node) {
  int64_t version;
  return (json_int64(node, &version) && version == FORMAT_VERSION) ||
         json_file_refuse(file, node, "1, the only version that this magilint reads");
}

static bool read_document(JsonFile *file, const JsonNode *node) {
  static const KeyReader keys[] = {{VERSION_KEY, read_version}, {"files", read_sections}, {0}};
  const JsonNode *version = json_member(node, VERSION_KEY);
  if (!version)
    return json_file_refuse(file, node, "a baseline, which has the key \"" VERSION_KEY "\"");
  return read_version(file, version) && json_file_object(file, node, keys);
}

bool baseline_file_read(BaselineFile *file, const char *path, Failure *failure) {
  return json_file_read(&(JsonFile){path, &file->arena, failure, &(BaselineParser){file}},
                        read_document);
}

/* ---- Writing ---- */

typedef VEC(MapEntry *) SortedEntries;

static int compare_keys(const void *a, const void *b) {
  return str_compare(map_key(*(MapEntry *const *)a), map_key(*(MapEntry *const *)b));
}

static SortedEntries sorted(const Map *map) {
  SortedEntries list = {0};
  for (MapEntry *entry = map->oldest; entry; entry = entry->newer)
    VEC_PUSH(&list, entry);
  if (list.count)
    qsort((void *)list.items, list.count, sizeof(MapEntry *), compare_keys);
  return list;
}

/* A baseline is read in diffs, so whatever a terminal would act on becomes a \u escape. */
static void add_string(Buf *out, const char *text) {
  Buf quoted = {0};
  json_add_string(&quoted, str_from(text));
  text_add_safe(out, buf_str(&quoted));
  buf_free(&quoted);
}

static void add_member(Buf *out, const char *key, const char *text) {
  if (!text || !*text)
    return;
  buf_printf(out, ", \"%s\": ", key);
  add_string(out, text);
}

static void add_entry(Buf *out, const BaselineEntry *entry) {
  const FindingKind *kind = &entry->kind;
  buf_add(out, STR("      {\"rule\": "));
  add_string(out, kind->rule);
  add_member(out, "severity", severity_name(kind->severity));
  if (kind->is_anywhere) {
    buf_add(out, STR(", \"anywhere\": true"));
  } else {
    add_member(out, "side", side_name(kind->side));
    add_member(out, "label", kind->topic.label);
    add_member(out, "request", kind->topic.request);
    add_member(out, "about", kind->topic.about);
    add_member(out, "pointer", kind->pointer);
  }
  buf_printf(out, ", \"count\": %" PRIu64, entry->count);
  add_member(out, "reason", entry->reason);
  buf_add_char(out, '}');
}

static void add_section(Buf *out, const BaselineSection *section) {
  buf_add(out, STR("    "));
  add_string(out, section->name);
  buf_add(out, STR(": ["));
  SortedEntries entries = sorted(&section->entries);
  size_t written = 0;
  VEC_EACH (each, &entries) {
    const BaselineEntry *entry = map_block(*each);
    if (entry->count) {
      buf_add(out, written++ ? STR(",\n") : STR("\n"));
      add_entry(out, entry);
    }
  }
  buf_add(out, written ? STR("\n    ]") : STR("]"));
  VEC_FREE(&entries);
}

void baseline_file_format(const BaselineFile *file, Buf *out) {
  buf_printf(out, "{\n  \"" VERSION_KEY "\": %d,\n  \"files\": {", FORMAT_VERSION);
  SortedEntries sections = sorted(&file->sections);
  size_t written = 0;
  VEC_EACH (each, &sections) {
    const BaselineSection *section = map_block(*each);
    if (section->is_written) {
      buf_add(out, written++ ? STR(",\n") : STR("\n"));
      add_section(out, section);
    }
  }
  buf_add(out, STR("\n  }\n}\n"));
  VEC_FREE(&sections);
}
