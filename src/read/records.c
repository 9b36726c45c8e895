#include "read/records.h"

#include "base/limits.h"
#include "read/container.h"
#include "read/foreign.h"
#include "read/har.h"
#include "read/http_router.h"
#include "read/log_reader.h"
#include "wire/http.h"
#include "json/compact.h"

/* What the values of the input are. The first one decides. */
typedef enum {
  CONTENT_UNKNOWN,
  CONTENT_RECORDS,
  CONTENT_FOREIGN,
  CONTENT_LOG,
  CONTENT_HAR,
  CONTENT_BARE
} Content;

struct Records {
  Container container;
  Content content;
  InputFacts facts;
  Buf scratch;
  Foreign foreign;
  size_t foreign_taken;
  LogReader *log;
  Har *har; /* NULL once its entries have been read */
  HttpRouter router;
  bool is_at_end; /* the router has been told so */
  bool has_started;
  bool has_header;
  bool is_end_unknown; /* an `end` event says that the trace stops here, and is not cut */
  bool has_origin;     /* exported from bare frames, whose side may not be known */
};

static Records *records_new(ByteSource source) {
  Records *records = MEM_NEW(Records);
  window_init(&records->container.window, source);
  static const HttpTerms no_terms;
  records->router.sessions.terms = source.options.http ? source.options.http : &no_terms;
  records->facts =
      (InputFacts){.form = FORM_LINES, .is_causal = true, .last = {.line = 1, .column = 1}};
  return records;
}

Records *records_open(const char *path, const ReaderOptions *options, Failure *failure) {
  ByteSource source;
  return byte_source_open(&source, path, options, failure) ? records_new(source) : NULL;
}

Records *records_open_memory(const char *name, Str bytes, const ReaderOptions *options) {
  ByteSource source;
  byte_source_open_memory(&source, name, bytes);
  source.options.layouts = options ? options->layouts : NULL;
  source.options.http = options ? options->http : NULL;
  return records_new(source);
}

static ReadStatus refuse(Records *records, const Record *record, const JsonNode *value,
                         const char *cause, Failure *failure) {
  Location position = location_after(record->start, str_between(record->source.data, value->text));
  return container_refuse(&records->container, position, failure, "%s", cause);
}

static const LogLayouts *own_layouts(const Records *records) {
  return records->container.window.decoder.source.options.layouts;
}

/* Returns whether there is a `layout`. */
static bool start_log(Records *records, const LogLayout *layout, const ContainerValue *first) {
  if (!layout)
    return false;
  records->log = log_reader_new(layout, &records->container, first);
  records->content = CONTENT_LOG;
  records->facts.form = FORM_RECORDS;
  return records->facts.is_log = true;
}

static void start_har(Records *records, const ContainerValue *archive) {
  records->har = har_new(&records->container, archive);
  records->content = CONTENT_HAR;
  records->router.drops_unrelated = true;
  records->facts.form = FORM_RECORDS;
  records->facts.is_causal = false;
  records->facts.is_http = records->facts.is_log = true;
}

static void decide_content(Records *records, const ContainerValue *entry) {
  const JsonNode *first = entry->node;
  if (start_log(records, layouts_detect_value(own_layouts(records), first), entry))
    return;
  if (har_is_archive(first)) {
    start_har(records, entry);
    return;
  }
  FileShape shape = records->container.shape;
  /* In a fixture, a first record that is wrong should be refused rather than taken as bare. */
  bool is_meant =
      shape == FILE_FIXTURE && !record_unwrap(first) &&
      (json_is(json_member(first, "frame"), NODE_OBJECT) || json_member(first, "direction"));
  records->foreign.recorder = foreign_recorder(first);
  if (records->foreign.recorder == RECORDER_MCPSNOOP)
    records->container.line_opening = STR(SNOOP_LINE_OPENING);
  records->content = records->foreign.recorder             ? CONTENT_FOREIGN
                     : is_meant || record_is_likely(first) ? CONTENT_RECORDS
                                                           : CONTENT_BARE;
  if (records->content != CONTENT_BARE)
    records->facts.form = shape == FILE_FIXTURE ? FORM_FIXTURE : FORM_RECORDS;
  else
    records->facts.form = shape == FILE_SEQUENCE ? FORM_LINES
                          : shape == FILE_SINGLE ? FORM_DOCUMENT
                                                 : FORM_ARRAY;
}

