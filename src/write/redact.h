/* Masks the secrets in messages on their way into a trace. Sizes and framing stay as they were. */
#pragma once

#include "wire/framer.h"
#include "json/scan.h"

/* Masks what is secret by its place in a frame, which takes knowledge of the protocol. Each trace
 * has a state of its own, which sees its frames in order. */
typedef struct {
  void *(*open)(void);
  /* `text` is the frame's own text, to be changed in place. */
  void (*mask)(void *state, const JsonNode *frame, Side side, char *text);
  void (*close)(void *state);
} PathMasker;

typedef struct {
  const PathMasker *masker;
  void *state;
  JsonDoc doc;
} Redactor;

/* Loads the patterns that all redactors share. A program that goes on after running out of memory
 * must call this first, since a load that was cut short would block every later one. */
void redact_prepare(void);

/* `masker` may be NULL. A zeroed Redactor can be freed too. */
void redactor_init(Redactor *redactor, const PathMasker *masker);
void redactor_free(Redactor *redactor);

/* `bytes` are all of `message`, which may be unfinished. */
void redact_message(Redactor *redactor, Side side, const MessageSizes *message, char *bytes);
