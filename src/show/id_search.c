#include "show/id_search.h"

#include "view/marks.h"

static Str key_of(const uint64_t *frame) {
  return (Str){(const char *)frame, sizeof *frame};
}

static bool is_scalar(const JsonNode *node) {
  return json_is(node, NODE_STRING) || json_is(node, NODE_NUMBER);
}

static bool is_wanted(IdSearch *search, const JsonNode *id) {
  Str text = id->type == NODE_STRING ? json_decoded(id, &search->scratch) : json_text(id);
  Str wanted = str_from(search->wanted);
  return str_equal(text, wanted) || str_equal(json_text(id), wanted) ||
         (str_starts_with(wanted, STR("…")) && str_ends_with(text, str_after(wanted, strlen("…"))));
}

static bool is_from_open_request(IdSearch *search, const Item *frame, const Mark *id) {
  search->key.size = 0;
  buf_add(&search->key, (Str){(const char *)&frame->connection, sizeof frame->connection});
  buf_add(&search->key, marks_id_key(id, &search->scratch));
  uint64_t *first = MAP_PUT(&search->first_frames, buf_str(&search->key), uint64_t);
  if (!*first)
    *first = frame->frame;
  return map_find(&search->open_requests, key_of(first));
}

static void close_exchange(IdSearch *search, const Exchange *exchange) {
  if (id_search_has(search, exchange->request) || id_search_has(search, exchange->reply)) {
    map_obtain(&search->frames, key_of(&exchange->request), 0);
    map_obtain(&search->frames, key_of(&exchange->reply), 0);
  }
  MapEntry *open = map_find(&search->open_requests, key_of(&exchange->request));
  if (open)
    map_remove(&search->open_requests, open);
}

void id_search_add(IdSearch *search, const Item *frame, Description description,
                   Exchanges answered) {
  arena_reset(&search->scratch);
  bool belongs = false;
  for (const Mark *mark = description.marks; description.count--; mark++) {
    bool holds_id = mark->kind == MARK_ID || mark->kind == MARK_REQUEST || mark->kind == MARK_REPLY;
    if (!holds_id || !is_scalar(mark->node))
      continue;
    bool is_match = is_wanted(search, mark->node);
    belongs |= is_match;
    if (mark->kind == MARK_ID)
      belongs |= is_from_open_request(search, frame, mark);
    else if (mark->kind == MARK_REQUEST && is_match)
      map_obtain(&search->open_requests, key_of(&frame->frame), 0);
  }
  if (belongs)
    map_obtain(&search->frames, key_of(&frame->frame), 0);
  for (size_t i = 0; i < answered.count; i++)
    close_exchange(search, &answered.items[i]);
}

bool id_search_has(const IdSearch *search, uint64_t frame) {
  return map_find(&search->frames, key_of(&frame));
}

void id_search_free(IdSearch *search) {
  map_free(&search->frames);
  map_free(&search->open_requests);
  map_free(&search->first_frames);
  buf_free(&search->key);
  arena_free(&search->scratch);
}
