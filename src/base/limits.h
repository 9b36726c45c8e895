/* What we refuse to go beyond. Each limit has a line in doc/limits.md and a test on either side. */
#pragma once

#include <stddef.h>

#define MIB ((size_t)1 << 20)

#define LIMIT_FRAME_BYTES (256 * MIB)
#define LIMIT_FRAME_VALUES 16000000 /* bounds the scanner's nodes, at 32 bytes each */
#define LIMIT_NESTING 1024
#define LIMIT_STATE_BYTES (1024 * MIB)
#define LIMIT_ZSTD_WINDOW_LOG 27 /* 128 MiB */
#define LIMIT_PATTERN_STEPS 10000000
#define LIMIT_FINDINGS_PER_RULE 1000 /* in one input; the rest are only counted */
#define LIMIT_RULE_NESTING 400       /* of expressions, blocks and calls in a pack */
