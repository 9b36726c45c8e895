/* The tree is a treap: in the order of the text from left to right, and a heap by random priority,
 * which keeps it shallow whatever the order of changes. No character and no "\r\n" is divided
 * between pieces, so what is counted in each piece adds up to the whole. */
#include "base/rope.h"

#include <stdlib.h>

#include "base/block.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/utf8.h"

enum {
  PIECE_MAX = 1024,
  /* A change cuts the pieces within this distance anew, so that small ones never pile up. */
  MARGIN = PIECE_MAX / 16,
  MALLOC_OVERHEAD = 16,
};

/* What is counted: the code units of each RopeEncoding, and line breaks. */
enum { BYTES = ROPE_UTF8, BREAKS = ROPE_UTF32 + 1, MEASURES };

/* Adding two of these adds each measure. */
typedef uint32_t Counts __attribute__((vector_size(MEASURES * sizeof(uint32_t)), aligned(4)));

/* Where a line break ends: how many units of each encoding its piece has up to there. */
typedef struct {
  uint16_t units[BREAKS];
} BreakEnd;

typedef struct RopeNode {
  struct RopeNode *left, *right;
  Counts total; /* of this piece and both subtrees */
  Counts own;
  uint32_t priority;
  BreakEnd breaks[]; /* own[BREAKS] of them, and then the piece's bytes */
} RopeNode;

static Counts total(const RopeNode *node) {
  return node ? node->total : (Counts){0};
}

static Str piece_of(const RopeNode *node) {
  return (Str){(const char *)&node->breaks[node->own[BREAKS]], node->own[BYTES]};
}

static size_t node_size(Counts own) {
  return sizeof(RopeNode) + own[BREAKS] * sizeof(BreakEnd) + own[BYTES];
}

/* ---- Counting within a piece. */

static bool starts_surrogate_pair(char byte) {
  return (unsigned char)byte >= 0xF0;
}

size_t rope_code_units(Str text, RopeEncoding encoding) {
  size_t units = encoding == ROPE_UTF8 ? text.size : utf8_count(text);
  if (encoding == ROPE_UTF16)
    for (size_t i = utf8_ascii_size(text); i < text.size; i++)
      units += starts_surrogate_pair(text.data[i]);
  return units;
}

/* Counts a piece, and notes where its line breaks end. Only line breaks and bytes above ASCII need
 * a look of their own. */
static Counts measure_piece(Str piece, BreakEnd *breaks) {
  const char *end = piece.data + piece.size;
  uint32_t count = 0;
  uint32_t continuations = 0;
  uint32_t pairs = 0;
  for (const char *start = piece.data; start < end; start += BLOCK_SIZE) {
    Block block = block_before(start, end);
    uint32_t notable = block_mask((block < 0) | (block == '\n') | (block == '\r'));
    for (; notable; notable &= notable - 1) {
      const char *at = start + mask_first(notable);
      if (*at & 0x80) {
        continuations += utf8_is_continuation(*at);
        pairs += starts_surrogate_pair(*at);
      } else if (*at == '\n' || at + 1 == end || at[1] != '\n') {
        uint16_t bytes = (uint16_t)(at + 1 - piece.data);
        uint16_t characters = (uint16_t)(bytes - continuations);
        breaks[count++] = (BreakEnd){{bytes, (uint16_t)(characters + pairs), characters}};
      }
    }
  }
  uint32_t characters = (uint32_t)piece.size - continuations;
  return (Counts){(uint32_t)piece.size, characters + pairs, characters, count};
}

/* ---- The tree. */

static RopeNode *recount(RopeNode *node) {
  node->total = total(node->left) + node->own + total(node->right);
  return node;
}

static RopeNode *node_new(Rope *rope, Str piece) {
  BreakEnd breaks[PIECE_MAX];
  Counts own = measure_piece(piece, breaks);
  RopeNode *node = mem_alloc(node_size(own));
  *node =
      (RopeNode){.total = own, .own = own, .priority = (uint32_t)hash_pair(0, rope->pieces_made++)};
  memcpy(node->breaks, breaks, own[BREAKS] * sizeof *breaks);
  memcpy(&node->breaks[own[BREAKS]], piece.data, piece.size);
  rope->held += node_size(own) + MALLOC_OVERHEAD;
  return node;
}

