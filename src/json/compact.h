/* A value as it was written, less the white space between its tokens. */
#pragma once

#include "json/node.h"

size_t json_compact_size(const JsonNode *node);
void json_add_compact(Buf *out, const JsonNode *node);
