/* What we refuse to go beyond. Each limit has a line in doc/limits.md and a test on either side. */
#pragma once

#include <stddef.h>

#define MIB ((size_t)1 << 20)

#define LIMIT_FRAME_BYTES (256 * MIB)
#define LIMIT_FRAME_VALUES 16000000 /* bounds the scanner's nodes, at 32 bytes each */
#define LIMIT_CONNECTIONS 100000    /* in one input */
#define LIMIT_NESTING 1024
#define LIMIT_STATE_BYTES (1024 * MIB)
#define LIMIT_ZSTD_WINDOW_LOG 27 /* 128 MiB */
#define LIMIT_PATTERN_STEPS 10000000
#define LIMIT_FRAME_STEPS 20000000   /* of the rules on one frame, beyond what its size calls for */
#define LIMIT_FINDINGS_PER_RULE 1000 /* in one input; the rest are only counted */
#define LIMIT_POINTER_BYTES 4096     /* a finding with a longer JSON pointer has none */
#define LIMIT_RULE_NESTING 400       /* of expressions, blocks and calls in a pack */
#define LIMIT_SHAPE_NESTING 10000    /* of the types that recursive shapes have in use at once */

/* On one connection. Past these the stream that has been idle longest is searched as if it had
 * ended, and its next piece starts a new text. */
#define LIMIT_SECRET_STREAMS 1024
#define LIMIT_SECRET_STREAM_BYTES (MIB / 4) /* of text that may still turn into a secret */

/* Of a JSON Schema, and of validating one value against it. */
#define LIMIT_SCHEMA_STEPS 1000000
#define LIMIT_SCHEMA_STEPS_PER_BYTE 256 /* of the value, on top of those */
#define LIMIT_SCHEMA_DEPTH 5000         /* subschemas in use at once, which bounds the stack */
#define LIMIT_SCHEMA_OUTCOMES 1000000   /* remembered; past this they are worked out again */
#define LIMIT_SCHEMA_BYTES (256 * MIB)  /* of its patterns; of its URIs; for one match */
#define LIMIT_SCHEMA_URI_BYTES 2048
#define LIMIT_SCHEMA_EXPONENT_DIGITS 15
#define LIMIT_SCHEMA_DIVISOR_DIGITS 100

/* How much text `magitrace reduce` checks before it settles for what it has: a fixed amount, and
 * so many times the input. */
#define LIMIT_REDUCE_BYTES (256 * MIB)
#define LIMIT_REDUCE_PASSES 40

/* Of the HTTP proxy. */
#define LIMIT_HTTP_CLIENTS 4096           /* connections at once */
#define LIMIT_HTTP_HEAD_BYTES (MIB / 32)  /* of a request or a response */
#define LIMIT_HTTP_EARLY_BYTES (16 * MIB) /* of a response whose request is still coming */

#define LIMIT_LOG_SEARCH_BYTES (4 * MIB)    /* for a line that shows a file to be a log */
#define LIMIT_LOG_LINE_BYTES ((size_t)4096) /* what a layout's patterns see of a line */

/* Past these the HTML report keeps the surroundings of the findings, and says what it left out. */
#define LIMIT_HTML_ROWS 200000              /* of one input */
#define LIMIT_HTML_BYTES (64 * MIB)         /* of the frames of all inputs */
#define LIMIT_HTML_LEAST_BYTES (MIB / 4)    /* what each input gets once those are used up */
#define LIMIT_HTML_CLIPPED_BYTES (MIB / 16) /* of one frame, in an input that does not fit */