static void free_tree(Rope *rope, RopeNode *node) {
  if (!node)
    return;
  free_tree(rope, node->left);
  free_tree(rope, node->right);
  rope->held -= node_size(node->own) + MALLOC_OVERHEAD;
  free(node);
}

static RopeNode *join(RopeNode *left, RopeNode *right) {
  if (!left || !right)
    return left ? left : right;
  if (left->priority > right->priority) {
    left->right = join(left->right, right);
    return recount(left);
  }
  right->left = join(left, right->left);
  return recount(right);
}

/* Takes the pieces that end at or before `offset` out of `*tree`, and returns them. */
static RopeNode *split_off(RopeNode **tree, size_t offset) {
  RopeNode *node = *tree;
  if (!node)
    return NULL;
  size_t end = total(node->left)[BYTES] + node->own[BYTES];
  if (offset < end) {
    RopeNode *taken = split_off(&node->left, offset);
    recount(node);
    return taken;
  }
  *tree = node->right;
  node->right = split_off(tree, offset - end);
  return recount(node);
}

typedef struct {
  const RopeNode *node;
  Counts before; /* what lies ahead of its piece */
} Found;

/* The piece that holds the unit with that index, or else the last. The tree is not empty. */
static ALWAYS_INLINE Found find(const RopeNode *node, int measure, size_t index) {
  for (Counts before = {0};;) {
    if (node->left) {
      if (index < node->left->total[measure]) {
        node = node->left;
        continue;
      }
      index -= node->left->total[measure];
      before += node->left->total;
    }
    if (index < node->own[measure] || !node->right)
      return (Found){node, before};
    index -= node->own[measure];
    before += node->own;
    node = node->right;
  }
}

size_t rope_size(const Rope *rope) {
  return total(rope->root)[BYTES];
}

size_t rope_lines(const Rope *rope) {
  return (size_t)total(rope->root)[BREAKS] + 1;
}

void rope_free(Rope *rope) {
  free_tree(rope, rope->root);
  rope->root = NULL;
}

/* ---- Reading and changing. */

void rope_read(const Rope *rope, size_t from, size_t to, Buf *out) {
  while (rope->root && from < to) {
    Found found = find(rope->root, BYTES, from);
    Str part = str_after(piece_of(found.node), from - found.before[BYTES]);
    part.size = MIN_OF(part.size, to - from);
    buf_add(out, part);
    from += part.size;
  }
}

/* The size of the first of the about equal pieces that `text` is cut into. */
static size_t first_piece_size(Str text) {
  size_t pieces = (text.size + PIECE_MAX - 1) / PIECE_MAX;
  size_t size = text.size / pieces;
  if (size == text.size)
    return size;
  for (int i = 1; i < UTF8_MAX_BYTES && utf8_is_continuation(text.data[size]); i++)
    size--;
  return size - (text.data[size - 1] == '\r' && text.data[size] == '\n');
}

static RopeNode *tree_of(Rope *rope, Str text) {
  RopeNode *tree = NULL;
  for (size_t size; text.size; text = str_after(text, size)) {
    size = first_piece_size(text);
    tree = join(tree, node_new(rope, (Str){text.data, size}));
  }
  return tree;
}

void rope_replace(Rope *rope, size_t from, size_t to, Str text) {
  size_t start = 0;
  size_t end = 0;
  if (rope->root) {
    start = find(rope->root, BYTES, from - MIN_OF(from, MARGIN)).before[BYTES];
    Found last = find(rope->root, BYTES, to + MARGIN);
    end = last.before[BYTES] + last.node->own[BYTES];
  }
  Buf changed = {0};
  buf_reserve(&changed, end - start + text.size);
  rope_read(rope, start, from, &changed);
  buf_add(&changed, text);
  rope_read(rope, to, end, &changed);

  RopeNode *ahead = split_off(&rope->root, start);
  free_tree(rope, split_off(&rope->root, end - start));
  rope->root = join(join(ahead, tree_of(rope, buf_str(&changed))), rope->root);
  buf_free(&changed);
}

