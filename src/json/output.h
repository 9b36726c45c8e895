/* What writing JSON for scripts needs on top of jansson. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/buf.h"

/* A string in which each invalid byte has become U+FFFD. */
json_t *json_of_str(Str text);

/* The same, or null for NULL. */
json_t *json_of_text(const char *text);

/* The same, or null for an empty one. */
json_t *json_of_name(Str name);

/* Null for 0. */
json_t *json_of_ordinal(uint64_t number);

void json_set_count(json_t *object, const char *key, uint64_t count);

/* Appends the document and releases it. Whatever a terminal or a CI runner would act on is written
 * as a \u escape, so the document means the same and is safe to print. */
void json_add_document(Buf *out, json_t *document);
