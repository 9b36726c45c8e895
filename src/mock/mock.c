#include "mock/mock.h"

#include <inttypes.h>

#include "mock/names.h"
#include "replay/link.h"
#include "replay/mismatch.h"
#include "wire/framer.h"

enum { FOR_EVER = -1, LINGER_MS = 500 };

/* The replies to a batch go out together, when the last of its plays has ended. */
typedef struct {
  Buf replies;
  size_t holders;
} ReplyBatch;

typedef struct {
  Casting casting;
  const Response *next;
  size_t answers; /* that the client has given to its questions */
  size_t open_questions;
  bool is_reply_only;
  ReplyBatch *batch; /* or NULL */
} Play;

typedef struct {
  Library library;
  Names names;
  Recount recount;
  Link link;
  Framing framing;
  Map questions; /* of Play *, by key: our requests that the client has yet to answer */
  bool has_refused;
  bool is_over;
  Buf text;
  Arena scratch;
} Mock;

static void send_frame(Mock *mock, Str text) {
  Buf wire = {0};
  framer_add_message(&wire, mock->framing == FRAMING_AUTO ? FRAMING_LINES : mock->framing, text);
  outbox_add(&mock->link.out, buf_str(&wire));
  buf_free(&wire);
}

static void release(Mock *mock, ReplyBatch *batch) {
  if (!batch || --batch->holders > 0)
    return;
  if (batch->replies.size) {
    buf_add_char(&batch->replies, ']');
    send_frame(mock, buf_str(&batch->replies));
  }
  buf_free(&batch->replies);
  free(batch);
}

/* Leaves what was sent in `mock->text`. */
static void send_message(Mock *mock, Casting *casting, const Message *message, CountSteps counts,
                         ReplyBatch *batch) {
  mock->text.size = 0;
  names_add_text(&mock->names, casting, message, &mock->text);
  recount_apply(&mock->recount, counts, &mock->text);
  if (batch && message->is_reply) {
    buf_add_char(&batch->replies, batch->replies.size ? ',' : '[');
    buf_add(&batch->replies, buf_str(&mock->text));
  } else {
    send_frame(mock, buf_str(&mock->text));
  }
}

static bool parse(Mock *mock, Str text, Message *message) {
  return message_parse(message, mock->library.describer, text, SIDE_BACKEND, &mock->scratch);
}

static bool send_text(Mock *mock, Str text, ReplyBatch *batch) {
  Message message;
  bool is_frame = parse(mock, text, &message);
  if (is_frame)
    send_message(mock, NULL, &message, (CountSteps){0}, batch);
  return is_frame;
}

/* Sends as much of the play as may be sent, and frees it once nothing can bring it back. */
static void go_on(Mock *mock, Play *play) {
  for (const Response *response; (response = play->next); play->next = response->next) {
    if (response->answers_before > play->answers && play->open_questions)
      return;
    if (!response->message.is_reply &&
        (play->is_reply_only || names_lack(&play->casting, &response->message)))
      continue;
    send_message(mock, &play->casting, &response->message, response->counts, play->batch);
    Message question;
    if (response->message.is_request && parse(mock, buf_str(&mock->text), &question) &&
        question.key_count && !map_find(&mock->questions, question.keys[0].text)) {
      *MAP_PUT(&mock->questions, question.keys[0].text, Play *) = play;
      play->open_questions++;
    }
  }
  release(mock, play->batch);
  play->batch = NULL;
  if (play->open_questions == 0) {
    map_free(&play->casting.ids);
    free(play);
  }
}

/* A cancel or an answer that comes a second time does not set the rest of its run off again. */
static void start_play(Mock *mock, const MockEntry *entry, const Message *live, bool is_repeat,
                       ReplyBatch *batch) {
  Play *play = MEM_NEW(Play);
  *play = (Play){{entry},
                 entry->first,
                 .is_reply_only = is_repeat && live->conduct.is_movable,
                 .batch = batch};
  if (batch)
    batch->holders++;
  names_cast(&mock->names, &play->casting, live);
  go_on(mock, play);
}

static void close_question(Mock *mock, MapEntry *question, bool is_answered) {
  Play *play = *(Play **)map_block(question);
  map_remove(&mock->questions, question);
  play->open_questions--;
  play->answers++;
  play->next = is_answered ? play->next : NULL;
  go_on(mock, play);
}

/* Ends the line that `page` has begun with the client's message, and frees it. */
static void remark(Mock *mock, Page *page, const Message *live) {
  if (live)
    mismatch_add_frame(page, mock->library.describer, SIDE_CLIENT, live->text);
  outbox_add(&mock->link.errors, STR("magitrace: "));
  page_end_line(page);
  outbox_add(&mock->link.errors, buf_str(&page->text));
  buf_free(&page->text);
}

/* With no way to refuse, leaving is better than to let the client wait for ever. */
static void refuse(Mock *mock, const Message *live, ReplyBatch *batch) {
  bool is_told = send_text(mock, live->conduct.refusal, batch);
  mock->has_refused = true;
  mock->is_over |= !is_told;
  Page page = {0};
  page_printf(&page, STYLE_PLAIN, "%s ",
              is_told ? "refused what no fixture has:"
                      : "leaving, since the pack marks no refusal and no fixture has");
  remark(mock, &page, live);
}

