#include "json/compact.h"

size_t json_compact_size(const JsonNode *node) {
  if (!(node->flags & NODE_SPACED))
    return node->size;
  size_t size = node->count ? node->count + 1U : 2; /* the brackets and commas */
  JSON_EACH (child, node) {
    size += json_compact_size(child);
    if (node->type == NODE_OBJECT)
      size += child->key_size + strlen("\"\":");
  }
  return size;
}

void json_add_compact(Buf *out, const JsonNode *node) {
  if (!(node->flags & NODE_SPACED)) {
    buf_add(out, json_text(node));
    return;
  }
  buf_add_char(out, node->text[0]);
  JSON_EACH (child, node) {
    if (child != node + 1)
      buf_add_char(out, ',');
    if (node->type == NODE_OBJECT) {
      buf_add_char(out, '"');
      buf_add(out, json_raw_key(child));
      buf_add(out, STR("\":"));
    }
    json_add_compact(out, child);
  }
  buf_add_char(out, node->text[node->size - 1]);
}
