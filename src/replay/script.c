#include "replay/script.h"

#include <inttypes.h>
#include <signal.h>

/* A request or a reply: one of the keys of a step's message. */
typedef struct {
  Step *step;
  size_t index;
} StepKey;

typedef struct {
  Script *script;
  Pairing *pairing;
  VEC(Step *) steps; /* NULL where one has moved to a later place */
  VEC(StepKey) keys; /* by the number that the pairing knows them by, less 1 */
  uint64_t frame;    /* the number of the latest */
  int64_t time;      /* of the latest item */
} Loader;

static Step *add_step(Loader *loader, StepKind kind) {
  Step *step = ARENA_NEW(&loader->script->arena, Step);
  step->kind = kind;
  step->order = loader->steps.count;
  step->time = loader->time;
  VEC_PUSH(&loader->steps, step);
  return step;
}

static Step *add_output(Loader *loader, StepKind kind, const Item *item, Message message) {
  Step *step = add_step(loader, kind);
  step->message = message;
  step->item = item;
  return step;
}

const Exchange *script_pair_key(Pairing *pairing, Side side, const Mark *key, uint64_t number) {
  Item item = {.side = side, .frame = number, .time = NO_TIME};
  Exchanges exchanges = pairing_add(pairing, &item, (Description){.marks = key, .count = 1});
  return exchanges.count ? exchanges.items : NULL;
}

static void join(Loader *loader, StepKey request, Step *reply) {
  /* Some recorders log a reply ahead of its request, an order that no live peer can follow. */
  if (reply->order < request.step->order) {
    loader->steps.items[reply->order] = NULL;
    reply->order = loader->steps.count;
    VEC_PUSH(&loader->steps, reply);
  }
  request.step->replies[request.index] = reply;
  StepList *requests = ARENA_NEW(&loader->script->arena, StepList);
  *requests = (StepList){request.step, reply->requests};
  reply->requests = requests;
}

static void pair_step(Loader *loader, Step *step, Side side) {
  const Message *message = &step->message;
  step->frame = loader->frame;
  step->replies = arena_zeroed(&loader->script->arena, message->key_count * sizeof(Step *));
  for (size_t i = 0; i < message->key_count; i++) {
    VEC_PUSH(&loader->keys, (StepKey){step, i});
    const Exchange *exchange =
        script_pair_key(loader->pairing, side, &message->keys[i], loader->keys.count);
    if (exchange)
      join(loader, loader->keys.items[exchange->request - 1],
           loader->keys.items[exchange->reply - 1].step);
  }
}

static void add_frame(Loader *loader, const Item *item) {
  Side side = item->side;
  Arena *arena = &loader->script->arena;
  loader->frame = item->frame;
  if (side == loader->script->side) {
    Message message = message_read(loader->script->describer, item->value, side, arena);
    pair_step(loader, add_output(loader, STEP_SEND, item, message), side);
    return;
  }
  MessageList members = message_read_members(loader->script->describer, item->value, side, arena);
  for (size_t i = 0; i < members.count; i++) {
    Step *step = add_step(loader, STEP_EXPECT);
    step->message = members.items[i];
    pair_step(loader, step, side);
  }
}

static int small_member(const Item *event, const char *name) {
  int64_t value;
  return json_int64(json_member(event->value, name), &value) ? (int)(value & 0xFF) : 0;
}

/* These have the same numbers on every system, so they mean here what they meant there. */
static bool asks_to_end(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

static void add_event(Loader *loader, const Item *event) {
  Script *script = loader->script;
  int signal = small_member(event, "signal");
  if (event->event == EVENT_EXIT) {
    script->exit_code = small_member(event, "code");
    script->exit_signal = signal;
  } else if (event->event == EVENT_SIGNAL && asks_to_end(signal)) {
    script->was_signalled = true;
    if (script->side == SIDE_CLIENT)
      add_step(loader, STEP_SIGNAL)->signal = signal;
    else
      script->peer_left = true;
  } else if (event->event == EVENT_EOF && event->side == side_peer(script->side)) {
    script->peer_left = true;
  } else if (event->event == EVENT_EOF && event->side == script->side && !script->peer_left) {
    /* Whoever hung up second does so at the end, since findings depend on who was first. */
    add_step(loader, STEP_HANG_UP);
    script->has_hung_up = true;
  }
}

static void add_item(Loader *loader, const Item *item) {
  Script *script = loader->script;
  loader->time = item->time;
  if (item->kind == ITEM_EVENT)
    add_event(loader, item);
  else if (item->kind == ITEM_FRAME)
    add_frame(loader, item);
  else if (item->kind == ITEM_STDERR && script->side == SIDE_BACKEND)
    add_output(loader, STEP_STDERR, item, (Message){.text = item->text});
  else if (item_is_traffic(item) && item->side == script->side)
    add_output(loader, STEP_SEND, item, (Message){.text = item->text});
  else if (item_is_traffic(item))
    script->has_peer_noise = true;
}

static void link_steps(const Loader *loader) {
  Script *script = loader->script;
  Step *last = NULL;
  size_t frames_sent = 0;
  for (size_t i = 0; i < loader->steps.count; i++) {
    Step *step = loader->steps.items[i];
    if (!step)
      continue;
    *(last ? &last->next : &script->first) = step;
    step->previous = last;
    last = step;
    step->frames_sent_before = frames_sent;
    frames_sent += step->kind == STEP_SEND && step->frame;
    ids_add_recorded(&script->ids, &step->message, step->kind != STEP_EXPECT);
  }
}

bool script_knows_every_sender(const Transcript *transcript, Failure *failure) {
  VEC_EACH (item, &transcript->items)
    if (item->kind == ITEM_FRAME && item->side == SIDE_NONE)
      return fail(failure,
                  "%s: frame %" PRIu64 " has no direction, and the %s pack cannot tell who sent it",
                  transcript->input->name, item->frame, program_name(transcript->check.program));
  return true;
}

bool script_load(Script *script, Transcript *transcript, Side side, Failure *failure) {
  const ConnectionResult *connection = transcript_only_connection(transcript, failure);
  if (!connection || !script_knows_every_sender(transcript, failure))
    return false;
  *script = (Script){
      .side = side, .describer = connection->protocol->describer, .ending = connection->ending};
  Loader loader = {script, pairing_new(transcript->check.facts.is_causal)};
  transcript_order_as_sent(transcript);
  VEC_EACH (item, &transcript->items)
    add_item(&loader, item);
  link_steps(&loader);
  pairing_free(loader.pairing);
  VEC_FREE(&loader.steps);
  VEC_FREE(&loader.keys);
  return true;
}

void script_free(Script *script) {
  ids_free(&script->ids);
  arena_free(&script->arena);
}
