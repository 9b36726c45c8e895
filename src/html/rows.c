#include "html/rows.h"

#include <stddef.h>

#include "base/decimal.h"
#include "base/map.h"
#include "base/text.h"
#include "base/utf8.h"
#include "engine/pairing.h"
#include "html/document.h"
#include "json/scan.h"

enum {
  KIND_GAP = ITEM_EVENT + 1,
  TEXTS_PER_BLOCK = 1000,  /* the page takes a block apart only when it needs one of its texts */
  LAST_RESORT_BYTES = 200, /* of each text, once escapes or large rows have used up all the room */
  LABEL_CHARACTERS = 200,
  MOST_ID_NAMES = 100,
};

typedef struct {
  Buf *out; /* takes the texts at once, and the lists at the end */
  size_t out_start;
  Selection *selection;
  RowsWritten written;
  uint64_t texts;
  uint64_t gap_rows, gap_frames; /* left out since the last row that was kept */
  int64_t first_time;

  const CheckResult *result;
  Pairing *pairing;
  JsonDoc doc, masked_doc;
  Buf masked, label, stream_key;

  Buf rows, exchanges;           /* the elements of JSON arrays */
  Map labels, streams, id_names; /* each with its number, from 1; `labels` has the abouts too */
  Anchors kept_frames;
} RowWriter;

/* What the pack says of a frame. Each is 0 when it says nothing. */
typedef struct {
  uint32_t label, about, stream;
  ptrdiff_t words; /* which of the frame's values, in the order written, continues the stream */
} FrameTags;

static uint32_t number_of(Map *names, Str name) {
  uint32_t *number = MAP_PUT(names, name, uint32_t);
  if (!*number)
    *number = names->count;
  return *number;
}

/* Adds an array of numbers to a list of them. NO_TIME stands for null. */
static void add_element(Buf *list, const int64_t *numbers, size_t count) {
  if (list->size)
    buf_add_char(list, ',');
  for (size_t i = 0; i < count; i++) {
    buf_add_char(list, i ? ',' : '[');
    if (numbers[i] == NO_TIME)
      buf_add(list, STR("null"));
    else
      decimal_add_signed(list, numbers[i]);
  }
  buf_add_char(list, ']');
}

/* False when the text had to be clipped. */
static bool add_text(RowWriter *writer, Str text, bool is_json) {
  Buf *out = writer->out;
  if (writer->texts % TEXTS_PER_BLOCK)
    buf_add_char(out, '\t');
  else
    html_open_data(out, "texts");

  const Selection *selection = writer->selection;
  bool has_room = out->size - writer->out_start < 2 * selection->bytes;
  size_t size = MIN_OF(text.size, has_room ? selection->row_bytes : LAST_RESORT_BYTES);
  while (size && size < text.size && utf8_is_continuation(text.data[size]))
    size--;
  (is_json ? html_add_text : html_add_plain_text)(out, (Str){text.data, size});

  if (++writer->texts % TEXTS_PER_BLOCK == 0)
    html_close_data(out);
  writer->written.bytes += size;
  writer->written.clipped += size < text.size;
  return size == text.size;
}

static void close_gap(RowWriter *writer) {
  if (!writer->gap_rows)
    return;
  add_text(writer, STR(""), false);
  int64_t gap[] = {KIND_GAP, (int64_t)writer->gap_rows, (int64_t)writer->gap_frames};
  add_element(&writer->rows, gap, COUNT_OF(gap));
  writer->written.frames += writer->gap_frames;
  writer->written.others += writer->gap_rows - writer->gap_frames;
  writer->gap_rows = writer->gap_frames = 0;
}

static void add_row(RowWriter *writer, const PageRow *row, Str text, FrameTags tags) {
  close_gap(writer);
  bool is_whole = add_text(writer, text, row->kind == ITEM_FRAME || row->kind == ITEM_EVENT);
  int64_t numbers[] = {row->kind,           row->side,  row->start.connection,
                       (int64_t)row->frame, row->time,  (int64_t)row->start.line,
                       (int64_t)row->size,  tags.label, tags.about,
                       tags.stream,         tags.words, !is_whole};
  add_element(&writer->rows, numbers, COUNT_OF(numbers));
}

static void note_id_name(RowWriter *writer, const JsonNode *value) {
  if (value->key_size && value->key_size <= LABEL_CHARACTERS &&
      writer->id_names.count < MOST_ID_NAMES)
    number_of(&writer->id_names, json_raw_key(value));
}

static uint32_t number_of_label(RowWriter *writer, Str label) {
  writer->label.size = 0;
  text_add_clipped(&writer->label, label, LABEL_CHARACTERS);
  return label.size ? number_of(&writer->labels, buf_str(&writer->label)) : 0;
}

/* Each connection has streams of its own. */
static uint32_t number_of_stream(RowWriter *writer, uint32_t connection, Str key) {
  writer->stream_key.size = 0;
  buf_add(&writer->stream_key, (Str){(const char *)&connection, sizeof connection});
  buf_add(&writer->stream_key, key);
  return number_of(&writer->streams, buf_str(&writer->stream_key));
}

static Describer *describer_of(const RowWriter *writer, const PageRow *row) {
  return result_describer(writer->result, row->start.connection);
}

