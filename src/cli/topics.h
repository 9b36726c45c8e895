/* What each frame of an input was about, in terms that another recording would repeat. A finding
 * may be placed at a frame long gone, so this is remembered for all of them: 8 bytes a frame. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "engine/pairing.h"

/* Each text has its secrets masked, and is "" where there is nothing to say. */
typedef struct {
  const char *label;
  const char *request; /* of a reply: the label of its request */
  const char *about;   /* the frame's or its request's, if it is a plain name and no id */
} FrameTopic;

/* A zeroed one is empty. */
typedef struct {
  VEC(const FrameTopic *) by_frame;
  Map distinct;
  Buf key;
} Topics;

/* `description` is that of the frame with its secrets masked. `answered` is what it completes. */
void topics_add(Topics *topics, const Item *frame, Description description, Exchanges answered);

/* One of empty texts for frame 0, and for a frame that was not added. */
const FrameTopic *topics_at(const Topics *topics, uint64_t frame);

void topics_free(Topics *topics);

/* Whether the text is a name that a programmer chose, as far as its looks can tell. Ids, files and
 * addresses have digits or other punctuation, and may differ in the next recording. */
bool is_plain_name(Str text);
