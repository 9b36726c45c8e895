#include "secrets/stream.h"

#include <ctype.h>

#include "base/arena.h"
#include "base/limits.h"
#include "secrets/escapes.h"
#include "secrets/patterns.h"

/* Enough of the text before a secret to tell whether it starts a word, also after a colour code. */
enum { CONTEXT_BYTES = 32 };

/* Undecided text is searched again with every piece until it is this long. After that it must grow
 * by a fraction first, which keeps the cost linear for a long key that comes a letter at a time. */
enum { SHORT_TEXT_BYTES = 256, GROWTH_DIVISOR = 8 };

/* A stream keeps no more spare room than this, whatever the size of its earlier pieces. */
enum { SPARE_BYTES = 1024 };

/* A piece, or the end of one. */
typedef struct {
  Location location;
  uint32_t node;   /* the string's index within its frame */
  size_t dropped;  /* how many of its bytes came before what the stream still holds */
  size_t size;     /* of the rest */
  bool is_starred; /* stream_scanner_mask_undecided has seen it */
} HeldPiece;

typedef struct {
  Buf text;              /* the strings of the pieces, decoded once and joined */
  VEC(HeldPiece) pieces; /* their sizes add up to that of `text` */
  size_t decided;        /* no secret that is yet to be found starts before this offset */
  bool is_suspect;       /* what follows that has begun as a secret does */
  size_t next_search_size;
} JoinedText;

static void mask_pieces_alone(const JoinedText *stream, char *text) {
  VEC_EACH (piece, &stream->pieces) {
    secrets_mask_all(text, piece->size);
    text += piece->size;
  }
}

static bool differ_within(const Secret *secret, const char *a, const char *b) {
  return memcmp(a + secret->start, b + secret->start, secret->end - secret->start) != 0;
}

/* Shares out the mask of one secret among its pieces. The first starts at `start` in `masked`. */
static void add_masks(StreamMasks *masks, const HeldPiece *piece, size_t start,
                      const Secret *secret, const char *masked) {
  for (; start < secret->end; start += piece->size, piece++) {
    size_t from = MAX_OF(start, secret->start);
    size_t to = MIN_OF(start + piece->size, secret->end);
    stream_masks_add(masks, piece->location.frame, piece->node, piece->dropped + from - start,
                     (Str){masked + from, to - from});
  }
}

/* Every frame is also searched and masked by itself. Comparing with what that does to the pieces
 * shows which secrets it would miss, and which it would mask only in part. */
static void take_secrets(StreamScanner *scanner, const JoinedText *stream,
                         const SecretList *found) {
  Arena copies = {0};
  char *alone = arena_copy(&copies, stream->text.data, stream->text.size);
  char *joined = arena_copy(&copies, stream->text.data, stream->text.size);
  mask_pieces_alone(stream, alone);

  const HeldPiece *piece = stream->pieces.items;
  size_t start = 0;
  VEC_EACH (secret, found) {
    for (; start + piece->size <= secret->start; piece++)
      start += piece->size;
    secret_mask(joined + secret->start, secret->end - secret->start);
    if (!differ_within(secret, alone, stream->text.data))
      VEC_PUSH(&scanner->found, (StreamSecret){secret->kind, piece->location});
    if (scanner->masks && piece->location.frame && differ_within(secret, alone, joined))
      add_masks(scanner->masks, piece, start, secret, joined);
  }
  arena_free(&copies);
}

static void release_spare_room(JoinedText *stream) {
  Buf *text = &stream->text;
  if (text->capacity <= 2 * text->size + SPARE_BYTES)
    return;
  text->capacity = text->size + 1;
  text->data = mem_resize(text->data, text->capacity, 1);
  stream->pieces.capacity = stream->pieces.count + 1;
  stream->pieces.items =
      mem_resize(stream->pieces.items, stream->pieces.capacity, sizeof(HeldPiece));
}

/* `size` is less than that of the text, so a piece remains. */
static void drop_start(JoinedText *stream, size_t size) {
  buf_drop(&stream->text, size);
  HeldPiece *piece = stream->pieces.items;
  for (; piece->size <= size; piece++, stream->pieces.count--)
    size -= piece->size;
  piece->dropped += size;
  piece->size -= size;
  memmove(stream->pieces.items, piece, stream->pieces.count * sizeof *piece);
  release_spare_room(stream);
}

