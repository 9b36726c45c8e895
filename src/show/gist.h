/* A frame's JSON for a person: a summary on one line (its *gist*), or all of it indented. */
#pragma once

#include "base/map.h"
#include "base/style.h"
#include "engine/describe.h"

/* The members that all frames of one side have alike, such as "jsonrpc":"2.0". Zero it to start. */
typedef struct {
  Map members; /* a hash of the value, by key */
  uint64_t frames;
} Boilerplate;

void boilerplate_learn(Boilerplate *boilerplate, const JsonNode *frame);
bool boilerplate_is_known(const Boilerplate *boilerplate);
void boilerplate_free(Boilerplate *boilerplate);

/* Appends `id=7 params={name="echo"}`, less the boilerplate and what the label says, and with long
 * values clipped. It stops soon after `out` has `enough` bytes. */
void gist_add(Buf *out, const JsonNode *frame, Description description,
              const Boilerplate *boilerplate, size_t enough);

/* Appends the value indented, each line after `margin` spaces. */
void gist_add_in_full(Page *page, const JsonNode *value, size_t margin);
