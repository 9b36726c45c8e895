#include "show/survey.h"

#include <inttypes.h>

#include "base/width.h"

/* Past the range that is shown, so many frames in all are enough to tell what they have alike. */
enum { BOILERPLATE_SAMPLE = 1000 };

static void count_open_requests(ShowSurvey *survey) {
  Exchanges open = pairing_unanswered(survey->pairing);
  for (size_t i = 0; i < open.count; i++)
    survey->open_requests += open.items[i].request >= survey->first;
}

/* To describe a frame costs a good part of a check, so those after the range are described only
 * while a request within it may still get its reply. */
static void pair_frame(ShowSurvey *survey, const Item *item) {
  if (item->frame > survey->last && survey->last_frame <= survey->last)
    count_open_requests(survey);
  if (item->frame > survey->last && survey->open_requests == 0)
    return;
  Description description = describe_item(result_describer(&survey->check, item->connection), item);
  if (item->frame >= survey->first && item->frame <= survey->last)
    survey->label_width = MAX_OF(survey->label_width, text_width(description.label));
  Exchanges answered = pairing_add(survey->pairing, item, description);
  if (survey->options->id)
    id_search_add(&survey->id_search, item, description, answered);
  for (size_t i = 0; i < answered.count && item->frame > survey->last; i++)
    survey->open_requests -=
        answered.items[i].request >= survey->first && answered.items[i].request <= survey->last;
}

void survey_item(void *context, const Item *item) {
  ShowSurvey *survey = context;
  survey->items++;
  survey->latest_time = MAX_OF(survey->latest_time, item->time);
  if (item->kind != ITEM_FRAME)
    return;
  if (!survey->pairing)
    survey->pairing = pairing_new(survey->check.facts.is_causal);
  pair_frame(survey, item);
  survey->last_frame = item->frame;
  const ShowReview *review = &survey->options->review;
  const Finding *added = review->on_item(review->context, &survey->check, item);
  if (added)
    survey_finding(survey, added);
  if (item->frame > survey->last && survey->common_boilerplate.frames >= BOILERPLATE_SAMPLE)
    return;
  boilerplate_learn(&survey->boilerplate[item->side], item->value);
  boilerplate_learn(&survey->common_boilerplate, item->value);
}

/* The frame that a finding is shown under or, where it has none, the item. */
static uint64_t shown_at(const Finding *finding) {
  return finding->location.frame ? finding->location.frame : finding->item;
}

static int compare_findings(const Finding *a, const Finding *b) {
  if (shown_at(a) != shown_at(b))
    return shown_at(a) < shown_at(b) ? -1 : 1;
  return (a->serial > b->serial) - (a->serial < b->serial);
}

static Str key_of(const uint64_t *number) {
  return (Str){(const char *)number, sizeof *number};
}

/* Findings come nearly in order, so each is moved back to where it belongs. */
static void add_in_order(ShowSurvey *survey, const Finding *finding) {
  FindingQueue *queue = finding->location.frame ? &survey->at_frames : &survey->elsewhere;
  VEC_PUSH(&queue->all, *finding);
  Finding *slot = &queue->all.items[queue->all.count - 1];
  for (; slot > queue->all.items + queue->passed && compare_findings(slot - 1, finding) > 0; slot--)
    *slot = slot[-1];
  *slot = *finding;

  const uint64_t *before = map_get(&survey->frames_before, key_of(&finding->item));
  if (!finding->location.frame && !before)
    return;
  uint64_t place = finding->location.frame ? survey_place(finding->location.frame, true)
                                           : survey_place(*before, false);
  VEC_PUSH(&survey->finding_places, place);
  uint64_t *at = &survey->finding_places.items[survey->finding_places.count - 1];
  for (; at > survey->finding_places.items && at[-1] > place; at--)
    *at = at[-1];
  *at = place;
}

void survey_finding(void *context, const Finding *finding) {
  ShowSurvey *survey = context;
  const ShowReview *review = &survey->options->review;
  Finding shown = *finding;
  if (shown.location.frame && shown.location.frame <= survey->drawn_frame) {
    shown.message = str_from(arena_printf(&survey->check.arena, "frame %" PRIu64 ": %.*s",
                                          shown.location.frame, STR_ARG(shown.message)));
    shown.location.frame = 0;
    shown.item = survey->items;
  }
  if (!shown.location.frame)
    *MAP_PUT(&survey->frames_before, key_of(&shown.item), uint64_t) = survey->last_frame;
  if (survey->is_live && review->will_keep(review->context, finding))
    add_in_order(survey, &shown);
}

void survey_begin(ShowSurvey *survey, const ShowOptions *options, bool is_live) {
  *survey = (ShowSurvey){.options = options,
                         .is_live = is_live,
                         .first = options->first,
                         .last = options->last ? options->last : UINT64_MAX,
                         .latest_time = NO_TIME,
                         .id_search.wanted = options->id};
}

void survey_end(ShowSurvey *survey) {
  const ShowReview *review = &survey->options->review;
  if (survey->pairing)
    survey->unanswered = pairing_unanswered(survey->pairing);
  if (survey->check.program)
    review->settle(review->context, &survey->check);
  /* Those that the review added at the end were raised at no item, and so were not announced. */
  VEC_EACH (finding, &survey->check.findings) {
    if (!survey->is_live || finding->item == UINT64_MAX)
      add_in_order(survey, finding);
  }
}

bool survey_is_near_finding(const ShowSurvey *survey, uint64_t place) {
  const uint64_t *places = survey->finding_places.items;
  uint64_t reach = 2 * survey->options->context;
  size_t first = 0;
  for (size_t end = survey->finding_places.count; first < end;) {
    size_t middle = first + (end - first) / 2;
    if (places[middle] + reach < place)
      first = middle + 1;
    else
      end = middle;
  }
  return reach && first < survey->finding_places.count && places[first] <= place + reach;
}

void survey_free(ShowSurvey *survey) {
  pairing_free(survey->pairing);
  check_result_free(&survey->check);
  for (size_t i = 0; i < COUNT_OF(survey->boilerplate); i++)
    boilerplate_free(&survey->boilerplate[i]);
  boilerplate_free(&survey->common_boilerplate);
  VEC_FREE(&survey->at_frames.all);
  VEC_FREE(&survey->elsewhere.all);
  VEC_FREE(&survey->finding_places);
  map_free(&survey->frames_before);
  id_search_free(&survey->id_search);
}

const Boilerplate *survey_boilerplate(const ShowSurvey *survey, Side side) {
  const Boilerplate *own = &survey->boilerplate[side];
  return boilerplate_is_known(own) ? own : &survey->common_boilerplate;
}

Findings survey_take(FindingQueue *queue, uint64_t reached) {
  size_t first = queue->passed;
  while (queue->passed < queue->all.count && shown_at(&queue->all.items[queue->passed]) <= reached)
    queue->passed++;
  size_t count = queue->passed - first;
  return (Findings){count ? queue->all.items + first : NULL, count};
}
