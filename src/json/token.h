/* The scanner's lower half: strings, numbers and words. A function that scans a token takes its
 * start and returns its end, or NULL after a problem. */
#pragma once

#include "json/plain.h"
#include "json/scan.h"

typedef struct {
  JsonDoc *doc;
  const char *end;
  ScanStatus status;
  uint32_t spaces;   /* runs of white space so far */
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

const char *scan_string(Scanner *scanner, const char *at, bool *is_escaped);

/* Sets the type of `node`, and adds to its flags. */
const char *scan_any_scalar(Scanner *scanner, const char *at, JsonNode *node);

/* The same, but quick for plain ASCII and for digits alone. `last` is the text's last byte. */
static ALWAYS_INLINE const char *scan_scalar(Scanner *scanner, const char *at, const char *last,
                                             JsonNode *node) {
  if (at < last && *at == '"') {
    const char *end = json_skip_plain(at + 1, last);
    if (*end == '"') {
      node->type = NODE_STRING;
      return end + 1;
    }
  } else if (at < last && *at >= '1' && *at <= '9') {
    const char *end = at + 1;
    while (end < last && char_is_digit(*end))
      end++;
    if (*end == ',' || *end == '}') {
      node->type = NODE_NUMBER;
      return end;
    }
  }
  return scan_any_scalar(scanner, at, node);
}
