#include "show/draw.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "base/text.h"
#include "base/utf8.h"
#include "engine/diagnostic.h"
#include "secrets/secrets.h"
#include "view/output.h"
#include "view/units.h"
#include "wire/http.h"
#include "json/compact.h"

static Str name_of(const Show *show, uint32_t connection) {
  return show->survey.check.connections.items[connection].name;
}

static bool has_findings_due(const Show *show) {
  return show->due[0].count || show->due[1].count;
}

/* The filters that need no look at the content. For --frames, stderr and events count as part of
 * the frame before them. */
static bool is_in_view(const Show *show, Side side, bool is_frame) {
  const ShowOptions *options = show->options;
  return show->frames >= options->first && (!options->last || show->frames <= options->last) &&
         (!options->side || side == options->side) &&
         (!options->id || (is_frame && id_search_has(&show->survey.id_search, show->frames))) &&
         (!options->only_findings || has_findings_due(show) ||
          survey_is_near_finding(&show->survey, survey_place(show->frames, is_frame)));
}

static bool has_wanted_label(const Show *show, Str label, Exchanges answered) {
  const LabelGlobs *labels = &show->options->labels;
  for (size_t i = 0; i < answered.count; i++)
    if (marks_label_matches(labels, answered.items[i].label))
      return true;
  return labels->count == 0 || marks_label_matches(labels, label);
}

/* If PCRE2 reaches its step limit, the line is shown rather than hidden. */
static bool has_pattern(const Show *show, Str label, Str text) {
  return !show->pattern ||
         pattern_search(show->pattern, show->matcher, label, 0, NULL) != PATTERN_NO_MATCH ||
         pattern_search(show->pattern, show->matcher, text, 0, NULL) != PATTERN_NO_MATCH;
}

/* So that a pattern need not allow for the white space of a pretty-printed fixture. */
static Str compact_text(Show *show, const JsonNode *frame) {
  show->detail.size = 0;
  if (show->pattern)
    json_add_compact(&show->detail, frame);
  return buf_str(&show->detail);
}

static void end_fold(Show *show) {
  Fold *fold = &show->fold;
  if (fold->count) {
    Buf words = {0};
    buf_printf(&words, "%" PRIu64 " more, to frame %" PRIu64, fold->count, fold->last_frame);
    line_add(&show->page, &show->columns,
             &(ShownLine){0, NO_TIME, name_of(show, fold->connection), fold->side, STR("…"),
                          .detail = buf_str(&words)});
    buf_free(&words);
  }
  fold->count = fold->key.size = 0;
}

static void add_line(Show *show, const ShownLine *line) {
  end_fold(show);
  uint64_t place = survey_place(show->frames, line->frame != 0);
  if (show->options->context && show->last_drawn &&
      survey_has_frame_between(show->last_drawn, place))
    line_add_break(&show->page, &show->columns);
  show->last_drawn = place;
  line_add(&show->page, &show->columns, line);
}

static void add_findings(Show *show) {
  for (size_t i = 0; i < COUNT_OF(show->due); i++) {
    for (size_t j = 0; j < show->due[i].count; j++)
      line_add_finding(&show->page, &show->columns, &show->due[i].items[j]);
    show->shown_findings += show->due[i].count;
    show->due[i].count = 0;
  }
}

static Str stream_key(Description description) {
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_STREAM)
      return description.marks[i].text;
  return (Str){0};
}

static bool joins_fold(Show *show, const Item *item, Str key) {
  Fold *fold = &show->fold;
  if (!show->options->folds || has_findings_due(show) || key.size == 0 ||
      item->side != fold->side || item->connection != fold->connection ||
      !str_equal(key, buf_str(&fold->key)))
    return false;
  fold->count++;
  fold->last_frame = item->frame;
  show->last_drawn = survey_place(item->frame, true);
  return true;
}

static bool is_unanswered(Show *show, uint64_t frame) {
  Exchanges open = show->survey.unanswered;
  while (show->next_unanswered < open.count && open.items[show->next_unanswered].request < frame)
    show->next_unanswered++;
  return show->next_unanswered < open.count && open.items[show->next_unanswered].request == frame;
}

static Str remark_on(Show *show, uint64_t frame, Exchanges answered) {
  Buf *remark = &show->remark;
  remark->size = 0;
  if (answered.count && answered.items->reply != frame) {
    buf_printf(remark, "answered by %" PRIu64, answered.items->reply);
  } else if (answered.count) {
    buf_add(remark, STR("to "));
    decimal_add(remark, answered.items->request);
    if (answered.items->latency != NO_TIME) {
      buf_add(remark, STR(" in "));
      units_add_duration(remark, answered.items->latency);
    }
  } else if (is_unanswered(show, frame)) {
    buf_add(remark, STR("no reply"));
  }
  return buf_str(remark);
}

