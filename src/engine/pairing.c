#include "engine/pairing.h"

#include "base/map.h"
#include "base/vec.h"

/* A request without its reply, or the reverse. */
typedef struct Half {
  struct Half *next;
  Location start; /* with its side and its frame number */
  int64_t time;
  uint32_t http_exchange;
  Str label, about; /* in a queue, the text of `about` follows the Half */
} Half;

typedef struct {
  Half *oldest, *newest;
} Queue;

struct Pairing {
  bool is_causal;
  Map requests[SIDE_BACKEND + 1]; /* of Queue, by the side that sent them and then by key */
  Map early_replies[SIDE_BACKEND + 1];
  Map labels; /* each distinct one, so that a Half need not own its own */
  VEC(Exchange) result;
  Buf key;
  Arena texts; /* of the result */
};

Pairing *pairing_new(bool is_causal) {
  Pairing *pairing = MEM_NEW(Pairing);
  pairing->is_causal = is_causal;
  return pairing;
}

static void put(Map *queues, Str key, Half half) {
  Half *kept = mem_alloc(sizeof *kept + half.about.size);
  *kept = half;
  if (half.about.size)
    kept->about.data = memcpy(kept + 1, half.about.data, half.about.size);
  Queue *queue = MAP_PUT(queues, key, Queue);
  *(queue->newest ? &queue->newest->next : &queue->oldest) = kept;
  queue->newest = kept;
}

/* The oldest of that key, for the caller to free, or NULL. */
static Half *take(Map *queues, Str key) {
  MapEntry *entry = map_find(queues, key);
  if (!entry)
    return NULL;
  Queue *queue = map_block(entry);
  Half *half = queue->oldest;
  queue->oldest = half->next;
  if (!queue->oldest)
    map_remove(queues, entry);
  return half;
}

static void free_queues(Map *queues) {
  while (queues->newest)
    free(take(queues, map_key(queues->newest)));
  map_free(queues);
}

void pairing_free(Pairing *pairing) {
  if (!pairing)
    return;
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++) {
    free_queues(&pairing->requests[side]);
    free_queues(&pairing->early_replies[side]);
  }
  map_free(&pairing->labels);
  buf_free(&pairing->key);
  arena_free(&pairing->texts);
  VEC_FREE(&pairing->result);
  free(pairing);
}

static void add_exchange(Pairing *pairing, const Half *request, const Half *reply) {
  Exchange exchange = {.asker = request->start.side,
                       .label = request->label,
                       .about = arena_str(&pairing->texts, request->about),
                       .request = request->start.frame,
                       .reply = reply->start.frame,
                       .latency = NO_TIME,
                       .request_start = request->start,
                       .reply_start = reply->start};
  int64_t latency;
  if (request->time != NO_TIME && reply->time != NO_TIME &&
      !__builtin_sub_overflow(reply->time, request->time, &latency))
    exchange.latency = MAX_OF(latency, 0);
  VEC_PUSH(&pairing->result, exchange);
}

/* Over HTTP, requests with one id need not be answered in order: the first may have been turned
 * away, or be another client's. This puts the one of that exchange first, if it is near the front.
 */
static void bring_forward(Map *queues, Str key, uint32_t http_exchange) {
  enum { MOST_SEARCHED = 256 };
  Queue *queue = map_get(queues, key);
  Half *before = queue ? queue->oldest : NULL;
  for (size_t i = 0; before && before->next && i < MOST_SEARCHED; i++, before = before->next) {
    Half *half = before->next;
    if (half->http_exchange != http_exchange)
      continue;
    before->next = half->next;
    queue->newest = half->next ? queue->newest : before;
    half->next = queue->oldest;
    queue->oldest = half;
    return;
  }
}

static void add_request(Pairing *pairing, Str key, Half request) {
  request.label = map_key(map_obtain(&pairing->labels, request.label, 0));
  Half *reply = take(&pairing->early_replies[side_peer(request.start.side)], key);
  if (reply)
    add_exchange(pairing, &request, reply);
  else
    put(&pairing->requests[request.start.side], key, request);
  free(reply);
}

/* Each connection has ids of its own. The key lasts until the next call. */
static Str key_of(Pairing *pairing, const Item *frame, Str id) {
  pairing->key.size = 0;
  buf_add(&pairing->key, (Str){(const char *)&frame->connection, sizeof frame->connection});
  buf_add(&pairing->key, id);
  return buf_str(&pairing->key);
}

static void add_reply(Pairing *pairing, const Item *frame, const Mark *mark, Half reply) {
  Map *requests = &pairing->requests[side_peer(reply.start.side)];
  if (reply.http_exchange)
    bring_forward(requests, key_of(pairing, frame, mark->text), reply.http_exchange);
  Half *request = take(requests, key_of(pairing, frame, mark->text));
  if (!request && mark->other_key.size)
    request = take(requests, key_of(pairing, frame, mark->other_key));
  if (request)
    add_exchange(pairing, request, &reply);
  else if (!pairing->is_causal)
    put(&pairing->early_replies[reply.start.side], key_of(pairing, frame, mark->text), reply);
  free(request);
}

Exchanges pairing_add(Pairing *pairing, const Item *frame, Description description) {
  pairing->result.count = 0;
  arena_reset(&pairing->texts);
  if (side_peer(frame->side) == SIDE_NONE)
    return (Exchanges){0};
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    Half half = {
        .start = item_location(frame), .time = frame->time, .http_exchange = frame->http.exchange};
    if (mark->kind == MARK_REQUEST) {
      half.label = description.label;
      half.about = description.about;
      add_request(pairing, key_of(pairing, frame, mark->text), half);
    } else if (mark->kind == MARK_REPLY) {
      add_reply(pairing, frame, mark, half);
    }
  }
  return (Exchanges){pairing->result.items, pairing->result.count};
}

static int compare_requests(const void *a, const void *b) {
  uint64_t first = ((const Exchange *)a)->request;
  uint64_t second = ((const Exchange *)b)->request;
  return (first > second) - (first < second);
}

Exchanges pairing_unanswered(Pairing *pairing) {
  pairing->result.count = 0;
  arena_reset(&pairing->texts);
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++)
    for (MapEntry *entry = pairing->requests[side].oldest; entry; entry = entry->newer)
      for (const Half *half = ((Queue *)map_block(entry))->oldest; half; half = half->next)
        add_exchange(pairing, half, &(Half){.time = NO_TIME});
  if (pairing->result.count)
    qsort(pairing->result.items, pairing->result.count, sizeof(Exchange), compare_requests);
  return (Exchanges){pairing->result.items, pairing->result.count};
}
