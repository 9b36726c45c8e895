/* The tree is a treap: in the order of the text from left to right, and a heap by random priority,
 * which keeps it shallow whatever the order of changes. No character and no "\r\n" is divided
 * between pieces, so what is counted in each piece adds up to the whole. */
#include "base/rope.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/mem.h"
#include "base/utf8.h"

enum {
  PIECE_MAX = 1024,
  /* A change cuts the pieces within this distance anew, so that small ones never pile up. */
  MARGIN = PIECE_MAX / 4,
  MALLOC_OVERHEAD = 16,
};

/* What is counted: the code units of each RopeEncoding, and line breaks. */
enum { BYTES = ROPE_UTF8, BREAKS = ROPE_UTF32 + 1, MEASURES };

typedef struct RopeNode {
  struct RopeNode *left, *right;
  uint32_t total[MEASURES]; /* of this piece and both subtrees */
  uint16_t own[MEASURES];
  uint32_t priority;
  char bytes[];
} RopeNode;

static size_t total(const RopeNode *node, int measure) {
  return node ? node->total[measure] : 0;
}

static Str piece_of(const RopeNode *node) {
  return (Str){node->bytes, node->own[BYTES]};
}

static size_t memory_of(const RopeNode *node) {
  return sizeof *node + node->own[BYTES] + MALLOC_OVERHEAD;
}

/* ---- Counting within a piece. */

static bool starts_surrogate_pair(char byte) {
  return (unsigned char)byte >= 0xF0;
}

static size_t count_surrogate_pairs(Str text) {
  const uint64_t each_byte = 0x0101010101010101U;
  size_t count = 0;
  size_t i = 0;
  for (; text.size - i >= sizeof(uint64_t); i += sizeof(uint64_t)) {
    uint64_t word = word_at(text.data + i);
    uint64_t starts = (word & word << 1 & word << 2 & word << 3) >> 7 & each_byte;
    count += starts * each_byte >> 56;
  }
  for (; i < text.size; i++)
    count += starts_surrogate_pair(text.data[i]);
  return count;
}

size_t rope_code_units(Str text, RopeEncoding encoding) {
  size_t characters = encoding == ROPE_UTF8 ? text.size : utf8_count(text);
  return characters + (encoding == ROPE_UTF16 ? count_surrogate_pairs(text) : 0);
}

/* The same for a part of a piece, whose own counts often spare the work. */
static size_t units_in(const RopeNode *node, Str part, RopeEncoding encoding) {
  if (encoding == ROPE_UTF16 && node->own[ROPE_UTF16] == node->own[ROPE_UTF32])
    encoding = ROPE_UTF32;
  return encoding == ROPE_UTF32 && node->own[ROPE_UTF32] == node->own[BYTES]
             ? part.size
             : rope_code_units(part, encoding);
}

/* The first line break of `text`. It is empty, and at the end, if there is none. */
static Str first_break(Str text) {
  const char *feed = memchr(text.data, '\n', text.size);
  size_t searched = feed ? (size_t)(feed - text.data) : text.size;
  const char *carriage_return = memchr(text.data, '\r', searched);
  if (carriage_return)
    return (Str){carriage_return, carriage_return + 1 == feed ? 2 : 1};
  return (Str){text.data + searched, feed ? 1 : 0};
}

static Str after_break(Str text, Str line_break) {
  return str_after(text, (size_t)(line_break.data - text.data) + line_break.size);
}

static size_t count_breaks(Str text) {
  size_t count = 0;
  for (Str found; (found = first_break(text)).size; text = after_break(text, found))
    count++;
  return count;
}

/* ---- The tree. */

static RopeNode *recount(RopeNode *node) {
  for (int measure = 0; measure < MEASURES; measure++)
    node->total[measure] =
        (uint32_t)(total(node->left, measure) + node->own[measure] + total(node->right, measure));
  return node;
}

static RopeNode *node_new(Rope *rope, Str piece) {
  RopeNode *node = mem_alloc(sizeof *node + piece.size);
  *node = (RopeNode){.priority = (uint32_t)hash_pair(0, rope->pieces_made++)};
  memcpy(node->bytes, piece.data, piece.size);
  for (int encoding = ROPE_UTF8; encoding <= ROPE_UTF32; encoding++)
    node->own[encoding] = (uint16_t)rope_code_units(piece, (RopeEncoding)encoding);
  node->own[BREAKS] = (uint16_t)count_breaks(piece);
  rope->held += memory_of(node);
  return recount(node);
}

