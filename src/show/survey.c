#include "show/survey.h"

#include "base/width.h"

/* Past the range that is shown, so many frames in all are enough to tell what they have alike. */
enum { BOILERPLATE_SAMPLE = 1000 };

static void count_open_requests(Survey *survey) {
  Exchanges open = pairing_unanswered(survey->pairing);
  for (size_t i = 0; i < open.count; i++)
    survey->open_requests += open.items[i].request >= survey->first;
}

/* To describe a frame costs a good part of a check, so those after the range are described only
 * while a request within it may still get its reply. */
static void pair_frame(Survey *survey, const Item *item) {
  if (item->frame > survey->last && survey->last_frame <= survey->last)
    count_open_requests(survey);
  if (item->frame > survey->last && survey->open_requests == 0)
    return;
  Description description =
      describe_frame(result_describer(&survey->check, item->connection), item->value, item->side);
  if (item->frame >= survey->first && item->frame <= survey->last)
    survey->label_width = MAX_OF(survey->label_width, text_width(description.label));
  Exchanges answered = pairing_add(survey->pairing, item, description);
  for (size_t i = 0; i < answered.count && item->frame > survey->last; i++)
    survey->open_requests -=
        answered.items[i].request >= survey->first && answered.items[i].request <= survey->last;
}

static void note_item(void *context, const Item *item) {
  Survey *survey = context;
  survey->items++;
  survey->latest_time = MAX_OF(survey->latest_time, item->time);
  if (item->kind != ITEM_FRAME)
    return;
  if (!survey->pairing)
    survey->pairing = pairing_new(survey->check.facts.is_causal);
  pair_frame(survey, item);
  survey->last_frame = item->frame;
  if (item->frame > survey->last && survey->common_boilerplate.frames >= BOILERPLATE_SAMPLE)
    return;
  boilerplate_learn(&survey->boilerplate[item->side], item->value);
  boilerplate_learn(&survey->common_boilerplate, item->value);
}

/* The frame that a finding is shown under or, where it has none, the item. */
static uint64_t shown_at(const Finding *finding) {
  return finding->location.frame ? finding->location.frame : finding->item;
}

static int compare_findings(const void *left, const void *right) {
  const Finding *a = left;
  const Finding *b = right;
  if (shown_at(a) != shown_at(b))
    return shown_at(a) < shown_at(b) ? -1 : 1;
  return (a->serial > b->serial) - (a->serial < b->serial);
}

static void sort_findings(FindingQueue *queue) {
  if (queue->all.count)
    qsort(queue->all.items, queue->all.count, sizeof(Finding), compare_findings);
}

void survey_input(Survey *survey, Input *input, const ShowOptions *options) {
  *survey =
      (Survey){options->first, options->last ? options->last : UINT64_MAX, .latest_time = NO_TIME};
  input_check(input, (Observer){survey, note_item}, &survey->check);
  if (survey->pairing)
    survey->unanswered = pairing_unanswered(survey->pairing);
  if (survey->check.program && options->settle)
    options->settle(options->settle_context, &survey->check);
  VEC_EACH (finding, &survey->check.findings) {
    FindingQueue *queue = finding->location.frame ? &survey->at_frames : &survey->elsewhere;
    VEC_PUSH(&queue->all, *finding);
  }
  sort_findings(&survey->at_frames);
  sort_findings(&survey->elsewhere);
}

void survey_free(Survey *survey) {
  pairing_free(survey->pairing);
  check_result_free(&survey->check);
  for (size_t i = 0; i < COUNT_OF(survey->boilerplate); i++)
    boilerplate_free(&survey->boilerplate[i]);
  boilerplate_free(&survey->common_boilerplate);
  VEC_FREE(&survey->at_frames.all);
  VEC_FREE(&survey->elsewhere.all);
}

const Boilerplate *survey_boilerplate(const Survey *survey, Side side) {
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
