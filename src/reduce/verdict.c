#include "reduce/verdict.h"

typedef struct {
  DraftVerdict *verdict;
  uint64_t line; /* the furthest so far */

  /* Only for a cut. */
  const DraftVerdict *before;
  const LineNumbers *origins;
  bool allows_new_notes;
  Map others; /* how many are still allowed, by other_key */
  bool has_fault, has_failed;
  uint64_t fault_serial;
} Trial;

static uint64_t origin_of(const Trial *trial, uint64_t line) {
  return line && line <= trial->origins->count ? trial->origins->items[line - 1] : 0;
}

static Str after_digits(Str text) {
  while (text.size && char_is_digit(*text.data))
    text = str_after(text, 1);
  return text;
}

static bool is_equal_but_for_numbers(Str a, Str b) {
  while (a.size && b.size) {
    if (char_is_digit(*a.data) && char_is_digit(*b.data)) {
      a = after_digits(a);
      b = after_digits(b);
    } else if (*a.data == *b.data) {
      a = str_after(a, 1);
      b = str_after(b, 1);
    } else {
      return false;
    }
  }
  return a.size == b.size;
}

static bool has_same_evidence(const Trial *trial, const Finding *old, const Finding *now) {
  if (old->related_count != now->related_count)
    return false;
  for (size_t i = 0; i < old->related_count; i++) {
    const Related *was = &old->related[i];
    const Related *is = &now->related[i];
    if (was->location.line !=
            (is->path ? is->location.line : origin_of(trial, is->location.line)) ||
        !is_equal_but_for_numbers(was->message, is->message))
      return false;
  }
  return true;
}

static bool is_same_fault(const Trial *trial, const Finding *now) {
  const Finding *old = trial->before->fault;
  return strcmp(old->rule->id, now->rule->id) == 0 && old->severity == now->severity &&
         old->side == now->side && old->location.line == origin_of(trial, now->location.line) &&
         is_equal_but_for_numbers(old->pointer, now->pointer) &&
         is_equal_but_for_numbers(old->message, now->message) && has_same_evidence(trial, old, now);
}

static uint64_t *allowance(Trial *trial, const Finding *finding, uint64_t line) {
  uint64_t key[] = {(uintptr_t)finding->rule, finding->severity, line};
  return MAP_PUT(&trial->others, ((Str){(const char *)key, sizeof key}), uint64_t);
}

/* A note may move, as the one about a trace's end does. Where a rule had more findings than are
 * kept, there is no telling which are new. */
static bool was_there_before(Trial *trial, const Finding *finding) {
  const RuleTally *tally = result_tally(&trial->before->check, str_from(finding->rule->id));
  if (finding->severity == SEVERITY_NOTE)
    return trial->allows_new_notes || (tally && tally->found);
  uint64_t *left = allowance(trial, finding, origin_of(trial, finding->location.line));
  if (*left == 0)
    return tally && tally_omitted(tally, SEVERITY_WARNING);
  --*left;
  return true;
}

static void see_finding(void *context, const Finding *finding) {
  Trial *trial = context;
  while (trial->verdict->lines_read.count <= finding->serial)
    VEC_PUSH(&trial->verdict->lines_read, trial->line);
  if (!trial->before)
    return;
  if (!trial->has_fault && is_same_fault(trial, finding)) {
    trial->has_fault = true;
    trial->fault_serial = finding->serial;
  } else if (!was_there_before(trial, finding)) {
    trial->has_failed = true;
  }
}

static void see_item(void *context, const Item *item) {
  Trial *trial = context;
  trial->verdict->bytes_checked += item->source.size;
  trial->line = MAX_OF(trial->line, item->start.line);
  if (trial->before && !trial->has_fault &&
      origin_of(trial, trial->line) > verdict_revealing_line(trial->before))
    trial->has_failed = true;
}

static void run_trial(Trial *trial, const Input *input, Str text) {
  *trial->verdict = (DraftVerdict){0};
  CheckOptions options = input->options;
  options.observer =
      (Observer){trial, see_item, see_finding, .has_seen_enough = &trial->has_failed};
  Reader *reader =
      reader_open_memory(input->name, text, &(ReaderOptions){.http = input->options.reader.http});
  check_reader(reader, input->name, &options, &trial->verdict->check);
  reader_close(reader);
}

void verdict_open(DraftVerdict *verdict, const Input *input, Str text) {
  run_trial(&(Trial){verdict}, input, text);
}

static const Program *program_of_fault(const DraftVerdict *verdict) {
  const Protocol *protocol =
      verdict->check.connections.items[verdict->fault->location.connection].protocol;
  return protocol ? protocol->program : NULL;
}

bool verdict_follows(DraftVerdict *verdict, const Input *input, Str text,
                     const LineNumbers *origins, const DraftVerdict *before,
                     bool allows_new_notes) {
  Trial trial = {verdict, .before = before, .origins = origins,
                 .allows_new_notes = allows_new_notes};
  VEC_EACH (finding, &before->check.findings)
    if (verdict_is_other(before, finding))
      ++*allowance(&trial, finding, finding->location.line);
  run_trial(&trial, input, text);
  map_free(&trial.others);
  if (trial.has_failed || !trial.has_fault || verdict->check.status != CHECK_DONE)
    return false;
  VEC_EACH (finding, &verdict->check.findings)
    if (finding->serial == trial.fault_serial)
      verdict->fault = finding;
  return verdict->fault && program_of_fault(verdict) == program_of_fault(before);
}

void verdict_free(DraftVerdict *verdict) {
  check_result_free(&verdict->check);
  VEC_FREE(&verdict->lines_read);
}

uint64_t verdict_revealing_line(const DraftVerdict *verdict) {
  return verdict->lines_read.items[verdict->fault->serial];
}

uint64_t verdict_count_others(const DraftVerdict *verdict) {
  uint64_t count = result_omitted(&verdict->check, SEVERITY_WARNING);
  VEC_EACH (finding, &verdict->check.findings)
    count += verdict_is_other(verdict, finding);
  return count;
}