/* There a client gives its own name and version, which are expected to differ. */
static MockEntry *find_handshake(const Mock *mock, const Message *live) {
  VEC_EACH (fixture, &mock->library.fixtures)
    if ((*fixture)->handshake && live->about.size == 0 &&
        str_equal((*fixture)->handshake->trigger.label, live->label))
      return (*fixture)->handshake;
  return NULL;
}

static void warn(Mock *mock, const MockEntry *entry, const char *problem, const Message *live) {
  Page page = {0};
  page_printf(&page, STYLE_PLAIN, "warning: answering as for frame %" PRIu64 " of %s, which %s ",
              entry->frame, entry->fixture->transcript.input->name, problem);
  remark(mock, &page, live);
}

static void receive_call(Mock *mock, const Message *live, ReplyBatch *batch) {
  bool is_repeat;
  MockEntry *entry = names_choose(&mock->names, live, &is_repeat);
  bool lacks_reply = live->is_request && !(entry && entry->has_reply);
  if (lacks_reply && send_text(mock, live->conduct.answer, batch))
    return;
  if (entry && lacks_reply)
    warn(mock, entry, "got no reply, so neither does", live);
  if (!entry && live->is_request && (entry = find_handshake(mock, live)))
    warn(mock, entry, "has other content than", live);
  if (entry)
    start_play(mock, entry, live, is_repeat, batch);
  else if (live->is_request || !mock->library.has_requests)
    refuse(mock, live, batch);
}

static void receive_frame(Mock *mock, const JsonNode *frame) {
  MessageList members =
      message_read_members(mock->library.describer, frame, SIDE_CLIENT, &mock->scratch);
  ReplyBatch *batch = members.count && members.items->is_in_batch ? MEM_NEW(ReplyBatch) : NULL;
  if (batch)
    batch->holders = 1;
  for (const Message *live = members.items; live < members.items + members.count; live++) {
    MapEntry *question = live->is_reply ? map_find(&mock->questions, live->keys[0].text) : NULL;
    if (question)
      close_question(mock, question, true);
    else if (!live->is_reply)
      receive_call(mock, live, batch);
    mock->is_over |= live->conduct.is_last;
  }
  release(mock, batch);
}

static void receive(Mock *mock, const Piece *piece) {
  arena_reset(&mock->scratch);
  if (piece->frame) {
    mock->framing = piece->framing;
    receive_frame(mock, piece->frame);
  } else if (str_trim(piece->text).size) {
    Page page = {0};
    page_add(&page, STYLE_PLAIN, STR("the client sent "));
    mismatch_add_noise(&page, piece->text);
    remark(mock, &page, NULL);
    mock->has_refused = true;
  }
}

static bool serve(Mock *mock, Failure *failure) {
  Link *link = &mock->link;
  mock->framing = mock->library.framing;
  mock->recount = (Recount){mock->library.describer, SIDE_BACKEND};
  start_play(mock, mock->library.fixtures.items[0]->greeting, &(Message){0}, false, NULL);
  while (!outbox_is_empty(&link->out) || (link->in >= 0 && !mock->is_over)) {
    bool has_sent;
    if (!link_pump(link, FOR_EVER, &has_sent, failure))
      return false;
    FlushReason flush = link->in < 0 ? FLUSH_END : FLUSH_NONE;
    for (Piece piece; stream_next(&link->received, flush, &piece) == STREAM_GIVES;)
      if (!mock->is_over)
        receive(mock, &piece);
    if (link->received.limit)
      return fail(failure, "the client's frame is %s", link->received.limit);
  }
  /* A client need not read our standard error. */
  for (bool has_sent = true; has_sent && !outbox_is_empty(&link->errors);)
    link_pump(link, LINGER_MS, &has_sent, failure);
  return !failure->message;
}

bool mock_run(Input *first, const char *const *more_paths, size_t count, bool *has_refused,
              Failure *failure) {
  Mock mock = {.names = {&mock.library}};
  link_to_client(&mock.link);
  CheckOptions options = first->options;
  Input *more = mem_zeroed(count + 1, sizeof *more);
  bool is_done = library_add(&mock.library, first, failure);
  for (size_t i = 0; i < count && is_done; i++)
    is_done = input_open(&more[i], more_paths[i], options, failure) &&
              library_add(&mock.library, &more[i], failure);
  is_done = is_done && serve(&mock, failure);
  *has_refused = mock.has_refused;

  while (mock.questions.oldest)
    close_question(&mock, mock.questions.oldest, false);
  map_free(&mock.questions);
  link_free(&mock.link);
  recount_free(&mock.recount);
  names_free(&mock.names);
  library_free(&mock.library);
  for (size_t i = 0; i < count; i++)
    input_close(&more[i]);
  free(more);
  buf_free(&mock.text);
  arena_free(&mock.scratch);
  return is_done;
}
