/* The scanner's lower half: strings, numbers and words. A function that scans a token takes its
 * start and returns its end, or NULL after a problem. */
#pragma once

#include "json/plain.h"
#include "json/scan.h"

/* The usual forms of a token are read in whole blocks, with no test for the end of the text at each
 * step. That is safe from any place that has this much text ahead of it. */
enum { SCAN_ROOM = 2 * BLOCK_SIZE };

typedef struct {
  JsonDoc *doc;
  const char *end;
  const char *roomy_end; /* the places before it have SCAN_ROOM */
  const char *compared;  /* how far the latest template came that did not fit */
  ScanStatus status;
  uint32_t spaces;   /* changes with all white space that is passed */
  uint32_t repeated; /* index of the first repeated member, or 0 */
} Scanner;

/* Both note a problem and return NULL. At the end of the text, the second notes that instead. */
__attribute__((cold)) const char *scan_stop(Scanner *scanner, const char *at, ScanStatus status,
                                            const char *problem);
__attribute__((cold)) const char *scan_unexpected(Scanner *scanner, const char *at,
                                                  const char *problem);

/* The byte at `at`, or a NUL at the end: no token starts with or allows one. */
static ALWAYS_INLINE char scan_peek(const Scanner *scanner, const char *at) {
  return at < scanner->end ? *at : (char)0;
}

/* Here `at` may be anywhere among the plain bytes after the opening quote. */
const char *scan_string(Scanner *scanner, const char *at, bool *is_escaped);

/* Like json_skip_plain, from at most one byte after a roomy place. It may give up among the plain
 * bytes, and stops at least three bytes ahead of the end of the text. */
static ALWAYS_INLINE const char *scan_plain_blocks(const Scanner *scanner, const char *at) {
  do {
    uint32_t special = json_special_bytes(at);
    if (special)
      return at + mask_first(special);
    at += BLOCK_SIZE;
  } while (at < scanner->roomy_end);
  return at;
}

/* Each sets the type of `node`, and adds to its flags. For the first, `at` is as for scan_string.
 */
const char *scan_string_value(Scanner *scanner, const char *at, JsonNode *node);
const char *scan_any_scalar(Scanner *scanner, const char *at, JsonNode *node);

/* The same, but quick for plain ASCII and for digits alone. */
static ALWAYS_INLINE const char *scan_scalar(Scanner *scanner, const char *at, JsonNode *node) {
  if (UNLIKELY(at >= scanner->roomy_end))
    return scan_any_scalar(scanner, at, node);
  if (*at == '"') {
    const char *end = scan_plain_blocks(scanner, at + 1);
    if (UNLIKELY(*end != '"'))
      return scan_string_value(scanner, end, node);
    node->type = NODE_STRING;
    return end + 1;
  }
  Block bytes = block_at(at);
  uint32_t digits = mask_first(~block_mask((bytes >= '0') ^ (bytes > '9')));
  char next = at[digits];
  if ((digits == 1 || (digits > 1 && *at != '0')) && (next == ',' || next == '}' || next == ']')) {
    node->type = NODE_NUMBER;
    return at + digits;
  }
  return scan_any_scalar(scanner, at, node);
}
