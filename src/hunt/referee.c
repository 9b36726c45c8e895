#include "hunt/referee.h"

#include "base/clock.h"
#include "export/records.h"
#include "write/encode.h"

static void feed_items(Referee *referee) {
  for (Item item; assembler_next(&referee->assembler, &item) == STREAM_GIVES;)
    checker_feed(referee->checker, &item);
}

static void feed_new_lines(Referee *referee) {
  while (referee->bytes_fed < referee->trace.size) {
    Str rest = str_after(buf_str(&referee->trace), referee->bytes_fed);
    Str line = str_between(rest.data, str_find(rest, STR("\n")));
    referee->bytes_fed += line.size + 1;
    referee->facts.last = (Location){++referee->lines_fed, 1};
    if (json_scan(&referee->doc, line) > SCAN_BAD_UTF8)
      continue;
    Record record = {.node = referee->doc.nodes,
                     .source = line,
                     .start = referee->facts.last,
                     .repeated = referee->doc.repeated};
    record_parse(&record, &referee->scratch);
    assembler_add(&referee->assembler, &record);
    feed_items(referee);
  }
}

static void begin_check(Referee *referee) {
  referee->facts = (InputFacts){.form = FORM_TRACE, .is_causal = true};
  referee->assembler = (Assembler){0};
  referee->bytes_fed = referee->lines_fed = 0;
  referee->checker = checker_begin(referee->fixture->input->name, &referee->facts,
                                   &referee->options, &referee->result);
  feed_new_lines(referee);
}

static void drop_check(Referee *referee) {
  if (referee->checker)
    checker_abandon(referee->checker, CHECK_DONE, (Failure){0});
  check_result_free(&referee->result);
  assembler_free(&referee->assembler);
}

void referee_start(Referee *referee, const Transcript *fixture, const char *program) {
  *referee = (Referee){fixture, .options = fixture->input->options, .started = clock_now()};
  referee->options.is_live = true;
  referee->options.only_side = SIDE_NONE;
  encode_header(&referee->trace, &(WriterOptions){program}, clock_deadline(CLOCK_REALTIME, 0));
  begin_check(referee);
}

void referee_free(Referee *referee) {
  drop_check(referee);
  buf_free(&referee->trace);
  buf_free(&referee->scratch);
  json_doc_free(&referee->doc);
}

void referee_add(Referee *referee, Item item) {
  Item plain = {item.kind,           item.side,
                item.framing,        .time = clock_now() - referee->started,
                .value = item.value, .text = item.text};
  export_add_item(&referee->trace, &plain, &referee->doc);
  feed_new_lines(referee);
}

void referee_add_event(Referee *referee, TapEvent event) {
  encode_event(&referee->trace, clock_now() - referee->started, event);
  feed_new_lines(referee);
  if (!tap_event_is_ending(event))
    return;
  referee->facts.ending = ENDING_WHOLE;
  assembler_end(&referee->assembler, ENDING_WHOLE);
  feed_items(referee);
  checker_end(referee->checker);
  referee->checker = NULL;
}

static bool is_against(const Finding *finding, Side side) {
  return finding->side == side && finding->severity > SEVERITY_NOTE;
}

/* What the recorded client did wrong too is part of the scenario. */
static bool is_our_mistake(const Referee *referee, const Finding *finding) {
  if (!is_against(finding, SIDE_CLIENT))
    return false;
  VEC_EACH (recorded, &referee->fixture->check.findings)
    if (recorded->rule == finding->rule && recorded->side == SIDE_CLIENT)
      return false;
  return true;
}

/* A check cannot take a step back, so a frame is withdrawn by checking all the others again. */
const Rule *referee_offer(Referee *referee, Item frame, bool is_strict) {
  size_t size = referee->trace.size;
  size_t known = referee->result.findings.count;
  referee_add(referee, frame);
  for (size_t i = known; i < referee->result.findings.count; i++) {
    const Finding *finding = &referee->result.findings.items[i];
    if (is_strict ? finding->side != SIDE_CLIENT : !is_our_mistake(referee, finding))
      continue;
    const Rule *rule = finding->rule;
    drop_check(referee);
    referee->trace.size = size;
    begin_check(referee);
    return rule;
  }
  return NULL;
}

bool referee_sees_debt(const Referee *referee, uint64_t frame) {
  Referee trial = {referee->fixture, .options = referee->options, .started = referee->started};
  buf_add(&trial.trace, buf_str(&referee->trace));
  begin_check(&trial);
  size_t known = trial.result.findings.count;
  referee_add_event(&trial, (TapEvent){TAP_EOF, SIDE_CLIENT});
  referee_add_event(&trial, (TapEvent){TAP_CLOSE});
  bool has_debt = false;
  VEC_EACH (finding, &trial.result.findings)
    has_debt |= finding->serial >= known && is_against(finding, SIDE_BACKEND) &&
                (frame == 0 || finding->location.frame == frame);
  referee_free(&trial);
  return has_debt;
}

const Finding *referee_first_finding(const Referee *referee, const Finding **ours) {
  const Finding *theirs = NULL;
  *ours = NULL;
  VEC_EACH (finding, &referee->result.findings) {
    if (is_against(finding, SIDE_BACKEND) && (!theirs || finding->serial < theirs->serial))
      theirs = finding;
    else if (is_our_mistake(referee, finding) && (!*ours || finding->serial < (*ours)->serial))
      *ours = finding;
  }
  if (*ours && theirs && theirs->serial < (*ours)->serial)
    *ours = NULL;
  return theirs;
}
