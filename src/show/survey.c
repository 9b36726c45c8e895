#include "show/survey.h"

#include "base/width.h"

static void start(void *context, const Program *program) {
  Survey *survey = context;
  survey->describer = describer_new(program);
  survey->pairing = pairing_new(survey->input->facts->is_causal);
}

static void note_item(void *context, const Item *item) {
  Survey *survey = context;
  survey->items++;
  survey->latest_time = MAX_OF(survey->latest_time, item->time);
  if (item->kind != ITEM_FRAME)
    return;
  Description description = describe_frame(survey->describer, item->value, item->side);
  survey->label_width = MAX_OF(survey->label_width, text_width(description.label));
  pairing_add(survey->pairing, item, description);
  boilerplate_learn(&survey->boilerplate[item->side], item->value);
  boilerplate_learn(&survey->common_boilerplate, item->value);
}

/* What the finding points to lasts as long as the check's result. */
static void note_finding(void *context, const Finding *finding) {
  Survey *survey = context;
  FindingQueue *queue = finding->location.frame ? &survey->at_frames : &survey->elsewhere;
  PlacedFinding placed = {*finding, survey->items, queue->all.count};
  VEC_PUSH(&queue->all, placed);
}

static int compare_by_frame(const void *a, const void *b) {
  const PlacedFinding *first = a;
  const PlacedFinding *second = b;
  if (first->finding.location.frame != second->finding.location.frame)
    return first->finding.location.frame < second->finding.location.frame ? -1 : 1;
  return first->order < second->order ? -1 : 1;
}

void survey_input(Survey *survey, Input *input) {
  *survey = (Survey){input, .latest_time = NO_TIME};
  input_check(input, (Observer){survey, start, note_item, note_finding}, &survey->check);
  if (survey->pairing)
    survey->unanswered = pairing_unanswered(survey->pairing);
  if (survey->at_frames.all.count)
    qsort(survey->at_frames.all.items, survey->at_frames.all.count, sizeof(PlacedFinding),
          compare_by_frame);
}

void survey_free(Survey *survey) {
  describer_free(survey->describer);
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

Findings survey_take(FindingQueue *queue, uint64_t location) {
  size_t first = queue->passed;
  for (; queue->passed < queue->all.count; queue->passed++) {
    const PlacedFinding *next = &queue->all.items[queue->passed];
    if ((next->finding.location.frame ? next->finding.location.frame : next->item) > location)
      break;
  }
  size_t count = queue->passed - first;
  return (Findings){count ? queue->all.items + first : NULL, count};
}
