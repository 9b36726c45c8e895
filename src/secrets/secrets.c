#include "secrets/secrets.h"

#include "secrets/escapes.h"
#include "secrets/mask.h"
#include "secrets/patterns.h"

/* The offsets are in the decoded text. */
static SecretList find_decoded(Str text) {
  Buf memory = {0};
  SecretList found = {0};
  patterns_search(escapes_decode_all(text, &memory), 0, false, &found);
  buf_free(&memory);
  return found;
}

SecretList secrets_find(Str text) {
  SecretList found = find_decoded(text);
  escapes_trace_back(text, found.items, found.count);
  return found;
}

bool secrets_exist(Str text) {
  SecretList found = find_decoded(text);
  free(found.items);
  return found.count > 0;
}

static bool holds_when_decoded(bool (*test)(Str), Str text) {
  Buf memory = {0};
  bool holds = test(escapes_decode_all(text, &memory));
  buf_free(&memory);
  return holds;
}

bool secret_is_placeholder(Str text) {
  return holds_when_decoded(patterns_is_placeholder, text);
}

bool secret_is_mask(Str text) {
  return holds_when_decoded(mask_matches, text);
}

/* Masks the innermost level, and then spells the change out through each level around it. */
static void mask_levels(char *secret, size_t size, int levels) {
  Buf decoded = {0};
  if (levels > 0 && escapes_exist((Str){secret, size})) {
    escapes_add_decoded(&decoded, (Str){secret, size});
    mask_levels(decoded.data, decoded.size, levels - 1);
    escapes_write_back(secret, size, buf_str(&decoded));
  } else {
    mask_write(secret, size);
  }
  buf_free(&decoded);
}

void secret_mask(char *secret, size_t size) {
  mask_levels(secret, size, ESCAPES_MAX_LEVELS);
}

void secrets_mask_all(char *text, size_t size) {
  SecretList found = secrets_find((Str){text, size});
  VEC_EACH (secret, &found)
    secret_mask(text + secret->start, secret->end - secret->start);
  VEC_FREE(&found);
}

bool secret_line_opens_key(Str line) {
  return str_ends_with(str_trim(line), STR("-----")) && str_find(line, STR("-----BEGIN")) &&
         str_find(line, STR(" PRIVATE KEY"));
}

bool secret_line_closes_key(Str line) {
  return str_find(line, STR("-----END"));
}

void secrets_mask_line(char *data, size_t size, bool *is_in_key) {
  Str line = {data, size};
  *is_in_key = *is_in_key && !secret_line_closes_key(line);
  if (*is_in_key)
    secret_mask(data, size);
  else
    secrets_mask_all(data, size);
  *is_in_key = *is_in_key || secret_line_opens_key(line);
}
