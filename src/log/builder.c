#include "log/builder.h"

#include "json/escape.h"

static void start_part(MessageBuilder *builder, Location start, bool is_copied) {
  VEC_PUSH(&builder->parts, (SourcePart){builder->text.size, start, is_copied});
}

/* The size of the run of escapes that starts `raw`. A surrogate pair must be decoded as one. */
static size_t escapes_size(Str raw) {
  size_t size = 0;
  while (size < raw.size && raw.data[size] == '\\')
    size += raw.data[size + 1] == 'u' ? strlen("\\u0000") : 2;
  return size;
}

/* For a log that keeps each message as a JSON string. */
static void add_decoded(MessageBuilder *builder, const LogEntry *entry, const JsonNode *string) {
  Str raw = json_raw_string(string);
  Location location = entry_location(entry, raw.data);
  while (raw.size) {
    const char *backslash = memchr(raw.data, '\\', raw.size);
    Str run = backslash == raw.data ? (Str){raw.data, escapes_size(raw)}
              : backslash           ? str_between(raw.data, backslash)
                                    : raw;
    start_part(builder, location, backslash != raw.data);
    size_t size = json_unescape(run, buf_reserve(&builder->text, run.size));
    builder->text.size += size;
    location = location_after(location, run);
    raw = str_after(raw, run.size);
  }
}

static void add_field(MessageBuilder *builder, const LogEntry *entry, EntryField field,
                      bool is_quoted) {
  bool is_json = is_quoted ? json_is(field.node, NODE_STRING)
                           : field.node || json_scan(&builder->doc, field.text) == SCAN_OK;
  start_part(builder, entry_location(entry, field.text.data), is_json);
  (is_json ? buf_add : json_add_string)(&builder->text, field.text);
}

bool builder_fill(MessageBuilder *builder, Str template, const LogEntry *entry) {
  builder->text.size = builder->parts.count = 0;
  builder->has_placeholder = false;
  Location start = entry_location(entry, entry->text.data + entry->match_start);
  while (template.size) {
    TemplatePart step = template_next(&template);
    bool is_whole = builder->text.size + step.literal.size + template.size == 0;
    EntryField field = entry_field(entry, step.field);
    if (step.literal.size) {
      start_part(builder, start, false);
      buf_add(&builder->text, step.literal);
    }
    if (is_whole && json_is(field.node, NODE_STRING)) {
      add_decoded(builder, entry, field.node);
    } else if (field.text.data) {
      add_field(builder, entry, field, step.is_quoted);
    } else if (step.field.size && !is_whole) {
      /* An object, since that is what most members that a log leaves out must be. */
      buf_add(&builder->text, STR("{\"" LOG_PLACEHOLDER "\":true}"));
      builder->has_placeholder = true;
    }
  }
  return json_scan(&builder->doc, buf_str(&builder->text)) <= SCAN_BAD_UTF8;
}

void builder_free(MessageBuilder *builder) {
  buf_free(&builder->text);
  json_doc_free(&builder->doc);
  VEC_FREE(&builder->parts);
}
