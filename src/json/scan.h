/* The model of src/json, and its scanner for RFC 8259.
 *
 * A linter needs what JSON libraries drop: the position of each value, repeated keys, depth, and
 * numbers of any size. So the scanner builds no tree and copies nothing. It fills a flat array with
 * one *node* for each value, in the order of the text, and each node points at its own text
 * (node.h). A string or a number is decoded only when someone asks for it (escape.h).
 *
 *     {"id":7,"tags":["a"]}      nodes:  0 object   1 number   2 array   3 string
 *
 * The messages of a conversation mostly differ from earlier ones only in their strings and numbers,
 * and so do the objects in an array. The scanner keeps *templates* of the common ones (template.h),
 * and just compares the text between those values.
 *
 * JSON for scripts is written with jansson (output.h). */
#pragma once

#include "json/node.h"

typedef enum {
  SCAN_OK,
  SCAN_BAD_UTF8,   /* well formed otherwise, so the nodes can be used */
  SCAN_INCOMPLETE, /* the text ends, and more of it could still make a value */
  SCAN_INVALID,
  SCAN_OVER_LIMIT, /* of nesting, values or bytes */
} ScanStatus;

typedef struct Templates Templates;

/* The outcome of the latest scan. A zeroed one is ready; reuse it, and it stops allocating. */
typedef struct {
  JsonNode *nodes; /* nodes[0] is the value */
  size_t capacity;
  const char *end;          /* just after the value */
  size_t newlines;          /* LFs from the start of the text to `end` */
  const JsonNode *repeated; /* a member whose key came earlier in its object, or NULL */
  const char *problem;      /* unless SCAN_OK: the cause, such as "trailing comma" */
  const char *problem_at;   /* and where in the text */
  Templates *templates;
  uint32_t misses; /* objects so far that fitted no template */
} JsonDoc;

/* Scans the first value of `text`, after any white space. A number that reaches the end of the text
 * counts as whole. The nodes borrow `text` and last until the next scan. */
ScanStatus json_scan_first(JsonDoc *doc, Str text);

/* The same, but only white space may follow the value. */
ScanStatus json_scan(JsonDoc *doc, Str text);

void json_doc_free(JsonDoc *doc);
