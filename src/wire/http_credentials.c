#include "wire/http_credentials.h"

#include <strings.h>

#include "base/mem.h"

#define IS_ONE_OF(name, words) is_one_of(name, words, COUNT_OF(words))

static bool has_word_at(Str name, size_t at, const char *word) {
  size_t size = strlen(word);
  return name.size - at >= size && strncasecmp(name.data + at, word, size) == 0;
}

static bool is_one_of(Str name, const char *const *words, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (name.size == strlen(words[i]) && has_word_at(name, 0, words[i]))
      return true;
  return false;
}

/* Services name their keys as they please, so a part of the name is enough. */
static bool suggests_credential(Str name) {
  static const char *const parts[] = {"auth",      "cookie",     "token",     "key",  "secret",
                                      "passw",     "credential", "signature", "jwt",  "bearer",
                                      "assertion", "verifier",   "csrf",      "xsrf", "dpop"};
  for (size_t at = 0; at < name.size; at++)
    for (size_t i = 0; i < COUNT_OF(parts); i++)
      if (has_word_at(name, at, parts[i]))
        return true;
  return false;
}

bool http_header_is_credential(Str name) {
  static const char *const challenges[] = {"www-authenticate", "proxy-authenticate"};
  return suggests_credential(name) && !IS_ONE_OF(name, challenges);
}

static bool is_credential_parameter(Str name) {
  /* Some hosts take a server's whole configuration, keys included, in one parameter. */
  static const char *const names[] = {"code", "state", "sig", "pass", "pwd", "ticket", "config"};
  /* An escape could spell any name. */
  return suggests_credential(name) || IS_ONE_OF(name, names) || str_find(name, STR("%"));
}

static size_t size_before(Str text, const char *stops) {
  size_t size = 0;
  while (size < text.size && !(text.data[size] && strchr(stops, text.data[size])))
    size++;
  return size;
}

/* Returns what is left of `target`. */
static Str add_user(Buf *out, Str target) {
  size_t start = size_before(target, "/?#");
  if (!str_starts_with(str_after(target, start), STR("//")))
    return target;
  start += 2;
  size_t end = start + size_before(str_after(target, start), "/?#");
  while (end > start && target.data[end - 1] != '@')
    end--;
  if (end == start)
    return target;
  buf_add(out, (Str){target.data, start});
  buf_add(out, STR(HTTP_HIDDEN "@"));
  return str_after(target, end);
}

void http_add_path(Buf *out, Str target) {
  for (Str rest = add_user(out, target); rest.size;) {
    Str part = {rest.data, size_before(rest, "?&;#")};
    Str name = {part.data, size_before(part, "=")};
    /* An escaped value may be a URL or some JSON, with credentials of its own. */
    bool has_inner = str_find(part, STR("%")) && suggests_credential(part);
    if (name.size < part.size && (is_credential_parameter(name) || has_inner)) {
      part.size = size_before(rest, "&#");
      buf_add(out, name);
      buf_add(out, STR("=" HTTP_HIDDEN));
    } else {
      buf_add(out, part);
    }
    rest = str_after(rest, part.size);
    if (rest.size) {
      buf_add_char(out, rest.data[0]);
      rest = str_after(rest, 1);
    }
  }
}

/* Gateways pass the original one on under names of their own, such as X-Forwarded-Uri. */
static bool holds_url(Str name) {
  static const char *const names[] = {"location", "content-location", "referer", "refresh", "link"};
  size_t last = name.size - MIN_OF(name.size, strlen("-url"));
  return IS_ONE_OF(name, names) || has_word_at(name, last, "-url") ||
         has_word_at(name, last, "-uri");
}

void http_add_header_value(Buf *out, Str name, Str value) {
  if (http_header_is_credential(name))
    buf_add(out, STR(HTTP_HIDDEN));
  else if (holds_url(name))
    http_add_path(out, value);
  else
    buf_add(out, value);
}
