/* Writes the trace of one round in memory, and checks it as it grows. The checker reads the very
 * lines that are kept, so magilint finds the same in them, at the same places. */
#pragma once

#include "view/transcript.h"
#include "write/writer.h"

typedef struct {
  const Transcript *fixture;
  Buf trace;
  CheckResult result;
  Checker *checker;
  InputFacts facts;
  CheckOptions options;
  Assembler assembler;
  size_t bytes_fed;
  uint64_t lines_fed;
  int64_t started;
  JsonDoc doc;
  Buf scratch;
} Referee;

/* `program` is the backend's name, for the header. The referee must not be moved afterwards. */
void referee_start(Referee *referee, const Transcript *fixture, const char *program);
void referee_free(Referee *referee);

/* Something that the backend sent, on either of its outputs. */
void referee_add(Referee *referee, Item item);

/* An ending completes the result, and nothing may follow it. */
void referee_add_event(Referee *referee, TapEvent event);

/* Adds a frame of the client's, unless the rules object: then it returns the rule, and the trace is
 * as it was. If `is_strict`, a note is enough for that. Otherwise it takes a warning or an error,
 * by a rule that the fixture's own client keeps. */
const Rule *referee_offer(Referee *referee, Item frame, bool is_strict);

/* Whether the backend would be blamed for something that it has left open, if the conversation
 * ended here. Unless `frame` is 0, only for what that frame started. */
bool referee_sees_debt(const Referee *referee, uint64_t frame);

/* The first warning or error against the backend, or NULL. `*ours` is set to any against the client
 * that came before it, by a rule that the fixture's own client keeps. */
const Finding *referee_first_finding(const Referee *referee, const Finding **ours);

/* The number of the latest frame. */
static inline uint64_t referee_frames(const Referee *referee) {
  return referee->assembler.frames;
}