static void show_frame(Show *show, const Item *item) {
  Describer *describer = result_describer(show->reading, item->connection);
  const JsonNode *frame = item->value;
  Description description = describe_frame(describer, frame, item->side);
  Exchanges answered = pairing_add(show->pairing, item, description);
  if (!is_in_view(show, item->side, true) || !has_wanted_label(show, description.label, answered))
    return;
  if (!show->options->keeps_secrets &&
      (describe_shows_secrets(description, frame) ||
       stream_masks_cover(&show->survey.check.stream_masks, item->frame))) {
    frame = marks_masked_frame(&show->survey.check, item, &show->masked);
    description = describe_frame(describer, frame, item->side);
  }
  Str about =
      description.about.size || answered.count != 1 ? description.about : answered.items->about;
  if (!show->options->keeps_secrets && about.size)
    about = marks_masked_text(about, &show->about);
  if (!has_pattern(show, description.label, compact_text(show, frame)))
    return;
  show->shown_frames++;
  if (joins_fold(show, item, stream_key(description)))
    return;

  show->detail.size = 0;
  if (!show->options->is_full)
    gist_add(&show->detail, frame, description, survey_boilerplate(&show->survey, item->side),
             show->columns.whole * UTF8_MAX_BYTES);
  add_line(show, &(ShownLine){item->frame, item->time, name_of(show, item->connection), item->side,
                              description.label, about, remark_on(show, item->frame, answered),
                              buf_str(&show->detail)});
  buf_add(&show->fold.key, stream_key(description));
  show->fold.side = item->side;
  show->fold.connection = item->connection;
  add_findings(show);
  if (show->options->is_full)
    gist_add_in_full(&show->page, frame, columns_margin(&show->columns));
}

static void show_other(Show *show, Side side, Str label, Str detail) {
  if (is_in_view(show, side, false) && has_wanted_label(show, label, (Exchanges){0}) &&
      has_pattern(show, label, detail)) {
    add_line(show, &(ShownLine){0, show->time, name_of(show, show->connection), side, label,
                                .detail = detail});
    add_findings(show);
  }
}

static void show_text(Show *show, Side side, bool is_last) {
  for (Str line; text_lines_next(&show->text.items[show->connection].sides[side], is_last, &line);)
    show_other(show, side, side == SIDE_STDERR ? STR("log") : STR("noise"), line);
}

/* Shows an unfinished line of stderr. The findings that are due belong to the event after it. */
static void flush_stderr(Show *show) {
  size_t due = show->due[1].count;
  show->due[0].count = show->due[1].count = 0;
  show_text(show, SIDE_STDERR, true);
  show->due[1].count = due;
}

/* That a response was complete is worth a line only for a finding. */
static void show_http_event(Show *show, const Item *item) {
  if (item->event == EVENT_FINISH && !json_member(item->value, "by") && !has_findings_due(show))
    return;
  Buf summary = {0};
  buf_printf(&summary, "#%" PRIu32 " ", item->http.exchange);
  http_add_summary(&summary, item);
  if (!show->options->keeps_secrets)
    secrets_mask_all(summary.data, summary.size);
  show_other(show, item->side, STR("http"), buf_str(&summary));
  buf_free(&summary);
}

static void show_event(Show *show, const Item *item) {
  show->detail.size = 0;
  Str name = event_describe(item->value, &show->detail);
  /* That stderr closes is not worth a line, but any unfinished line of it is due by then. */
  bool is_stderr_end = item->side == SIDE_STDERR && item->event == EVENT_EOF;
  if (is_stderr_end || item->event == EVENT_DIED || item->event == EVENT_EXIT ||
      item->event == EVENT_KILLED)
    flush_stderr(show);
  if (!is_stderr_end || has_findings_due(show))
    show_other(show, item->side, name, buf_str(&show->detail));
}

static void add_connection(Show *show) {
  PendingText text = {0};
  for (Side side = SIDE_NONE; side <= SIDE_STDERR; side++)
    text.sides[side].masks_secrets = !show->options->keeps_secrets;
  VEC_PUSH(&show->text, text);
}

void draw_item(void *context, const Item *item) {
  Show *show = context;
  /* A file that is still growing is shown as it was surveyed. */
  show->has_seen_enough |= show->failure->message || show->items == show->survey.items ||
                           item->frame > show->survey.last ||
                           item->connection >= show->survey.check.connections.count;
  if (show->has_seen_enough)
    return;
  if (!show->pairing && item->kind == ITEM_FRAME)
    show->pairing = pairing_new(show->survey.check.facts.is_causal);
  while (show->text.count <= item->connection)
    add_connection(show);
  show->frames = MAX_OF(show->frames, item->frame);
  show->connection = item->connection;
  show->time = item->time;
  show->due[0] = survey_take(&show->survey.at_frames, show->frames);
  show->due[1] = survey_take(&show->survey.elsewhere, ++show->items);
  if (item->kind == ITEM_FRAME) {
    show_frame(show, item);
  } else if (item->kind == ITEM_EVENT && item->http.exchange) {
    show_http_event(show, item);
  } else if (item->kind == ITEM_EVENT) {
    show_event(show, item);
  } else {
    text_lines_add(&show->text.items[item->connection].sides[item->side], item->text);
    show_text(show, item->side, item->kind == ITEM_NOISE || has_findings_due(show));
    if (item->kind == ITEM_NOISE && item->text.size == 0 && item->flaw.kind)
      show_other(show, item->side, str_from(item->flaw.kind), (Str){0});
  }
  output_flush_if_full(&show->page.text, show->failure);
}