static void note_origin(Records *records, const JsonNode *name) {
  for (Form form = FORM_TRACE; form <= FORM_DOCUMENT; form++)
    if (json_is_text(name, str_from(form_name(form))))
      records->facts.form = form;
  records->has_origin = true;
}

static void note_event(Records *records, const Record *record) {
  if (event_is_ending(record->event) && (record->conn.size == 0 || record->is_child)) {
    records->facts.ending = ENDING_WHOLE;
    records->container.window.decoder.source.is_finishing = true;
  } else if (record->event == EVENT_NO_MORE && records->facts.is_http && record->conn.size == 0) {
    records->is_end_unknown = true;
  } else if (record->event == EVENT_UNORDERED) {
    records->facts.is_causal = false;
  } else if (record->event == EVENT_ORIGIN) {
    note_origin(records, json_member(record->node, "form"));
  }
}

static ReadStatus note_header(Records *records, const Record *record, Failure *failure) {
  if (records->container.count > 1)
    return refuse(records, record, record->node,
                  "another trace starts here: keep each in a file of its own", failure);
  records->has_header = true;
  records->facts.form = FORM_TRACE;
  records->facts.is_http = json_double(json_member(record->node, "magitap")) == HTTP_TRACE_FORMAT;
  records->facts.is_redacted = json_is(json_member(record->node, "redacted"), NODE_TRUE);
  return READ_OK;
}

static ReadStatus check_limits(Records *records, const Record *record, Failure *failure) {
  const JsonNode *frame = record->frame;
  if (frame->depth > LIMIT_NESTING)
    return refuse(records, record, frame, OVER_NESTING_LIMIT, failure);
  if (frame->size > LIMIT_FRAME_BYTES)
    return refuse(records, record, frame, OVER_FRAME_LIMIT, failure);
  return READ_OK;
}

static ReadStatus check_frame(Records *records, Record *record, Failure *failure) {
  const JsonNode *frame = record->frame;
  record->is_pretty = records->container.doc.newlines && memchr(frame->text, '\n', frame->size);
  return check_limits(records, record, failure);
}

static ReadStatus accept_record(Records *records, Record *record, Failure *failure) {
  if (record->kind == RECORD_FRAME)
    return check_frame(records, record, failure);
  if (record->kind == RECORD_EVENT)
    note_event(records, record);
  return record->kind == RECORD_HEADER ? note_header(records, record, failure) : READ_OK;
}

/* Whether `value` is a whole log or trace in an array. Among other values, it would be taken for a
 * batch of messages. */
static bool is_whole_input(const Records *records, const JsonNode *value) {
  const JsonNode *first = json_is(value, NODE_ARRAY) ? json_element(value, 0) : NULL;
  return first && (record_is_certain(first) || layouts_detect_value(own_layouts(records), first));
}

static ReadStatus read_bare(Records *records, Record *record, Failure *failure) {
  const JsonNode *value = record->node;
  if (is_whole_input(records, value))
    return refuse(records, record, value,
                  "this array is a whole log, beside other JSON: keep each in a file of its own",
                  failure);
  if (record_is_certain(value))
    return refuse(records, record, value,
                  "a record follows frames that have no direction: is the first record damaged?",
                  failure);
  const JsonNode *wrapped = record_unwrap(value);
  record->kind = RECORD_FRAME;
  record->frame = wrapped ? wrapped : value;
  record->node = wrapped ? value : NULL;
  return check_frame(records, record, failure);
}

static ReadStatus read_ours(Records *records, Record *record, Failure *failure) {
  const JsonNode *wrong = record_parse(record, &records->scratch);
  if (wrong)
    return refuse(records, record, wrong, buf_cstr(&records->scratch), failure);
  if (record->kind == RECORD_FRAME && !record->side && !records->has_origin)
    return refuse(records, record, record->node, "the record has no direction", failure);
  return accept_record(records, record, failure);
}

static ReadStatus end(Records *records) {
  InputFacts *facts = &records->facts;
  if (records->container.is_cut ||
      (records->has_header && facts->ending != ENDING_WHOLE && !records->is_end_unknown))
    facts->ending = ENDING_CUT;
  facts->is_replaced = records->container.window.decoder.source.is_replaced;
  return READ_END;
}

