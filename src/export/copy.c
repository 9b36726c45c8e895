#include "export/copy.h"

#include "export/records.h"
#include "secrets/secrets.h"
#include "view/marks.h"
#include "wire/rewrite.h"
#include "json/scan.h"

/* All the bytes that one side of one connection sent in text and base64 records. They are written
 * last, since a secret may lie across records. */
typedef struct {
  Buf bytes;
  size_t assembled; /* how many of them have been given as messages */
} Joined;

/* Where in the output a record lacks its bytes, and which they are. */
typedef struct {
  size_t offset;
  const Joined *joined;
  size_t start, size;
} Hole;

/* Where a frame's text was put. A secret in a stream is known only after its pieces were copied. */
typedef struct {
  uint64_t number;
  const Buf *buffer;
  size_t offset, size;
} CopiedFrame;

typedef struct {
  const CheckResult *check;
  bool masks_secrets;
  bool says_unordered; /* an event in the input does */
  Buf header, records;
  Map joined; /* by connection and side */
  VEC(Hole) holes;
  VEC(CopiedFrame) frames;
  Rewriter rewriter;
  Buf masked; /* a frame's copy */
} Copy;

static Joined *joined_for(Copy *copy, const Item *item) {
  uint32_t key[] = {item_owner(item), item->side};
  return MAP_PUT(&copy->joined, ((Str){(const char *)key, sizeof key}), Joined);
}

/* Only the pack knows which of a frame's values are secret by their place. */
static void mask_assembled(Copy *copy, const Item *item) {
  Joined *joined = joined_for(copy, item);
  if (item->kind == ITEM_FRAME && copy->masks_secrets) {
    size_t offset = joined->assembled + (size_t)(item->value->text - item->text.data);
    describe_mask_secrets(result_describer(copy->check, item->connection), item->value, item->side,
                          joined->bytes.data + offset);
    VEC_PUSH(&copy->frames, (CopiedFrame){item->frame, &joined->bytes, offset, item->value->size});
  }
  joined->assembled += item->text.size;
}

static void end_with_frame(Copy *copy, const Item *item) {
  const JsonNode *frame = rewriter_compact(&copy->rewriter, item).value;
  if (copy->masks_secrets)
    frame = marks_masked_copy(result_describer(copy->check, item->connection), frame, item->side,
                              &copy->masked);
  export_end_with_frame(&copy->records, item->framing, json_text(frame));
  size_t offset = copy->records.size - strlen("}\n") - frame->size; /* it is the last member */
  VEC_PUSH(&copy->frames, (CopiedFrame){item->frame, &copy->records, offset, frame->size});
}

static void end_with_hole(Copy *copy, const Item *item) {
  Joined *joined = joined_for(copy, item);
  VEC_PUSH(&copy->holes, (Hole){copy->records.size, joined, joined->bytes.size, item->text.size});
  buf_add(&joined->bytes, item->text);
}

static void add_record(Copy *copy, const Item *item) {
  Buf *out = item->event == EVENT_HEADER ? &copy->header : &copy->records;
  bool is_event = item->value && item->kind != ITEM_FRAME;
  size_t start = out->size;
  copy->says_unordered |= item->event == EVENT_UNORDERED;
  (is_event ? export_add_event : export_start_record)(out, item);
  if (copy->masks_secrets)
    secrets_mask_all(out->data + start, out->size - start);
  if (!is_event)
    (item->kind == ITEM_FRAME ? end_with_frame : end_with_hole)(copy, item);
}

/* Titles are left out, and add_opening says anew where the frames came from. */
static void copy_item(void *context, const Item *item) {
  if (item->is_derived)
    mask_assembled(context, item);
  else if ((item->kind != ITEM_NOISE || item->http.exchange) && item->event != EVENT_ORIGIN)
    add_record(context, item);
}

/* Rules see what kind of file they read, and whether it is cut; only a header can say the last. */
static void add_opening(Buf *out, const Copy *copy) {
  const InputFacts *facts = &copy->check->facts;
  bool has_header = copy->header.size || facts->ending == ENDING_CUT || facts->is_http;
  if (copy->header.size)
    buf_add(out, buf_str(&copy->header));
  else if (has_header)
    export_add_header(out, facts);
  bool is_records = facts->form == FORM_RECORDS || facts->form == FORM_FIXTURE;
  if (has_header ? facts->form != FORM_TRACE : !is_records)
    buf_printf(out, "{\"event\":\"origin\",\"form\":\"%s\"}\n", form_name(facts->form));
  if (!facts->is_causal && !copy->says_unordered)
    buf_add(out, STR("{\"event\":\"unordered\"}\n"));
}

static void mask_streams(const Copy *copy) {
  const StreamMasks *masks = &copy->check->stream_masks;
  JsonDoc doc = {0};
  VEC_EACH (frame, &copy->frames) {
    if (!stream_masks_cover(masks, frame->number))
      continue;
    char *text = frame->buffer->data + frame->offset;
    json_scan(&doc, (Str){text, frame->size});
    stream_masks_apply(masks, frame->number, doc.nodes, text);
  }
  json_doc_free(&doc);
}

static void add_records(Buf *out, Copy *copy) {
  mask_streams(copy);
  for (MapEntry *entry = copy->joined.oldest; entry && copy->masks_secrets; entry = entry->newer) {
    Buf *bytes = &((Joined *)map_block(entry))->bytes;
    secrets_mask_all(bytes->data, bytes->size);
  }
  size_t done = 0;
  VEC_EACH (hole, &copy->holes) {
    buf_add(out, (Str){copy->records.data + done, hole->offset - done});
    Str bytes = str_after(buf_str(&hole->joined->bytes), hole->start);
    export_end_with_bytes(out, (Str){bytes.data, hole->size});
    done = hole->offset;
  }
  buf_add(out, str_after(buf_str(&copy->records), done));
}

bool export_copy(Input *input, bool masks_secrets, Buf *out, CheckResult *check, Failure *failure) {
  Copy copy = {check, masks_secrets};
  input->options.reader.giving = GIVE_ALL;
  input->options.keeps_stream_masks = masks_secrets;
  input_check(input, (Observer){&copy, copy_item}, check);
  input->options.keeps_stream_masks = false;
  add_opening(out, &copy);
  add_records(out, &copy);
  /* Its header would make it a trace that is cut. */
  if (check->facts.is_http && !copy.header.size && check->facts.ending == ENDING_UNKNOWN)
    buf_add(out, STR("{\"event\":\"end\"}\n"));

  for (MapEntry *entry = copy.joined.oldest; entry; entry = entry->newer)
    buf_free(&((Joined *)map_block(entry))->bytes);
  map_free(&copy.joined);
  VEC_FREE(&copy.holes);
  VEC_FREE(&copy.frames);
  rewriter_free(&copy.rewriter);
  buf_free(&copy.header);
  buf_free(&copy.records);
  buf_free(&copy.masked);
  return input_was_read(check, failure);
}