/* The joined text may be JSON itself, as a tool call's arguments are, so it is decoded again. */
static void search(StreamScanner *scanner, JoinedText *stream, bool may_continue) {
  Str text = buf_str(&stream->text);
  Buf memory = {0};
  size_t offset = escapes_decode_all((Str){text.data, stream->decided}, &memory).size;
  Str decoded = escapes_decode_all(text, &memory);
  if (may_continue)
    decoded.size = MAX_OF(escapes_complete_size(decoded), offset);
  SecretList found = {0};
  offset = patterns_search(decoded, offset, may_continue, &found);
  stream->is_suspect = may_continue && patterns_is_unfinished_at(decoded, offset);
  buf_free(&memory);

  escapes_trace_back(text, found.items, found.count);
  if (found.count)
    take_secrets(scanner, stream, &found);
  VEC_FREE(&found);

  Secret context = {offset - MIN_OF(offset, (size_t)CONTEXT_BYTES), offset};
  escapes_trace_back(text, &context, 1);
  drop_start(stream, context.start);
  scanner->held_bytes -= context.start;
  stream->decided = context.end - context.start;
  size_t size = stream->text.size;
  stream->next_search_size = size > SHORT_TEXT_BYTES ? size + size / GROWTH_DIVISOR : 0;
}

static void end_text(StreamScanner *scanner, MapEntry *entry) {
  JoinedText *stream = map_block(entry);
  search(scanner, stream, false);
  scanner->held_bytes -= stream->text.size;
  buf_free(&stream->text);
  VEC_FREE(&stream->pieces);
  map_remove(&scanner->streams, entry);
}

/* Makes the stream the newest in the map, and so the last to be given up. */
static JoinedText *stream_for(StreamScanner *scanner, Str key) {
  MapEntry *entry = map_obtain(&scanner->streams, key, sizeof(JoinedText));
  if (entry == scanner->streams.newest)
    return map_block(entry);
  JoinedText kept = *(JoinedText *)map_block(entry);
  map_remove(&scanner->streams, entry);
  JoinedText *stream = MAP_PUT(&scanner->streams, key, JoinedText);
  *stream = kept;
  return stream;
}

void stream_scanner_add(StreamScanner *scanner, Str key, Str written, uint32_t node,
                        Location location) {
  if (!written.size)
    return;
  JoinedText *stream = stream_for(scanner, key);
  size_t size = escapes_add_decoded(&stream->text, written);
  VEC_PUSH(&stream->pieces, (HeldPiece){location, node, 0, size});
  scanner->held_bytes += size;
  if (stream->text.size >= stream->next_search_size)
    search(scanner, stream, true);
  while (scanner->streams.count > LIMIT_SECRET_STREAMS ||
         scanner->held_bytes > LIMIT_SECRET_STREAM_BYTES)
    end_text(scanner, scanner->streams.oldest);
}

void stream_scanner_mask_undecided(StreamScanner *scanner) {
  Buf masked = {0};
  for (MapEntry *entry = scanner->streams.oldest; entry && scanner->masks; entry = entry->newer) {
    JoinedText *stream = map_block(entry);
    if (!stream->is_suspect)
      continue;
    masked.size = 0;
    buf_add(&masked, buf_str(&stream->text));
    for (size_t i = stream->decided; i < masked.size; i++)
      if (isalnum((unsigned char)masked.data[i]))
        masked.data[i] = '*';
    size_t start = 0;
    VEC_EACH (piece, &stream->pieces) {
      size_t end = start + piece->size;
      if (end > stream->decided && !piece->is_starred && piece->location.frame)
        add_masks(scanner->masks, piece, start, &(Secret){stream->decided, end}, masked.data);
      piece->is_starred = true;
      start = end;
    }
  }
  buf_free(&masked);
}

void stream_scanner_end(StreamScanner *scanner, Str key) {
  MapEntry *entry = map_find(&scanner->streams, key);
  if (entry)
    end_text(scanner, entry);
}

void stream_scanner_finish(StreamScanner *scanner) {
  while (scanner->streams.count)
    end_text(scanner, scanner->streams.oldest);
}

void stream_scanner_free(StreamScanner *scanner) {
  stream_scanner_finish(scanner);
  map_free(&scanner->streams);
  VEC_FREE(&scanner->found);
}
