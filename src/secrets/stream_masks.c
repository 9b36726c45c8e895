#include "secrets/stream_masks.h"

#include "secrets/escapes.h"

typedef struct PieceMask {
  uint32_t node;
  size_t offset;
  Str mask;
  struct PieceMask *next; /* in the same frame */
} PieceMask;

static Str key_of(const uint64_t *frame_number) {
  return (Str){(const char *)frame_number, sizeof *frame_number};
}

void stream_masks_add(StreamMasks *masks, uint64_t frame_number, uint32_t node, size_t offset,
                      Str mask) {
  PieceMask **list = MAP_PUT(&masks->by_frame, key_of(&frame_number), PieceMask *);
  PieceMask *added = ARENA_NEW(&masks->arena, PieceMask);
  *added = (PieceMask){node, offset, arena_str(&masks->arena, mask), *list};
  *list = added;
}

bool stream_masks_cover(const StreamMasks *masks, uint64_t frame_number) {
  return map_find(&masks->by_frame, key_of(&frame_number));
}

/* A mask that does not fit is of a file that has changed since it was scanned. */
static void apply(const PieceMask *piece, const JsonNode *frame, char *text) {
  if (piece->node >= frame->span || frame[piece->node].type != NODE_STRING)
    return;
  Str original = json_raw_string(&frame[piece->node]);
  char *string = text + (original.data - frame->text);
  Buf decoded = {0};
  if (piece->offset + piece->mask.size <=
      escapes_add_decoded(&decoded, (Str){string, original.size})) {
    memcpy(decoded.data + piece->offset, piece->mask.data, piece->mask.size);
    escapes_write_back(string, original.size, buf_str(&decoded));
  }
  buf_free(&decoded);
}

void stream_masks_apply(const StreamMasks *masks, uint64_t frame_number, const JsonNode *frame,
                        char *text) {
  PieceMask **list = map_get(&masks->by_frame, key_of(&frame_number));
  for (const PieceMask *piece = list ? *list : NULL; piece; piece = piece->next)
    apply(piece, frame, text);
}

void stream_masks_free(StreamMasks *masks) {
  map_free(&masks->by_frame);
  arena_free(&masks->arena);
}
