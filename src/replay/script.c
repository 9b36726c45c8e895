#include "replay/script.h"

#include <signal.h>

/* A request or a reply: one of the keys of a step's message. */
typedef struct {
  Step *step;
  size_t index;
} StepKey;

typedef struct {
  Script *script;
  Describer *describer;
  Pairing *pairing;
  VEC(Step *) steps; /* NULL where one has moved to a later place */
  VEC(StepKey) keys; /* by the number that the pairing knows them by, less 1 */
  uint64_t frame_count;
} Loader;

static Step *add_step(Loader *loader, StepKind kind) {
  Step *step = ARENA_NEW(&loader->script->arena, Step);
  step->kind = kind;
  step->order = loader->steps.count;
  VEC_PUSH(&loader->steps, step);
  return step;
}

static Step *add_output(Loader *loader, StepKind kind, const WireMessage *wire, Message message) {
  Arena *arena = &loader->script->arena;
  Step *step = add_step(loader, kind);
  step->message = message;
  step->wire = (WireMessage){wire->framing, wire->is_plain, arena_str(arena, wire->head),
                             message.text, arena_str(arena, wire->tail)};
  return step;
}

static void add_noise(Loader *loader, StepKind kind, const WireMessage *wire) {
  add_output(loader, kind, wire, (Message){.text = arena_str(&loader->script->arena, wire->body)});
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
  step->frame = loader->frame_count;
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

static void add_frame(Loader *loader, const WireMessage *wire, Side side) {
  Arena *arena = &loader->script->arena;
  loader->frame_count++;
  if (side == loader->script->side) {
    Message message = message_read(loader->describer, wire->frame, side, arena);
    pair_step(loader, add_output(loader, STEP_SEND, wire, message), side);
    return;
  }
  Messages members = message_read_members(loader->describer, wire->frame, side, arena);
  for (size_t i = 0; i < members.count; i++) {
    Step *step = add_step(loader, STEP_EXPECT);
    step->message = members.items[i];
    pair_step(loader, step, side);
  }
}

static int small_member(const Record *record, const char *name) {
  int64_t value;
  return json_int64(json_member(record->node, name), &value) ? (int)(value & 0xFF) : 0;
}

/* These have the same numbers on every system, so they mean here what they meant there. */
static bool asks_to_end(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

static void add_event(Loader *loader, const Record *record) {
  Script *script = loader->script;
  int signal = small_member(record, "signal");
  if (record->event == EVENT_EXIT) {
    script->exit_code = small_member(record, "code");
    script->exit_signal = signal;
  } else if (record->event == EVENT_SIGNAL && asks_to_end(signal)) {
    script->was_signalled = true;
    if (script->side == SIDE_CLIENT)
      add_step(loader, STEP_SIGNAL)->signal = signal;
    else
      script->peer_left = true;
  } else if (record->event == EVENT_EOF && record->side == side_peer(script->side)) {
    script->peer_left = true;
  } else if (record->event == EVENT_EOF && record->side == script->side && !script->peer_left) {
    /* Whoever hung up second does so at the end, since findings depend on who was first. */
    add_step(loader, STEP_HANG_UP);
    script->has_hung_up = true;
  }
}

static void add_passage(void *context, const Passage *passage) {
  Loader *loader = context;
  Script *script = loader->script;
  if (!passage->is_message) {
    add_event(loader, passage->record);
  } else if (passage->side == SIDE_STDERR) {
    if (script->side == SIDE_BACKEND)
      add_noise(loader, STEP_STDERR, &passage->message);
  } else if (passage->message.frame) {
    add_frame(loader, &passage->message, passage->side);
  } else if (passage->side == script->side) {
    add_noise(loader, STEP_SEND, &passage->message);
  } else {
    script->has_peer_noise = true;
  }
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

static bool knows_every_sender(const Transcript *transcript, Failure *failure) {
  for (size_t i = 0; i < transcript->senders.count; i++)
    if (transcript->senders.items[i] == SIDE_NONE)
      return fail(failure,
                  "%s: frame %zu has no direction, and the %s pack cannot tell who sent it",
                  transcript->input->name, i + 1, program_name(transcript->check.program));
  return true;
}

bool script_load(Script *script, Transcript *transcript, Side side, Failure *failure) {
  *script = (Script){.side = side, .ending = transcript->check.facts.ending};
  Loader loader = {script, transcript->describer, pairing_new(transcript->check.facts.is_causal)};
  bool is_loaded = knows_every_sender(transcript, failure) &&
                   transcript_read(transcript, add_passage, &loader, failure);
  link_steps(&loader);
  pairing_free(loader.pairing);
  VEC_FREE(&loader.steps);
  VEC_FREE(&loader.keys);
  return is_loaded;
}

void script_free(Script *script) {
  ids_free(&script->ids);
  arena_free(&script->arena);
}
