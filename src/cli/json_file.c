#include "cli/json_file.h"

#include "base/io.h"
#include "base/nearest.h"
#include "base/utf8.h"
#include "read/decoder.h"
#include "json/scan.h"

static const char *place_of(JsonFile *file, const char *at) {
  if (!file->counted || at < file->counted) {
    file->counted = file->text.data;
    file->position = (Location){.line = 1, .column = 1};
  }
  file->position = location_after(file->position, str_between(file->counted, at));
  file->counted = at;
  return arena_printf(file->arena, "%s:%llu:%u", file->path,
                      (unsigned long long)file->position.line, (unsigned)file->position.column);
}

const char *json_file_place(JsonFile *file, const JsonNode *value) {
  return place_of(file, value->text);
}

const char *json_file_key_place(JsonFile *file, const JsonNode *member) {
  return place_of(file, json_raw_key(member).data - 1);
}

bool json_file_refuse(JsonFile *file, const JsonNode *value, const char *wanted) {
  return fail(file->failure, "%s: expected %s", json_file_place(file, value), wanted);
}

bool json_file_text(JsonFile *file, const JsonNode *value, const char **text) {
  Str decoded = json_is(value, NODE_STRING) ? json_decoded(value, file->arena) : STR("");
  *text = arena_str(file->arena, decoded).data;
  return (decoded.size && strlen(*text) == decoded.size) ||
         json_file_refuse(file, value, "a string that is not empty");
}

bool json_file_severity(JsonFile *file, const JsonNode *value, Severity *severity) {
  return (json_is(value, NODE_STRING) &&
          severity_from_name(json_decoded(value, file->arena), severity)) ||
         json_file_refuse(file, value, "\"error\", \"warning\" or \"note\"");
}

bool json_file_count(JsonFile *file, const JsonNode *value, const char *wanted, uint64_t *count) {
  int64_t number;
  if (!json_int64(value, &number) || number < 1)
    return json_file_refuse(file, value, arena_printf(file->arena, "%s, from 1", wanted));
  *count = (uint64_t)number;
  return true;
}

bool json_file_each(JsonFile *file, const JsonNode *list, ValueReader read) {
  if (list->type != NODE_ARRAY)
    return read(file, list);
  JSON_EACH (element, list) {
    if (!read(file, element))
      return false;
  }
  return true;
}

bool json_file_is_comment(const JsonNode *member) {
  return str_is(json_raw_key(member), "$comment");
}

static bool refuse_key(JsonFile *file, const JsonNode *member, const KeyReader *keys) {
  Nearest nearest = {.wanted = json_decoded_key(member, file->arena)};
  const char *known = keys->name;
  for (const KeyReader *key = keys; key->name; key++) {
    nearest_offer(&nearest, str_from(key->name));
    if (key > keys)
      known = arena_printf(file->arena, "%s, %s", known, key->name);
  }
  nearest_offer(&nearest, STR("$comment"));
  const char *place = json_file_key_place(file, member);
  if (nearest.best.size)
    return fail(file->failure, "%s: unknown key \"%.*s\"; did you mean \"%.*s\"?", place,
                STR_ARG(nearest.wanted), STR_ARG(nearest.best));
  return fail(file->failure, "%s: unknown key \"%.*s\"; the keys here are %s", place,
              STR_ARG(nearest.wanted), known);
}

static bool read_member(JsonFile *file, const JsonNode *member, const KeyReader *keys) {
  Str name = json_decoded_key(member, file->arena);
  for (const KeyReader *key = keys; key->name; key++)
    if (str_is(name, key->name))
      return key->read(file, member);
  return json_file_is_comment(member) || refuse_key(file, member, keys);
}

bool json_file_object(JsonFile *file, const JsonNode *object, const KeyReader *keys) {
  if (object->type != NODE_OBJECT)
    return json_file_refuse(file, object, "an object");
  JSON_EACH (member, object) {
    if (!read_member(file, member, keys))
      return false;
  }
  return true;
}

static bool read_text(JsonFile *file, Buf *text) {
  Buf bytes = {0};
  Decoder decoder = {0};
  bool is_ok = io_read_file(file->path, &bytes, file->failure);
  byte_source_open_memory(&decoder.source, file->path, buf_str(&bytes));
  while (is_ok && decoder_read(&decoder, text))
    continue;
  if (decoder.state == TEXT_FAILED)
    is_ok = fail(file->failure, "%s: %s", file->path, buf_cstr(&decoder.problem));
  decoder_close(&decoder);
  buf_free(&bytes);
  file->text = (Str){buf_cstr(text), text->size};
  if (str_starts_with(file->text, STR(UTF8_BOM)))
    file->text = str_after(file->text, strlen(UTF8_BOM));
  return is_ok;
}

static bool scan(JsonFile *file, JsonDoc *doc) {
  if (json_scan(doc, file->text) != SCAN_OK) {
    const char *conflict = str_find(file->text, STR("\n<<<<<<< "));
    return fail(file->failure, "%s: %s", place_of(file, conflict ? conflict + 1 : doc->problem_at),
                conflict ? "a merge conflict is left here" : doc->problem);
  }
  return !doc->repeated ||
         fail(file->failure, "%s: the key \"%.*s\" is given twice",
              json_file_key_place(file, doc->repeated), STR_ARG(json_raw_key(doc->repeated)));
}

bool json_file_read(JsonFile *file, ValueReader read) {
  Buf text = {0};
  JsonDoc doc = {0};
  bool is_ok = read_text(file, &text) && scan(file, &doc) && read(file, doc.nodes);
  json_doc_free(&doc);
  buf_free(&text);
  return is_ok;
}
