#include "replay/script.h"

#include <signal.h>

#include "engine/pairing.h"
#include "view/marks.h"

typedef struct {
  Script *script;
  Pairing *pairing;
  VEC(Step *) steps; /* NULL where one has moved to a later place */
  VEC(Step *) frames;
} Loader;

static Step *add_step(Loader *loader, StepKind kind) {
  Step *step = ARENA_NEW(&loader->script->arena, Step);
  step->kind = kind;
  step->order = loader->steps.count;
  VEC_PUSH(&loader->steps, step);
  return step;
}

static Step *add_message(Loader *loader, StepKind kind, const WireMessage *message) {
  Arena *arena = &loader->script->arena;
  Step *step = add_step(loader, kind);
  step->message =
      (WireMessage){message->framing, message->is_plain, arena_str(arena, message->head),
                    arena_str(arena, message->body), arena_str(arena, message->tail)};
  return step;
}

static void join(Loader *loader, Step *request, Step *reply) {
  /* Some recorders log a reply ahead of its request, an order that no live peer can follow. */
  if (reply->order < request->order) {
    loader->steps.items[reply->order] = NULL;
    reply->order = loader->steps.count;
    VEC_PUSH(&loader->steps, reply);
  }
  if (!request->reply)
    request->reply = reply;
  if (reply->request)
    return;
  reply->request = request;
  if (request->reply != reply) {
    reply->next_reply = request->reply->next_reply;
    request->reply->next_reply = reply;
  }
}

static void add_frame(Loader *loader, const Passage *passage) {
  Script *script = loader->script;
  Description description = passage->description;
  Step *step = add_message(loader, passage->side == script->side ? STEP_SEND : STEP_EXPECT,
                           &passage->message);
  VEC_PUSH(&loader->frames, step);
  step->frame = loader->frames.count;
  step->label = arena_str(&script->arena, description.label);
  step->ids = frame_ids_find(passage->message.frame, description, &script->arena);
  step->is_request = marks_include(description, MARK_REQUEST);
  step->is_piece = !step->is_request && marks_include(description, MARK_STREAM);

  Item item = {.side = passage->side, .frame = step->frame, .time = NO_TIME};
  Exchanges exchanges = pairing_add(loader->pairing, &item, description);
  for (size_t i = 0; i < exchanges.count; i++)
    join(loader, loader->frames.items[exchanges.items[i].request - 1],
         loader->frames.items[exchanges.items[i].reply - 1]);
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
      add_message(loader, STEP_STDERR, &passage->message);
  } else if (passage->message.frame) {
    add_frame(loader, passage);
  } else if (passage->side == script->side) {
    add_message(loader, STEP_SEND, &passage->message);
  } else {
    script->has_peer_noise = true;
  }
}

static void link_steps(const Loader *loader) {
  Script *script = loader->script;
  Step **end = &script->first;
  for (size_t i = 0; i < loader->steps.count; i++) {
    Step *step = loader->steps.items[i];
    if (!step)
      continue;
    *end = step;
    end = &step->next;
    step->turn = script->own_frames;
    script->own_frames += step->kind == STEP_SEND && step->frame;
    if (step->kind == STEP_EXPECT && !step->request) {
      Alike *alike = MAP_PUT(&script->by_label, step->label, Alike);
      *(alike->last ? &alike->last->next_alike : &alike->first) = step;
      alike->last = step;
    }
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
  Loader loader = {script, pairing_new(transcript->check.facts.is_causal)};
  bool is_loaded = knows_every_sender(transcript, failure) &&
                   transcript_read(transcript, add_passage, &loader, failure);
  link_steps(&loader);
  pairing_free(loader.pairing);
  VEC_FREE(&loader.steps);
  VEC_FREE(&loader.frames);
  return is_loaded;
}

void script_free(Script *script) {
  map_free(&script->by_label);
  arena_free(&script->arena);
}