static void add_count(Page *page, Severity severity, uint64_t count) {
  if (count) {
    page_add(page, STYLE_PLAIN, STR(", "));
    page_printf(page, severity_style(severity), "%" PRIu64 " %s%s", count, severity_name(severity),
                text_plural(count));
  }
}

static void add_summary(Show *show) {
  const CheckResult *check = &show->survey.check;
  uint64_t counts[SEVERITY_ERROR + 1] = {0};
  VEC_EACH (finding, &check->findings)
    counts[finding->severity]++;
  VEC_EACH (tally, &check->tallies)
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++)
      counts[severity] += (*tally)->omitted[severity];
  uint64_t total = counts[SEVERITY_ERROR] + counts[SEVERITY_WARNING] + counts[SEVERITY_NOTE];

  Page *page = &show->page;
  page_end_line(page);
  if (show->shown_frames < check->frames)
    page_printf(page, STYLE_PLAIN, "%" PRIu64 " of ", show->shown_frames);
  page_printf(page, STYLE_PLAIN, "%" PRIu64 " frame%s", check->frames, text_plural(check->frames));
  bool has_protocol = false;
  VEC_EACH (protocol, &check->protocols) {
    const char *name = protocol_name((*protocol)->program);
    if (name)
      page_printf(page, STYLE_PLAIN, "%s%s", has_protocol ? ", " : " (", name);
    has_protocol |= name != NULL;
  }
  if (has_protocol)
    page_add(page, STYLE_PLAIN, total ? STR(")") : STR("), no findings"));
  add_count(page, SEVERITY_ERROR, counts[SEVERITY_ERROR]);
  add_count(page, SEVERITY_WARNING, counts[SEVERITY_WARNING]);
  add_count(page, SEVERITY_NOTE, counts[SEVERITY_NOTE]);
  if (show->shown_findings < total)
    page_printf(page, STYLE_PLAIN, "; %" PRIu64 " not shown", total - show->shown_findings);
  if (check->expected)
    page_printf(page, STYLE_PLAIN, "; %" PRIu64 " finding%s as expected", check->expected,
                text_plural(check->expected));
  if (check->baselined)
    page_printf(page, STYLE_PLAIN, "; %" PRIu64 " finding%s in the baseline", check->baselined,
                text_plural(check->baselined));
  page_end_line(page);
}

/* Those that are about no item, such as a finding that the config expects in vain. */
static void add_last_findings(Show *show) {
  show->due[0].count = 0;
  show->due[1] = survey_take(&show->survey.elsewhere, UINT64_MAX);
  if (show->items == show->survey.items)
    add_findings(show);
}

void draw_flush(Show *show) {
  end_fold(show);
  output_flush(&show->page.text, show->failure);
}

void draw_end(Show *show) {
  for (uint32_t i = 0; i < show->text.count && show->items == show->survey.items; i++) {
    show->connection = i;
    flush_stderr(show);
  }
  end_fold(show);
  add_last_findings(show);
  add_summary(show);
  draw_flush(show);
  if (show->options->id && !show->survey.id_search.frames.count)
    output_notice("no frame has an id \"%s\" that the pack marks; --grep searches all text",
                  show->options->id);
}

static bool compile_pattern(Show *show) {
  const char *source = show->options->pattern;
  if (!source)
    return true;
  Failure mistake = {0};
  size_t offset = 0;
  show->matcher = matcher_new();
  show->pattern = pattern_compile(str_from(source), &mistake, &offset);
  if (!show->pattern)
    fail(show->failure, "--grep '%s': %s, at offset %zu", source, mistake.message, offset);
  failure_clear(&mistake);
  return show->pattern;
}

bool draw_begin(Show *show, const ShowOptions *options, Failure *failure) {
  *show = (Show){options, .page.is_coloured = style_wanted(STDOUT_FILENO), .failure = failure};
  return compile_pattern(show);
}

void draw_free(Show *show) {
  VEC_EACH (text, &show->text)
    for (Side side = SIDE_NONE; side <= SIDE_STDERR; side++)
      buf_free(&text->sides[side].bytes);
  VEC_FREE(&show->text);
  survey_free(&show->survey);
  pairing_free(show->pairing);
  pattern_free(show->pattern);
  matcher_free(show->matcher);
  buf_free(&show->page.text);
  buf_free(&show->fold.key);
  buf_free(&show->masked);
  buf_free(&show->about);
  buf_free(&show->remark);
  buf_free(&show->detail);
}
