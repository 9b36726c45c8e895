#include "view/transcript.h"

#include <inttypes.h>

#include "base/text.h"
#include "view/output.h"
#include "wire/http.h"

enum { NAMES_LISTED = 10, NAME_CHARACTERS = 60 };

static void keep_item(void *context, const Item *item) {
  Transcript *transcript = context;
  if (item->kind == ITEM_RECORD && !item->value)
    return; /* its bytes come again as messages */
  Item compact = rewriter_compact(&transcript->rewriter, item);
  VEC_PUSH(&transcript->items, item_copy(&compact, &transcript->arena));
}

bool transcript_open(Transcript *transcript, Input *input, Failure *failure) {
  *transcript = (Transcript){.input = input};
  input->options.reader.giving = GIVE_ALL;
  input_check(input, (Observer){transcript, keep_item}, &transcript->check);
  return input_was_read(&transcript->check, failure);
}

void transcript_close(Transcript *transcript) {
  check_result_free(&transcript->check);
  VEC_FREE(&transcript->items);
  arena_free(&transcript->arena);
  rewriter_free(&transcript->rewriter);
}

void transcript_order_as_sent(Transcript *transcript) {
  Item *first = transcript->items.items;
  VEC_EACH (item, &transcript->items) {
    if (!item->is_derived || !item_is_traffic(item))
      continue;
    Item late = *item;
    Item *at = item;
    for (; at > first && !item_is_traffic(at - 1) && location_compare(at[-1].start, late.start) > 0;
         at--)
      *at = at[-1];
    *at = late;
  }
}

Description transcript_describe(const Transcript *transcript, const Item *frame) {
  return describe_frame(result_describer(&transcript->check, frame->connection), frame->value,
                        frame->side);
}

const ConnectionResult *transcript_only_connection(const Transcript *transcript, Failure *failure) {
  const ConnectionResult *only = NULL;
  size_t count = 0;
  Buf names = {0};
  VEC_EACH (connection, &transcript->check.connections) {
    if (connection->frames || (connection->protocol && count == 0))
      only = connection;
    if (connection->frames == 0 || ++count > NAMES_LISTED)
      continue;
    buf_add(&names, count > 1 ? STR(", ") : STR(""));
    text_add_clipped(&names, connection_label(connection->name), NAME_CHARACTERS);
  }
  if (count > 1)
    fail(failure, "%s has %zu connections (%s%s); choose one with --connection",
         transcript->input->name, count, buf_cstr(&names), count > NAMES_LISTED ? ", …" : "");
  buf_free(&names);
  return count > 1 ? NULL : only;
}

Checker *transcript_begin_check(const Transcript *transcript, CheckResult *result) {
  const Input *input = transcript->input;
  return checker_begin(input->name, &transcript->check.facts, &input->options, result);
}

static Str exchange_key(const Item *item) {
  return (Str){(const char *)&item->http.exchange, sizeof item->http.exchange};
}

bool transcript_leave_http(Transcript *transcript, Failure *failure) {
  if (!transcript->check.facts.is_http)
    return true;
  VEC_EACH (item, &transcript->items)
    if (item->event == EVENT_OMITTED && item->flaw.lost_frame)
      return fail(failure, "%s:%" PRIu64 ": the input lacks this HTTP body, so it cannot be played",
                  transcript->input->name, item->start.line);
  Map failed = {0};
  VEC_EACH (item, &transcript->items)
    if (item->http.status >= HTTP_REDIRECTION ||
        (item->event == EVENT_FINISH && json_member(item->value, "status")))
      map_obtain(&failed, exchange_key(item), 0);
  size_t kept = 0;
  VEC_EACH (item, &transcript->items)
    if (!item->http.exchange || (item_is_traffic(item) && !map_find(&failed, exchange_key(item))))
      transcript->items.items[kept++] = *item;
  transcript->items.count = kept;
  output_notice("%s was recorded over HTTP, which cannot be played: its messages go over stdio, "
                "without statuses and headers",
                transcript->input->name);
  if (failed.count)
    output_notice("%" PRIu32 " exchange%s with a status of 300 or more %s left out", failed.count,
                  text_plural(failed.count), failed.count == 1 ? "is" : "are");
  map_free(&failed);
  return true;
}
