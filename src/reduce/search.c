#include "reduce/search.h"

#include "base/limits.h"
#include "reduce/links.h"

/* What a trial costs whatever it checks, and what writing a byte costs beside checking one. */
enum { TRIAL_BYTES = 4096, WRITES_PER_CHECK = 16 };

static void pin(const Search *search, Line *line) {
  if (!line)
    return;
  if (search->is_ruthless)
    line->is_pinned = true;
  else
    links_pin(line);
  echoes_pin_differences(line);
}

/* The request that opens the fault's connection, if no other is like it. The rules accept a
 * recording that starts later, but a live backend does not. */
static Line *find_handshake(const Search *search) {
  Line *first = NULL;
  VEC_EACH (line, &search->draft->lines) {
    if (!line->frame || line->frame->connection != search->verdict.fault->location.connection)
      continue;
    if (first && first->kind == line->kind)
      return NULL;
    first = first ? first : line;
  }
  return first && first->needs ? first : NULL;
}

/* The latest earlier frame that it needs, such as the reply that issued its run's id. */
static const Line *nearest_need(const Line *line) {
  const Line *nearest = NULL;
  for (const LineList *need = line->needs; need; need = need->next)
    if (need->line->frame && need->line < line && (!nearest || need->line > nearest))
      nearest = need->line;
  return nearest;
}

/* Of a cancel that is sent twice, the first has the effect, and a replay sends that at the right
 * moment only if it has the backend's frame before it to wait for. `last` is in the `needed_by` of
 * the frame that issued the id. */
static void pin_first_attempt(const LineList *last) {
  const LineList *first = last;
  for (const LineList *user = last->next; user; user = user->next) {
    const Line *line = user->line;
    if (line->frame && line->frame->side == SIDE_CLIENT && !line->is_movable)
      break;
    if (line->kind == last->line->kind && nearest_need(line) == nearest_need(last->line))
      first = user;
  }
  links_pin(first->line);
  const LineList *cue = first->next;
  if (cue && cue->line->frame && cue->line->frame->side == SIDE_BACKEND)
    links_pin(cue->line);
}

/* The rules need no cause for a backend's fault, but a replay does: an event comes late only if the
 * run is cancelled. So the client's open request stays, and the last frame of each label that it
 * had sent about the same thing since that request. */
static void pin_causes(const Line *at_fault) {
  const Line *issuer = nearest_need(at_fault);
  Map labels = {0};
  if (at_fault->trigger)
    links_pin(at_fault->trigger);
  for (const LineList *user = issuer ? issuer->needed_by : NULL; user; user = user->next) {
    Line *line = user->line;
    if (line > at_fault || !line->frame || line->frame->side != SIDE_CLIENT)
      continue;
    if ((*MAP_PUT(&labels, ((Str){(const char *)&line->kind, sizeof line->kind}), size_t))++ == 0) {
      links_pin(line);
      if (line->is_movable && nearest_need(line) == issuer)
        pin_first_attempt(user);
    }
    if (line == at_fault->trigger)
      break;
  }
  map_free(&labels);
}

void search_pin(Search *search) {
  const Draft *draft = search->draft;
  const Finding *fault = search->verdict.fault;
  VEC_EACH (line, &draft->lines)
    line->is_pinned = false;
  /* Exchanges are read only after a header, and then the trace needs its end too. */
  VEC_EACH (item, &draft->transcript.items)
    if (draft->transcript.check.facts.is_http && !item->http.exchange)
      pin(search, draft_line(draft, item->start.line));
  Line *at_fault = draft_line(draft, fault->location.line);
  pin(search, at_fault);
  for (size_t i = 0; i < fault->related_count; i++)
    if (!fault->related[i].path)
      pin(search, draft_line(draft, fault->related[i].location.line));
  if (verdict_revealing_line(&search->verdict) < draft->lines.count)
    pin(search, draft_line(draft, verdict_revealing_line(&search->verdict)));
  if (search->is_ruthless)
    return;
  pin(search, find_handshake(search));
  if (at_fault && at_fault->frame && at_fault->frame->side == SIDE_BACKEND)
    pin_causes(at_fault);
}

void search_start(Search *search, const Input *input, Buf *text, DraftVerdict verdict) {
  *search = (Search){.input = input, .verdict = verdict};
  search->effort = LIMIT_REDUCE_BYTES + LIMIT_REDUCE_PASSES * text->size;
  search->draft = draft_new(input, text);
  search_pin(search);
}

void search_free(Search *search) {
  draft_free(search->draft);
  verdict_free(&search->verdict);
  buf_free(&search->text);
  VEC_FREE(&search->origins);
}

void search_drop(Search *search, Line *line) {
  if (search->is_ruthless)
    line->is_dropped = !line->is_pinned;
  else
    links_drop(line);
}

static void spend(Search *search, uint64_t bytes) {
  search->effort -= MIN_OF(bytes, search->effort);
}

static bool try_cut(Search *search, DraftVerdict *verdict) {
  Str old = buf_str(&search->draft->input.bytes);
  *verdict = (DraftVerdict){0};
  spend(search, old.size / WRITES_PER_CHECK);
  if (!draft_write_cut(search->draft, &search->text, &search->origins) ||
      search->text.size >= old.size || !search->effort)
    return false;
  bool follows = verdict_follows(verdict, search->input, buf_str(&search->text), &search->origins,
                                 &search->verdict, search->is_ruthless);
  spend(search, TRIAL_BYTES + verdict->bytes_checked);
  return follows;
}

bool search_could_cut(Search *search) {
  DraftVerdict verdict;
  bool follows = try_cut(search, &verdict);
  verdict_free(&verdict);
  return follows;
}

bool search_cut(Search *search) {
  DraftVerdict verdict;
  if (!try_cut(search, &verdict)) {
    verdict_free(&verdict);
    return false;
  }
  spend(search, search->text.size);
  verdict_free(&search->verdict);
  draft_free(search->draft);
  search->verdict = verdict;
  search->draft = draft_new(search->input, &search->text);
  search->cuts++;
  search_pin(search);
  return true;
}
