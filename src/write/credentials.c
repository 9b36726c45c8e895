#include "write/credentials.h"

#include <ctype.h>

#include "base/utf8.h"
#include "wire/http.h"
#include "wire/http_credentials.h"

/* A shorter value could be an ordinary word, which would then be hidden wherever it stands. The
 * bound on their number keeps a flood of cookies from multiplying the work. */
enum { LEAST_VALUE_BYTES = 12, MOST_VALUES = 64 };

static Str take_until(Str *text, const char *stops) {
  size_t size = 0;
  while (size < text->size && !strchr(stops, text->data[size]))
    size++;
  Str taken = {text->data, size};
  *text = str_after(*text, MIN_OF(size + 1, text->size));
  return taken;
}

/* Hiding digits alone could break a JSON number. */
static bool is_distinctive(Str value) {
  for (size_t i = 0; value.size >= LEAST_VALUE_BYTES && i < value.size; i++)
    if (!char_is_digit(value.data[i]))
      return true;
  return false;
}

static void note_value(KnownCredentials *known, Str value, bool is_cookie) {
  if (!is_distinctive(value) || known->values.count == MOST_VALUES)
    return;
  Credential copy = {.is_cookie = is_cookie};
  buf_add(&copy.text, value);
  VEC_PUSH(&known->values, copy);
  known->longest = MAX_OF(known->longest, value.size);
}

void credentials_note_header(KnownCredentials *known, Str name, Str value) {
  if (!http_header_is_credential(name))
    return;
  bool is_new_cookie = str_is(name, "set-cookie");
  bool is_cookie = is_new_cookie || str_is(name, "cookie");
  if (is_new_cookie)
    value = take_until(&value, ";"); /* the rest are its attributes */
  while (value.size) {
    Str word = take_until(&value, " ;,\"");
    if (is_cookie)
      take_until(&word, "=");
    note_value(known, word, is_cookie);
  }
}

/* Whether a URL or a form has a parameter that is a credential by its name. */
static bool has_credential_parameter(Str text) {
  Buf stored = {0};
  http_add_path(&stored, text);
  bool is_changed = !str_equal(buf_str(&stored), text);
  buf_free(&stored);
  return is_changed;
}

void credentials_note_target(KnownCredentials *known, Str target) {
  for (take_until(&target, "?"); target.size;) {
    Str parameter = take_until(&target, "&");
    if (has_credential_parameter(parameter)) {
      take_until(&parameter, "=");
      note_value(known, parameter, false);
    }
  }
}

void credentials_free(KnownCredentials *known) {
  VEC_EACH (value, &known->values)
    buf_free(&value->text);
  VEC_FREE(&known->values);
}

static void replace(Buf *text, Buf *by) {
  buf_free(text);
  *text = *by;
}

static bool hide_value(Str value, Buf *text) {
  Buf hidden = {0};
  Str rest = buf_str(text);
  for (const char *found; (found = str_find(rest, value));) {
    buf_add(&hidden, str_between(rest.data, found));
    buf_add(&hidden, STR(HTTP_HIDDEN));
    rest = str_between(found + value.size, rest.data + rest.size);
  }
  if (!hidden.size)
    return false;
  buf_add(&hidden, rest);
  replace(text, &hidden);
  return true;
}

bool credentials_hide(const KnownCredentials *known, Buf *text) {
  bool is_any_hidden = false;
  VEC_EACH (value, &known->values)
    is_any_hidden |= hide_value(buf_str(&value->text), text);
  return is_any_hidden;
}

void credentials_hide_in_header(const KnownCredentials *known, Buf *value) {
  VEC_EACH (credential, &known->values)
    if (!credential->is_cookie)
      hide_value(buf_str(&credential->text), value);
}

static Str without_lead(Str text) {
  return str_trim(str_after(text, str_starts_with(text, STR(UTF8_BOM)) ? strlen(UTF8_BOM) : 0));
}

static bool looks_like_json(Str text) {
  text = without_lead(text);
  return str_starts_with(text, STR("{")) || str_starts_with(text, STR("["));
}

