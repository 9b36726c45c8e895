/* The masks for secrets that are spread over the pieces of a stream: which characters to overwrite,
 * in which string of which frame. A StreamScanner (stream.h) collects them. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "json/node.h"

/* A zeroed one is empty. */
typedef struct {
  Map by_frame;
  Arena arena;
} StreamMasks;

/* `node` is the string's index within the frame, and `offset` counts its bytes as decoded. */
void stream_masks_add(StreamMasks *masks, uint64_t frame_number, uint32_t node, size_t offset,
                      Str mask);

/* Whether there is any for that frame. */
bool stream_masks_cover(const StreamMasks *masks, uint64_t frame_number);

/* Masks that frame's pieces in `text`, which is the frame's text or a copy. The frame may have been
 * made compact, or masked by itself, since it was scanned. */
void stream_masks_apply(const StreamMasks *masks, uint64_t frame_number, const JsonNode *frame,
                        char *text);

void stream_masks_free(StreamMasks *masks);
