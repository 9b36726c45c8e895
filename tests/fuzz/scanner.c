/* The scanner accepts all that jansson does, and its nodes describe the text. */
#include <jansson.h>

#include "../unit/scanning.h"
#include "fuzz.h"
#include "json/compact.h"
#include "json/scan.h"

static void walk(const JsonNode *node, Arena *arena) {
  if (node->type == NODE_STRING)
    REQUIRE(json_is_text(node, json_decoded(node, arena)));
  size_t count = 0;
  JSON_EACH (child, node) {
    REQUIRE(child->text > node->text && child->text + child->size < node->text + node->size);
    REQUIRE(child->depth < node->depth);
    if (node->type == NODE_OBJECT) {
      JsonKey key = json_key(json_decoded_key(child, arena));
      REQUIRE(json_find(node, &key) >= child);
    }
    walk(child, arena);
    count++;
  }
  REQUIRE(count == node->count);
}

static void check_value(const JsonNode *value) {
  Arena arena = {0};
  walk(value, &arena);
  arena_free(&arena);

  Buf compact = {0};
  JsonDoc again = {0};
  json_add_compact(&compact, value);
  REQUIRE(compact.size == json_compact_size(value));
  REQUIRE(json_scan(&again, buf_str(&compact)) <= SCAN_BAD_UTF8);
  REQUIRE(again.nodes->span == value->span);
  /* The readers rely on this to tell a cut from a mistake. */
  REQUIRE(json_scan(&again, (Str){value->text, value->size / 2}) <= SCAN_INCOMPLETE);
  json_doc_free(&again);
  buf_free(&compact);
}

/* Each of the first values meets the templates of those before it. */
static void check_templates(Str text) {
  enum { MOST_VALUES = 6 };
  JsonDoc doc = {0};
  for (int i = 0; i < MOST_VALUES; i++) {
    REQUIRE(scans_like_a_new_doc(&doc, text));
    scan_often(&doc, text);
    REQUIRE(scans_like_a_new_doc(&doc, text));
    if (!doc.end)
      break;
    text = str_between(doc.end, text.data + text.size);
  }
  json_doc_free(&doc);
}

static void fuzz(Str input) {
  JsonDoc doc = {0};
  ScanStatus status = json_scan_first(&doc, input);
  if (status <= SCAN_BAD_UTF8)
    check_value(doc.nodes);
  else
    REQUIRE(doc.problem_at >= input.data && doc.problem_at <= input.data + input.size);
  if (status == SCAN_OK)
    check_templates(input);

  /* jansson passes over a NUL after a number or a word. */
  json_t *oracle = json_loadb(input.data, input.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
  if (oracle && !memchr(input.data, '\0', input.size))
    REQUIRE(status == SCAN_OK || status == SCAN_OVER_LIMIT);
  json_decref(oracle);
  json_doc_free(&doc);
}