/* ---- Lines and columns. */

/* A place in the text: how many bytes lie ahead of it, and how many units of some encoding. */
typedef struct {
  size_t bytes, units;
} Point;

/* A line, without its line break. */
typedef struct {
  Point start, end;
} RopeLine;

/* The end of the line break with that index, which lies in the piece that was found. */
static ALWAYS_INLINE Point end_of_break(const Found *found, size_t index, RopeEncoding encoding) {
  const uint16_t *units = found->node->breaks[index - found->before[BREAKS]].units;
  return (Point){found->before[BYTES] + units[BYTES], found->before[encoding] + units[encoding]};
}

static ALWAYS_INLINE Point start_of_break(const Found *found, size_t index, RopeEncoding encoding) {
  Point end = end_of_break(found, index, encoding);
  Str ahead = {piece_of(found->node).data, end.bytes - found->before[BYTES]};
  size_t size = str_ends_with(ahead, STR("\r\n")) ? 2 : 1;
  return (Point){end.bytes - size, end.units - size};
}

/* Finds a line that exists, and the piece in which it ends. The tree is not empty. */
static ALWAYS_INLINE RopeLine find_line(const RopeNode *root, size_t line, RopeEncoding encoding,
                                        Found *last) {
  *last = find(root, BREAKS, line);
  RopeLine found = {.end = line < root->total[BREAKS]
                               ? start_of_break(last, line, encoding)
                               : (Point){root->total[BYTES], root->total[encoding]}};
  if (line > last->before[BREAKS]) {
    found.start = end_of_break(last, line - 1, encoding);
  } else if (line > 0) {
    Found first = find(root, BREAKS, line - 1);
    found.start = end_of_break(&first, line - 1, encoding);
  }
  return found;
}

size_t rope_line_width(const Rope *rope, size_t line, RopeEncoding encoding) {
  if (!rope->root)
    return 0;
  Found last;
  RopeLine found = find_line(rope->root, line, encoding, &last);
  return found.end.units - found.start.units;
}

/* Walks from `from` to the UTF-16 or UTF-32 unit with that index, within the piece that holds both.
 * False when no character starts there. */
static bool walk_to_unit(const Found *found, Point from, size_t index, RopeEncoding encoding,
                         size_t *offset) {
  Str piece = piece_of(found->node);
  const char *at = piece.data + (from.bytes - found->before[BYTES]);
  size_t units = from.units;
  while (units < index || (units == index && utf8_is_continuation(*at))) {
    if (*at & 0x80) {
      units += !utf8_is_continuation(*at) + (encoding == ROPE_UTF16 && starts_surrogate_pair(*at));
      at++;
      continue;
    }
    uint32_t wide = block_mask(block_before(at, piece.data + piece.size) < 0);
    size_t ascii = MIN_OF(mask_first(wide | 1U << BLOCK_SIZE), index - units);
    at += ascii;
    units += ascii;
  }
  *offset = found->before[BYTES] + (size_t)(at - piece.data);
  return units == index;
}

bool rope_offset(const Rope *rope, size_t line, size_t column, RopeEncoding encoding,
                 size_t *offset) {
  *offset = rope_size(rope);
  if (!rope->root || line >= rope_lines(rope))
    return true;
  Found piece;
  RopeLine found = find_line(rope->root, line, encoding, &piece);
  *offset = found.end.bytes;
  if (column >= found.end.units - found.start.units)
    return true;
  size_t index = found.start.units + column;
  if (index < piece.before[encoding])
    piece = find(rope->root, (int)encoding, index);
  if (encoding == ROPE_UTF8) {
    *offset = index;
    return !utf8_is_continuation(piece_of(piece.node).data[index - piece.before[BYTES]]);
  }
  Point piece_start = {piece.before[BYTES], piece.before[encoding]};
  return walk_to_unit(&piece, found.start.bytes > piece_start.bytes ? found.start : piece_start,
                      index, encoding, offset);
}