/* Gives the next value as a record that has only its node and its place. */
static ReadStatus next_value(Records *records, Record *record, Failure *failure) {
  ContainerValue element;
  ReadStatus status = container_next(&records->container, &element, failure);
  if (status == READ_NOT_JSON)
    records->facts.is_log = log_explain_not_json(&records->container, failure);
  if (status != READ_OK)
    return status == READ_END ? end(records) : status;
  *record = (Record){
      .time = NO_TIME, .node = element.node, .source = element.source, .start = element.start};
  if (!element.node) {
    record->kind = RECORD_TITLE;
    record->bytes = element.source;
    return READ_OK;
  }
  record->repeated = records->container.doc.repeated;
  record->bad_utf8 = records->container.doc.problem_at;
  records->facts.last = element.start;
  if (records->content == CONTENT_UNKNOWN)
    decide_content(records, &element);
  return READ_OK;
}

static ReadStatus read_log(Records *records, Record *record, Failure *failure) {
  ReadStatus status = log_reader_next(records->log, record, failure);
  if (status != READ_OK)
    return status == READ_END ? end(records) : status;
  records->facts.last = record->start;
  return record->kind == RECORD_FRAME ? check_limits(records, record, failure)
                                      : accept_record(records, record, failure);
}

/* Only the text around the archive may follow it. */
static ReadStatus read_har(Records *records, Record *record, Failure *failure) {
  ReadStatus status = records->har ? har_next(records->har, record, failure) : READ_END;
  if (status == READ_OK)
    records->facts.last = record->start;
  if (status == READ_OK && record->kind == RECORD_FRAME)
    return check_limits(records, record, failure);
  if (status != READ_END)
    return status;
  har_free(records->har);
  records->har = NULL;
  if (records->router.sessions.count == 0) {
    fail(failure, "%s: no entry of this HTTP archive has a message of a known protocol",
         records->container.window.decoder.source.name);
    return READ_NOT_JSON;
  }
  status = next_value(records, record, failure);
  if (status == READ_OK && record->node)
    return refuse(records, record, record->node,
                  "more JSON follows the archive: keep each in a file of its own", failure);
  return status;
}

static ReadStatus next_unrouted(Records *records, Record *record, Failure *failure) {
  if (!records->has_started)
    start_log(records, log_text_detect(&records->container.window, own_layouts(records)), NULL);
  records->has_started = true;
  if (records->log)
    return read_log(records, record, failure);
  if (records->content == CONTENT_HAR)
    return read_har(records, record, failure);
  Foreign *foreign = &records->foreign;
  while (records->foreign_taken == foreign->records.count) {
    ReadStatus status = next_value(records, record, failure);
    if (status != READ_OK || record->kind == RECORD_TITLE)
      return status;
    if (records->content == CONTENT_RECORDS)
      return read_ours(records, record, failure);
    if (records->content == CONTENT_BARE)
      return read_bare(records, record, failure);
    if (records->content == CONTENT_LOG)
      return read_log(records, record, failure);
    if (records->content == CONTENT_HAR)
      return read_har(records, record, failure);
    const JsonNode *wrong = foreign_convert(foreign, *record, records->container.follows_torn_line);
    records->foreign_taken = wrong ? foreign->records.count : 0;
    if (wrong)
      return refuse(records, record, wrong, buf_cstr(&foreign->scratch), failure);
    records->facts.is_redacted = foreign->is_redacted;
    records->facts.is_http = foreign->http.exchanges > 0;
  }
  *record = foreign->records.items[records->foreign_taken++];
  return accept_record(records, record, failure);
}

ReadStatus records_next(Records *records, Record *record, Failure *failure) {
  while (!records->facts.is_http || !router_next(&records->router, record)) {
    ReadStatus status = records->is_at_end ? READ_END : next_unrouted(records, record, failure);
    if (!records->facts.is_http || records->is_at_end || status > READ_END)
      return status;
    records->is_at_end = status == READ_END;
    if (records->is_at_end)
      router_flush(&records->router);
    const char *cause = records->is_at_end ? NULL : router_add(&records->router, record);
    if (cause)
      return container_refuse(&records->container, record->start, failure, "%s", cause);
  }
  return READ_OK;
}

void records_note_whole(Records *records) {
  if (!records->container.is_cut)
    records->facts.ending = ENDING_WHOLE;
}

const InputFacts *records_facts(const Records *records) {
  return &records->facts;
}

Container *records_container(Records *records) {
  return &records->container;
}

void records_close(Records *records) {
  if (!records)
    return;
  container_close(&records->container);
  log_reader_free(records->log);
  har_free(records->har);
  router_free(&records->router);
  foreign_free(&records->foreign);
  buf_free(&records->scratch);
  free(records);
}
