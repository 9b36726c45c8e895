/* Puts a message together from a template and an entry's fields, and notes where in the file each
 * part of it came from. */
#pragma once

#include "log/entry.h"
#include "json/scan.h"

/* What stands in a message for a value that the log does not hold. */
#define LOG_PLACEHOLDER "(not in the log)"

/* A zeroed one is ready. Its contents last until the next message. */
typedef struct {
  Buf text;
  JsonDoc doc; /* of `text` */
  VEC(SourcePart) parts;
  bool has_placeholder;
} MessageBuilder;

/* False when the result is no JSON, or would be nothing but a placeholder. */
bool builder_fill(MessageBuilder *builder, Str template, const LogEntry *entry);

void builder_free(MessageBuilder *builder);
