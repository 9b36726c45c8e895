#include "reduce/links.h"

#include "engine/pairing.h"
#include "view/marks.h"

typedef struct {
  Line *line;
  bool is_request, is_reply;
} Issuer;

struct Linker {
  Pairing *pairing;
  VEC(Line *) frames; /* by number, less 1 */
  Map issuers;        /* by connection and marks_id_key */
  Map open_requests;  /* the latest Line, by connection and sender; NULL once it is answered */
  Map http_requests;  /* the Line of each `request` event, by exchange */
  Arena *arena;
  Arena scratch;
};

Linker *linker_new(bool is_causal, Arena *arena) {
  Linker *linker = MEM_NEW(Linker);
  *linker = (Linker){.pairing = pairing_new(is_causal), .arena = arena};
  return linker;
}

void linker_free(Linker *linker) {
  pairing_free(linker->pairing);
  VEC_FREE(&linker->frames);
  map_free(&linker->issuers);
  map_free(&linker->open_requests);
  map_free(&linker->http_requests);
  arena_free(&linker->scratch);
  free(linker);
}

static void add_need(Linker *linker, Line *line, Line *needed) {
  line_list_add(&line->needs, needed, linker->arena);
  line_list_add(&needed->needed_by, line, linker->arena);
}

static Line **open_request(Linker *linker, const Line *line, Side asker) {
  Str key = marks_connection_key(line->frame, (Str){(const char *)&asker, sizeof asker},
                                 &linker->scratch);
  return MAP_PUT(&linker->open_requests, key, Line *);
}

static void link_exchanges(Linker *linker, Line *line, Description description) {
  Item numbered = *line->frame;
  VEC_PUSH(&linker->frames, line);
  numbered.frame = linker->frames.count;
  if (marks_include(description, MARK_REQUEST))
    *open_request(linker, line, numbered.side) = line;
  if (!marks_include(description, MARK_REPLY))
    line->trigger = *open_request(linker, line, side_peer(numbered.side));
  Exchanges exchanges = pairing_add(linker->pairing, &numbered, description);
  for (size_t i = 0; i < exchanges.count; i++) {
    Line *request = linker->frames.items[exchanges.items[i].request - 1];
    Line *reply = linker->frames.items[exchanges.items[i].reply - 1];
    add_need(linker, request, reply);
    add_need(linker, reply, request);
    Line **open = open_request(linker, line, exchanges.items[i].asker);
    *open = *open == request ? NULL : *open;
  }
}

/* An id that first came in a notification of the same side may as well first come in a later one.
 * A request that repeats one of its sender's own ids, as a token that is used again, issues it
 * anew. */
static void link_id(Linker *linker, Line *line, const Mark *id, bool is_request, bool is_reply) {
  Str key = marks_connection_key(line->frame, marks_id_key(id, &linker->scratch), &linker->scratch);
  Issuer *issuer = MAP_PUT(&linker->issuers, key, Issuer);
  bool is_own = issuer->line && issuer->line->frame->side == line->frame->side;
  if (!issuer->line || (is_own && is_request && issuer->is_request)) {
    *issuer = (Issuer){line, is_request, is_reply};
  } else if (issuer->line != line) {
    line_list_add(&issuer->line->followers, line, linker->arena);
    if (!is_own || issuer->is_request || issuer->is_reply)
      add_need(linker, line, issuer->line);
  }
}

void linker_add(Linker *linker, Line *line, Description description) {
  arena_reset(&linker->scratch);
  bool is_request = marks_include(description, MARK_REQUEST);
  bool is_reply = marks_include(description, MARK_REPLY);
  line->is_movable = marks_include(description, MARK_MOVABLE);
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_ID)
      link_id(linker, line, &description.marks[i], is_request, is_reply);
  link_exchanges(linker, line, description);
}

void linker_add_http(Linker *linker, Line *line, const Item *item) {
  Str key = {(const char *)&item->http.exchange, sizeof item->http.exchange};
  Line **request = MAP_PUT(&linker->http_requests, key, Line *);
  if (!*request) {
    *request = line;
    return;
  }
  add_need(linker, line, *request);
  if (item->kind != ITEM_FRAME || item->side == SIDE_CLIENT)
    add_need(linker, *request, line);
}

/* Chains can be as long as the trace, so this does not recurse. */
static void spread(Line *start, bool is_pinning) {
  VEC(Line *) due = {0};
  VEC_PUSH(&due, start);
  while (due.count) {
    Line *line = due.items[--due.count];
    if (line->is_pinned || line->is_dropped)
      continue;
    *(is_pinning ? &line->is_pinned : &line->is_dropped) = true;
    for (LineList *next = is_pinning ? line->needs : line->needed_by; next; next = next->next)
      VEC_PUSH(&due, next->line);
  }
  VEC_FREE(&due);
}

void links_pin(Line *line) {
  spread(line, true);
}

void links_drop(Line *line) {
  spread(line, false);
}
