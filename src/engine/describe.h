/* What a pack says about one frame, from that frame alone: its `on describe` handlers. */
#pragma once

#include "lang/builtins.h"
#include "lang/catalog.h"
#include "wire/item.h"

typedef struct {
  MarkKind kind;
  Str text;
  const JsonNode *node; /* within the frame, or NULL */
  Str other_key;        /* of a reply: the key to try when no request has `text`; may be empty */
  uint32_t span;        /* of a counter: how many numbers the frame takes */
} Mark;

/* Whether it holds the key that pairs a request with its reply. */
static inline bool mark_is_key(const Mark *mark) {
  return mark->kind == MARK_REQUEST || mark->kind == MARK_REPLY;
}

typedef struct {
  Str label; /* empty when the pack gave none */
  Str about; /* the tool, resource or the like that the frame names; often empty */
  const Mark *marks;
  size_t count;
} Description;

typedef struct Describer Describer;

Describer *describer_new(const Program *program);
void describer_free(Describer *describer);

/* The description lasts until the next call. */
Description describe_frame(Describer *describer, const JsonNode *frame, Side side);

/* The same for a frame of the input. Of those who ask in turn about one, only the first waits. */
Description describe_item(Describer *describer, const Item *frame);

/* Whether the frame with this description has anything for describe_mask_secrets to look at. */
bool describe_shows_secrets(Description description, const JsonNode *frame);

/* Masks the frame's secrets, by path and by shape, in `text`: a copy of the frame's own text. */
void describe_mask_secrets(Describer *describer, const JsonNode *frame, Side side, char *text);