static void free_tree(Rope *rope, RopeNode *node) {
  if (!node)
    return;
  free_tree(rope, node->left);
  free_tree(rope, node->right);
  rope->held -= memory_of(node);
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
  size_t end = total(node->left, BYTES) + node->own[BYTES];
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
  size_t before[MEASURES]; /* what lies ahead of its piece */
} Found;

/* The piece that holds the unit with that index, or else the last. The tree is not empty. */
static Found find(const RopeNode *node, int measure, size_t index) {
  Found found = {0};
  for (;;) {
    size_t start = found.before[measure] + total(node->left, measure);
    if (index < start) {
      node = node->left;
      continue;
    }
    bool is_here = index < start + node->own[measure] || !node->right;
    for (int each = 0; each < MEASURES; each++)
      found.before[each] += total(node->left, each) + (is_here ? 0 : node->own[each]);
    if (is_here)
      break;
    node = node->right;
  }
  found.node = node;
  return found;
}

size_t rope_size(const Rope *rope) {
  return total(rope->root, BYTES);
}

size_t rope_lines(const Rope *rope) {
  return total(rope->root, BREAKS) + 1;
}

void rope_free(Rope *rope) {
  free_tree(rope, rope->root);
  rope->root = NULL;
}

/* ---- Reading and changing. */

void rope_read(const Rope *rope, size_t from, size_t to, Buf *out) {
  while (from < to) {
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

/* The start or the end of the line break with that index. */
static Point edge_of_break(const Rope *rope, size_t index, bool is_end, RopeEncoding encoding) {
  Found found = find(rope->root, BREAKS, index);
  Str rest = piece_of(found.node);
  Str line_break = first_break(rest);
  for (size_t i = found.before[BREAKS]; i < index; i++) {
    rest = after_break(rest, line_break);
    line_break = first_break(rest);
  }
  Str ahead = str_between(found.node->bytes, line_break.data + (is_end ? line_break.size : 0));
  return (Point){found.before[BYTES] + ahead.size,
                 found.before[encoding] + units_in(found.node, ahead, encoding)};
}

static Point line_start(const Rope *rope, size_t line, RopeEncoding encoding) {
  return line ? edge_of_break(rope, line - 1, true, encoding) : (Point){0};
}

static Point line_end(const Rope *rope, size_t line, RopeEncoding encoding) {
  return line + 1 < rope_lines(rope) ? edge_of_break(rope, line, false, encoding)
                                     : (Point){rope_size(rope), total(rope->root, (int)encoding)};
}

size_t rope_line_width(const Rope *rope, size_t line, RopeEncoding encoding) {
  return line_end(rope, line, encoding).units - line_start(rope, line, encoding).units;
}

/* Finds where the code unit with that index starts. False when no character starts there. */
static bool offset_of_unit(const Rope *rope, size_t index, RopeEncoding encoding, size_t *offset) {
  Found found = find(rope->root, (int)encoding, index);
  const char *bytes = found.node->bytes;
  size_t wanted = index - found.before[encoding];
  if (encoding == ROPE_UTF8) {
    *offset = index;
    return !utf8_is_continuation(bytes[wanted]);
  }
  size_t at = 0;
  size_t units = 0;
  /* A byte adds at most two units, so none of these strides can pass the one that is wanted. */
  for (size_t stride; (stride = (wanted - units) / 2) > 0; at += stride)
    units += units_in(found.node, (Str){bytes + at, stride}, encoding);
  for (; units < wanted || (units == wanted && utf8_is_continuation(bytes[at])); at++)
    units += !utf8_is_continuation(bytes[at]) +
             (encoding == ROPE_UTF16 && starts_surrogate_pair(bytes[at]));
  *offset = found.before[BYTES] + at;
  return units == wanted;
}

bool rope_offset(const Rope *rope, size_t line, size_t column, RopeEncoding encoding,
                 size_t *offset) {
  *offset = rope_size(rope);
  if (line >= rope_lines(rope))
    return true;
  Point start = line_start(rope, line, encoding);
  Point end = line_end(rope, line, encoding);
  *offset = end.bytes;
  return column >= end.units - start.units ||
         offset_of_unit(rope, start.units + column, encoding, offset);
}
