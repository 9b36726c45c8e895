#include "export/normalize.h"

#include "base/hash.h"
#include "export/records.h"
#include "export/renumber.h"
#include "view/output.h"
#include "view/transcript.h"

typedef struct {
  Location start;
  bool is_half_from_client;
} LastMessage;

typedef struct {
  Transcript transcript;
  Map traits;
  Map marked_keys; /* see Numbering */
  /* By connection: its last message. The order of the hang-ups after that is a race. */
  LastMessage *last_messages;
  Rewriter rewriter;
  Buf body;
} Normalizer;

typedef void (*ItemVisitor)(void *context, const Item *item);

/* A client's hang-up in the middle of a message is what says that nobody cut it off. */
static bool is_last_hang_up(const Normalizer *normalizer, const Item *item) {
  const LastMessage *last = &normalizer->last_messages[item_owner(item)];
  return item->event == EVENT_EOF && location_compare(last->start, item->start) < 0 &&
         !(last->is_half_from_client && item->side == SIDE_CLIENT);
}

static bool is_left_out(Normalizer *normalizer, const Item *item) {
  if (item->event == EVENT_STALL && item->side != SIDE_STDERR)
    return !trait_is_kept(&normalizer->traits, STR("stalls"));
  if (item->side == SIDE_STDERR || (item->kind == ITEM_RECORD && item->event == EVENT_UNKNOWN))
    return true;
  return is_last_hang_up(normalizer, item) &&
         !trait_is_kept(&normalizer->traits, STR("last hang-ups"));
}

/* Gives each item in its normal form, as far as the traits that are kept allow. */
static void visit_normalized(Normalizer *normalizer, ItemVisitor visit, void *context) {
  bool keeps_times = trait_is_kept(&normalizer->traits, STR("times"));
  Numbering numbering = {.traits = &normalizer->traits, .marked_keys = &normalizer->marked_keys};
  VEC_EACH (original, &normalizer->transcript.items) {
    if (is_left_out(normalizer, original))
      continue;
    Item item = *original;
    if (item.kind == ITEM_FRAME) {
      normalizer->body.size = 0;
      numbering_add_frame(&numbering, &normalizer->body, item.value,
                          transcript_describe(&normalizer->transcript, &item));
      if (!str_equal(buf_str(&normalizer->body), json_text(item.value)))
        item = rewriter_replace(&normalizer->rewriter, original, buf_str(&normalizer->body));
    }
    item.time = keeps_times ? item.time : NO_TIME;
    visit(context, &item);
  }
  numbering_free(&numbering);
}

/* Equal for checks that found the same things at the same frames. */
static uint64_t verdict_of(const CheckResult *check) {
  uint64_t verdict = check->status;
  VEC_EACH (finding, &check->findings)
    verdict += hash_pair(hash_pair(hash_bytes(str_from(finding->rule->id)), finding->severity),
                         finding->location.frame);
  return verdict;
}

static void feed_item(void *checker, const Item *item) {
  checker_feed(checker, item);
}

static uint64_t normalized_verdict(Normalizer *normalizer) {
  CheckResult check;
  Checker *checker = transcript_begin_check(&normalizer->transcript, &check);
  visit_normalized(normalizer, feed_item, checker);
  checker_end(checker);
  uint64_t verdict = verdict_of(&check);
  check_result_free(&check);
  return verdict;
}

/* Starts with every trait kept as it is, then normalizes each one that changes no finding. */
static void keep_what_counts(Normalizer *normalizer) {
  for (MapEntry *trait = normalizer->traits.oldest; trait; trait = trait->newer)
    *(bool *)map_block(trait) = true;
  uint64_t wanted = normalized_verdict(normalizer);
  for (MapEntry *trait = normalizer->traits.oldest; trait; trait = trait->newer) {
    bool *is_kept = map_block(trait);
    *is_kept = false;
    *is_kept = normalized_verdict(normalizer) != wanted;
    if (*is_kept)
      output_notice("%s: the %.*s are not normalized, since that would change the findings",
                    normalizer->transcript.input->name, STR_ARG(map_key(trait)));
  }
}

typedef struct {
  Buf *out;
  const InputFacts *facts;
  JsonDoc doc;
} Writing;

static void write_item(void *context, const Item *item) {
  Writing *writing = context;
  if (item->event == EVENT_HEADER)
    export_add_header(writing->out, writing->facts);
  else
    export_add_item(writing->out, item, &writing->doc);
}

static void find_last_messages(Normalizer *normalizer) {
  VEC_EACH (item, &normalizer->transcript.items) {
    LastMessage *last = &normalizer->last_messages[item_owner(item)];
    if (item_is_traffic(item) && location_compare(last->start, item->start) <= 0)
      *last = (LastMessage){item->start, item->flaw.lost_frame && item->side == SIDE_CLIENT};
  }
}

static void normalize(Normalizer *normalizer, Buf *out) {
  Transcript *transcript = &normalizer->transcript;
  normalizer->last_messages = mem_zeroed(transcript->check.connections.count, sizeof(LastMessage));
  find_last_messages(normalizer);
  VEC_EACH (item, &transcript->items)
    if (item->kind == ITEM_FRAME)
      numbering_find_marked_keys(&normalizer->marked_keys, transcript_describe(transcript, item));
  if (normalized_verdict(normalizer) != verdict_of(&transcript->check))
    keep_what_counts(normalizer);
  transcript_order_as_sent(transcript);
  Writing writing = {out, &transcript->check.facts};
  out->size = 0;
  visit_normalized(normalizer, write_item, &writing);
  json_doc_free(&writing.doc);
  free(normalizer->last_messages);
}

bool export_normalize(Input *draft, Failure *failure) {
  Normalizer normalizer = {0};
  bool is_read = transcript_open(&normalizer.transcript, draft, failure);
  if (is_read)
    normalize(&normalizer, &draft->bytes);
  transcript_close(&normalizer.transcript);
  map_free(&normalizer.traits);
  map_free(&normalizer.marked_keys);
  rewriter_free(&normalizer.rewriter);
  buf_free(&normalizer.body);
  return is_read;
}