static FrameTags tags_of(RowWriter *writer, const PageRow *row, const JsonNode *frame,
                         Description description) {
  FrameTags tags = {0};
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    if (mark->kind == MARK_STREAM) {
      tags.stream = number_of_stream(writer, row->start.connection, mark->text);
      tags.words = mark->node ? mark->node - frame : 0;
    } else if (mark->node && (mark->kind == MARK_ID || mark->kind == MARK_REQUEST ||
                              mark->kind == MARK_CLOCK || mark->kind == MARK_SECRET)) {
      note_id_name(writer, mark->node);
    }
  }
  tags.label = number_of_label(writer, description.label);
  tags.about = number_of_label(writer, description.about);
  return tags;
}

/* The pack describes the masked frame, so that a secret cannot come out in a label. */
static void add_frame(RowWriter *writer, const PageRow *row, const JsonNode *frame,
                      Description description) {
  const StreamMasks *masks = &writer->result->stream_masks;
  Str text = row->text;
  if (describe_shows_secrets(description, frame) || stream_masks_cover(masks, row->frame)) {
    Buf *masked = &writer->masked;
    masked->size = 0;
    buf_add(masked, text);
    describe_mask_secrets(describer_of(writer, row), frame, row->side, masked->data);
    stream_masks_apply(masks, row->frame, frame, masked->data);
    text = buf_str(masked);
    json_scan(&writer->masked_doc, text);
    frame = writer->masked_doc.nodes;
    description = describe_frame(describer_of(writer, row), frame, row->side);
  }
  add_row(writer, row, text, tags_of(writer, row, frame, description));
  VEC_PUSH(&writer->kept_frames, row->frame);
}

/* A frame that has just been added is the last, and needs no search. */
static bool is_kept(const RowWriter *writer, uint64_t frame) {
  const Anchors *kept = &writer->kept_frames;
  return kept->count && (kept->items[kept->count - 1] == frame ||
                         bsearch(&frame, kept->items, kept->count, sizeof frame, ordinals_compare));
}

static void add_exchanges(RowWriter *writer, Exchanges exchanges) {
  for (size_t i = 0; i < exchanges.count; i++) {
    const Exchange *exchange = &exchanges.items[i];
    if (!is_kept(writer, exchange->reply) && !is_kept(writer, exchange->request))
      continue;
    int64_t numbers[] = {(int64_t)exchange->request, (int64_t)exchange->reply, exchange->latency};
    add_element(&writer->exchanges, numbers, COUNT_OF(numbers));
  }
}

static void note_time(RowWriter *writer, int64_t time) {
  if (writer->first_time == NO_TIME)
    writer->first_time = time;
  int64_t duration;
  if (time != NO_TIME && !__builtin_sub_overflow(time, writer->first_time, &duration))
    writer->written.duration = MAX_OF(writer->written.duration, duration);
}

/* Frames that are left out are still paired, so that no request looks unanswered for it. */
static void visit_row(void *context, const PageRow *row, uint64_t ordinal) {
  RowWriter *writer = context;
  note_time(writer, row->time);
  bool is_frame = row->kind == ITEM_FRAME;
  Description description = {0};
  Exchanges completed = {0};
  if (is_frame) {
    json_scan(&writer->doc, row->text);
    description = describe_frame(describer_of(writer, row), writer->doc.nodes, row->side);
    Item item = {.kind = ITEM_FRAME,
                 .side = row->side,
                 .frame = row->frame,
                 .time = row->time,
                 .connection = row->start.connection};
    completed = pairing_add(writer->pairing, &item, description);
  }

  if (!selection_keeps(writer->selection, ordinal)) {
    writer->gap_rows++;
    writer->gap_frames += is_frame;
  } else if (is_frame) {
    add_frame(writer, row, writer->doc.nodes, description);
  } else {
    add_row(writer, row, row->text, (FrameTags){0});
  }
  add_exchanges(writer, completed);
}

static void add_list(Buf *out, const char *name, const Buf *elements) {
  html_open_data(out, name);
  buf_add_char(out, '[');
  buf_add(out, buf_str(elements));
  buf_add_char(out, ']');
  html_close_data(out);
}

static void add_names(Buf *out, const char *name, const Map *names) {
  html_open_data(out, name);
  for (MapEntry *entry = names->oldest; entry; entry = entry->newer) {
    buf_add_char(out, '\t');
    html_add_plain_text(out, map_key(entry));
  }
  html_close_data(out);
}

static void writer_free(RowWriter *writer) {
  pairing_free(writer->pairing);
  json_doc_free(&writer->doc);
  json_doc_free(&writer->masked_doc);
  buf_free(&writer->masked);
  buf_free(&writer->label);
  buf_free(&writer->stream_key);
  buf_free(&writer->rows);
  buf_free(&writer->exchanges);
  map_free(&writer->labels);
  map_free(&writer->streams);
  map_free(&writer->id_names);
  VEC_FREE(&writer->kept_frames);
}

RowsWritten html_add_rows(Buf *out, const CheckResult *result, Spool *spool, Selection *selection) {
  RowWriter writer = {
      .out = out,
      .out_start = out->size,
      .selection = selection,
      .written.duration = NO_TIME,
      .first_time = NO_TIME,
      .result = result,
      .pairing = pairing_new(result->facts.is_causal),
  };
  spool_read(spool, visit_row, &writer);
  close_gap(&writer);
  if (writer.texts % TEXTS_PER_BLOCK)
    html_close_data(out);
  if (!spool->failure.message)
    add_exchanges(&writer, pairing_unanswered(writer.pairing));

  add_list(out, "rows", &writer.rows);
  add_list(out, "exchanges", &writer.exchanges);
  add_names(out, "labels", &writer.labels);
  add_names(out, "id-names", &writer.id_names);
  writer_free(&writer);
  return writer.written;
}