void credentials_hide_parameters(Buf *text) {
  Str plain = buf_str(text);
  if (looks_like_json(plain) || utf8_valid_size(plain) < plain.size)
    return;
  Buf hidden = {0};
  /* Word by word, so that a sentence is not taken for one long parameter. */
  for (Str rest = plain; rest.size;) {
    Str word = take_until(&rest, " \t\r\n");
    http_add_path(&hidden, word);
    if (word.data + word.size < plain.data + plain.size)
      buf_add_char(&hidden, word.data[word.size]);
  }
  replace(text, &hidden);
}

/* So that accessToken counts as access_token. `word` is in lower case. */
static bool is_spelling_of(Str name, const char *word) {
  for (size_t i = 0; i < name.size; i++) {
    word += *word == '_';
    if (name.data[i] != '_' && name.data[i] != '-' &&
        (!*word || tolower((unsigned char)name.data[i]) != *word++))
      return false;
  }
  return !*word;
}

static const char *const oauth_members[] = {
    "access_token", "refresh_token",    "id_token",      "registration_access_token",
    "grant_type",   "client_secret",    "code_verifier", "device_code",
    "assertion",    "client_assertion", "token",         "password",
    "api_key"};

/* A name of one word, such as "token", is common in other data. */
static bool is_oauth_name(Str name, bool takes_plain_word) {
  for (size_t i = 0; i < COUNT_OF(oauth_members); i++)
    if (is_spelling_of(name, oauth_members[i]) &&
        (takes_plain_word || strchr(oauth_members[i], '_')))
      return true;
  return false;
}

/* As when a consent page's script is told where to take the code. */
static bool is_url_with_credential(const JsonNode *value, Arena *arena) {
  return value->type == NODE_STRING && str_find(json_raw_string(value), STR("?")) &&
         has_credential_parameter(json_decoded(value, arena));
}

static bool has_oauth_member_anywhere(const JsonNode *value) {
  Arena arena = {0};
  bool is_found = false;
  for (const JsonNode *node = value; node < value + value->span; node++)
    if (node->type == NODE_OBJECT)
      JSON_EACH (member, node)
        is_found |= is_oauth_name(json_decoded_key(member, &arena), false);
  arena_free(&arena);
  return is_found;
}

/* What counts even in a protocol's message: the top level, and in a response the next too. Deeper
 * down, such a name is the protocol's data, as in the arguments of a tool, which is for --redact to
 * mask. */
static bool has_oauth_member(const JsonNode *value, bool is_request, bool is_top) {
  Arena arena = {0};
  bool is_found = false;
  if (value->type == NODE_OBJECT || (is_top && value->type == NODE_ARRAY))
    JSON_EACH (member, value) {
      Str name = value->type == NODE_OBJECT ? json_decoded_key(member, &arena) : STR("");
      is_found |= is_oauth_name(name, is_top);
      /* In a response, `code` is more often an error's. */
      if (is_top)
        is_found |= (is_request && str_is(name, "code")) ||
                    is_url_with_credential(member, &arena) ||
                    (!is_request && has_oauth_member(member, false, false));
    }
  arena_free(&arena);
  return is_found;
}

/* For broken JSON, which has no levels. It is worth keeping, so a plain word does not count. */
static bool mentions_oauth_member(Str text) {
  for (size_t i = 0; i < COUNT_OF(oauth_members); i++)
    if (strchr(oauth_members[i], '_') && str_find(text, str_from(oauth_members[i])))
      return true;
  return false;
}

bool credentials_may_be_in(Str body, Str type, int status, const HttpTerms *terms, JsonDoc *doc) {
  /* A redirect's body repeats its URL. */
  if (status / 100 == 3)
    return true;
  /* Its first bytes say more than its type: `curl -d` calls everything a form. */
  if (looks_like_json(body)) {
    if (json_scan_first(doc, without_lead(body)) != SCAN_OK)
      return mentions_oauth_member(body);
    return has_oauth_member(doc->nodes, !status, true) ||
           (!http_has_message_member(terms, doc->nodes) && has_oauth_member_anywhere(doc->nodes));
  }
  if (!status && utf8_valid_size(body) == body.size && has_credential_parameter(body))
    return true;
  /* A login page holds tokens in its form. */
  return (status / 100 == 2 && str_is(type, "text/html")) ||
         str_is(type, "application/x-www-form-urlencoded") || str_is(type, "application/jwt") ||
         str_is(type, "multipart/form-data");
}
