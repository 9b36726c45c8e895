#include "reduce/reduce.h"

#include <inttypes.h>

#include "base/text.h"
#include "export/copy.h"
#include "export/records.h"
#include "reduce/drop.h"
#include "reduce/shorten.h"
#include "view/output.h"

/* A fixture of more frames than this is too long to read, and is cut ruthlessly. */
enum { READABLE_FRAMES = 30, OTHERS_NAMED = 5 };

/* Exports the input with a message to a record, however its bytes were divided. */
static bool write_messages(Input *input, bool masks_secrets, Buf *out, CheckResult *original,
                           Failure *failure) {
  Buf records = {0};
  bool is_read = export_copy(input, masks_secrets, &records, original, failure);
  Input copy = input_draft(input);
  copy.bytes = records;
  copy.options.skips_rules = true;
  Transcript transcript = {0};
  is_read = is_read && transcript_open(&transcript, &copy, failure);
  transcript_order_as_sent(&transcript);
  JsonDoc doc = {0};
  VEC_EACH (item, &transcript.items)
    export_add_item(out, item, &doc);
  json_doc_free(&doc);
  transcript_close(&transcript);
  input_close(&copy);
  return is_read;
}

/* The first of the gravest. */
static const Finding *choose_finding(const CheckResult *check, const Rule *rule) {
  const Finding *chosen = NULL;
  VEC_EACH (finding, &check->findings)
    if ((!rule || strcmp(rule->id, finding->rule->id) == 0) &&
        (!chosen || finding->severity > chosen->severity))
      chosen = finding;
  return chosen;
}

static bool fail_for_lack(const Input *input, const CheckResult *original, const Rule *rule,
                          Failure *failure) {
  const Finding *gravest = choose_finding(original, NULL);
  if (!gravest)
    return fail(failure, "%s has no finding, so there is nothing to reduce it to", input->name);
  return fail(failure, "%s has no finding of %s; its gravest is of %s", input->name, rule->id,
              gravest->rule->id);
}

/* Cuts are checked as magilint would check them, which refuses an unknown protocol. That is asked
 * only of an input that it accepts. */
static bool find_fault(Input *input, Str text, const Rule *rule, bool masks_secrets,
                       DraftVerdict *verdict, Failure *failure) {
  input->options.accepts_unknown = false;
  verdict_open(verdict, input, text);
  if (verdict->check.status != CHECK_DONE) {
    verdict_free(verdict);
    input->options.accepts_unknown = true;
    verdict_open(verdict, input, text);
  }
  verdict->fault = choose_finding(&verdict->check, rule);
  return input_was_read(&verdict->check, failure) &&
         (verdict->fault ||
          fail(failure, "%s: no fixture can have this %s, which is about how the file was saved%s",
               input->name, rule->id,
               masks_secrets ? " or about a secret; --no-redact keeps secrets" : ""));
}

static void reduce_fully(Search *search) {
  uint64_t cuts;
  do {
    drop_records(search);
    cuts = search->cuts;
    shorten_values(search);
  } while (search->cuts > cuts);
}

/* What is cut ruthlessly may no longer replay, so it has to be better in what matters more. */
static void try_ruthlessly(Search *search) {
  uint64_t others = verdict_count_others(&search->verdict);
  uint64_t frames = search->verdict.check.frames;
  if (!search->effort || (others == 0 && frames <= READABLE_FRAMES))
    return;
  Buf text = {0};
  buf_add(&text, buf_str(&search->draft->input.bytes));
  DraftVerdict verdict;
  verdict_open(&verdict, search->input, buf_str(&text));
  verdict.fault =
      verdict.check.findings.items + (search->verdict.fault - search->verdict.check.findings.items);
  Search ruthless;
  search_start(&ruthless, search->input, &text, verdict);
  ruthless.is_ruthless = true;
  search_pin(&ruthless);
  reduce_fully(&ruthless);
  uint64_t frames_left = ruthless.verdict.check.frames;
  bool is_better = verdict_count_others(&ruthless.verdict) < others ||
                   (frames > READABLE_FRAMES && frames_left <= MAX_OF(READABLE_FRAMES, frames / 2));
  search_free(is_better ? search : &ruthless);
  if (is_better)
    *search = ruthless;
}

static void remark_on_finding(const char *opening, const Finding *finding) {
  Buf place = {0};
  if (finding->location.frame)
    buf_printf(&place, " at frame %" PRIu64, finding->location.frame);
  output_notice("%s %s%s: %.*s [%s]", opening, severity_name(finding->severity), buf_cstr(&place),
                STR_ARG(finding->message), finding->rule->id);
  buf_free(&place);
}

static void remark_on_result(const Search *search, uint64_t frames_before) {
  const DraftVerdict *verdict = &search->verdict;
  const char *name = search->input->name;
  output_notice("%s: %" PRIu64 " of %" PRIu64 " frame%s left", name, verdict->check.frames,
                frames_before, text_plural(frames_before));
  remark_on_finding("kept the", verdict->fault);
  if (search->is_ruthless)
    output_notice("replies or the frames that issued ids had to go, so it may not replay");
  if (!search->effort)
    output_notice("the search reached its limit; reducing the result again may shorten it");
  uint64_t others = verdict_count_others(verdict);
  if (others)
    output_notice("%" PRIu64 " other finding%s could not be separated from it", others,
                  text_plural(others));
  size_t named = 0;
  VEC_EACH (finding, &verdict->check.findings)
    if (verdict_is_other(verdict, finding) && named++ < OTHERS_NAMED)
      remark_on_finding("also the", finding);
}

static bool save(const Search *search, const ExportOptions *options, Failure *failure) {
  Input fixture = input_draft(search->input);
  fixture.options.accepts_unknown = true;
  buf_add(&fixture.bytes, buf_str(&search->draft->input.bytes));
  bool is_saved = export_save(&fixture, options, &search->verdict.check, failure);
  input_close(&fixture);
  return is_saved;
}

bool reduce_run(Input *input, const Rule *rule, const ExportOptions *options, bool *is_alone,
                Failure *failure) {
  /* The fixture will be read with no memory of which protocol the whole trace was taken for. */
  Input trials = input_draft(input);
  CheckResult original = {0};
  DraftVerdict verdict = {0};
  Buf text = {0};
  bool is_done = export_verify_output(input, options->path, failure) &&
                 write_messages(input, !options->keeps_secrets, &text, &original, failure);
  const Finding *chosen = is_done ? choose_finding(&original, rule) : NULL;
  if (is_done && !chosen)
    fail_for_lack(input, &original, rule, failure);
  is_done = chosen && find_fault(&trials, buf_str(&text), chosen->rule, !options->keeps_secrets,
                                 &verdict, failure);
  if (is_done) {
    Search search;
    search_start(&search, &trials, &text, verdict);
    reduce_fully(&search);
    try_ruthlessly(&search);
    *is_alone = verdict_count_others(&search.verdict) == 0;
    is_done = save(&search, options, failure);
    if (is_done)
      remark_on_result(&search, original.frames);
    search_free(&search);
  } else {
    verdict_free(&verdict);
  }
  buf_free(&text);
  check_result_free(&original);
  return is_done;
}
