#include "read/http_sessions.h"

#include <inttypes.h>
#include <stdio.h>

#include "wire/http.h"
#include "wire/http_credentials.h"

struct Caller {
  HttpSession *latest;
  uint32_t unnamed; /* its connections that were opened, and have no session */
};

static Str raw_text(const JsonNode *string) {
  return json_is(string, NODE_STRING) ? json_raw_string(string) : STR("");
}

static bool is_opening(const HttpSessions *sessions, const JsonNode *body) {
  const JsonNode *first = json_is(body, NODE_ARRAY) ? json_element(body, 0) : body;
  VEC_EACH (term, sessions->terms)
    if (term->role == HTTP_OPENING && json_is_text(json_named(first, term->name), term->value))
      return true;
  return false;
}

bool sessions_is_message(const HttpSessions *sessions, const JsonNode *value) {
  return http_has_message_member(sessions->terms, value) || is_opening(sessions, value);
}

bool sessions_is_broken_message(const HttpSessions *sessions, Str text) {
  VEC_EACH (term, sessions->terms)
    if (term->role == HTTP_MESSAGE && str_starts_with(text, STR("{")) && str_find(text, term->name))
      return true;
  return false;
}

bool sessions_is_announcement(const HttpSessions *sessions, const JsonNode *type) {
  VEC_EACH (term, sessions->terms)
    if (term->role == HTTP_ENDPOINT && json_is_text(type, term->name))
      return true;
  return false;
}

static HttpSession *new_session(HttpSessions *sessions, Caller *caller) {
  HttpSession *session = ARENA_NEW(&sessions->arena, HttpSession);
  snprintf(session->name, sizeof session->name, "%" PRIu32, ++sessions->count);
  session->caller = caller;
  return session;
}

static Str session_id(const HttpSessions *sessions, const JsonNode *event) {
  VEC_EACH (term, sessions->terms) {
    const JsonNode *id =
        term->role == HTTP_SESSION ? json_named(json_member(event, "headers"), term->name) : NULL;
    if (raw_text(id).size)
      return raw_text(id);
  }
  return (Str){0};
}

/* An announced URL may be relative in any degree. What tells it from the others is its query, or
 * else the last part of its path. */
static Str url_key(HttpSessions *sessions, Str url) {
  sessions->key.size = 0;
  http_add_path(&sessions->key, url);
  Str key = buf_str(&sessions->key);
  const char *query = str_find(key, STR("?"));
  if (query)
    return str_between(query, key.data + key.size);
  size_t start = key.size ? key.size - 1 : 0;
  while (start > 0 && key.data[start - 1] != '/')
    start--;
  return str_after(key, start);
}

Membership sessions_find_named(HttpSessions *sessions, const JsonNode *request) {
  Str id = session_id(sessions, request);
  if (id.size) {
    HttpSession **session = MAP_PUT(&sessions->by_id, id, HttpSession *);
    if (!*session)
      *session = new_session(sessions, NULL);
    if ((*session)->holders && json_is_text(json_member(request, "method"), STR("DELETE")))
      (*session)->holders--;
    return (Membership){*session};
  }
  const JsonNode *path = json_member(request, "path");
  if (!json_is(path, NODE_STRING) || !json_is_text(json_member(request, "method"), STR("POST")))
    return (Membership){0};
  Arena arena = {0};
  HttpSession **session = map_get(&sessions->by_url, url_key(sessions, json_decoded(path, &arena)));
  arena_free(&arena);
  return (Membership){session ? *session : NULL};
}

static Str caller_key(HttpSessions *sessions, const JsonNode *request) {
  const JsonNode *headers = json_member(request, "headers");
  sessions->key.size = 0;
  buf_printf(&sessions->key, "%.*s\n%.*s\n%.*s", STR_ARG(raw_text(json_member(headers, "host"))),
             STR_ARG(raw_text(json_member(request, "path"))),
             STR_ARG(raw_text(json_member(headers, "user-agent"))));
  return buf_str(&sessions->key);
}

static bool is_unnamed(const HttpSession *session) {
  return session->openings && !session->has_session;
}

/* A probe, or a first try that was refused, is the start of the same conversation. */
static HttpSession *open_session(HttpSessions *sessions, Caller *caller) {
  if (!caller->latest || caller->latest->openings || caller->latest->was_served)
    caller->latest = new_session(sessions, caller);
  caller->latest->openings++;
  caller->unnamed++;
  return caller->latest;
}

Membership sessions_join(HttpSessions *sessions, const JsonNode *request, const JsonNode *body,
                         bool has_message) {
  Str key = caller_key(sessions, request);
  if (!has_message && !map_find(&sessions->callers, key))
    return (Membership){0};
  Caller *caller = MAP_PUT(&sessions->callers, key, Caller);
  Str socket = raw_text(json_member(request, "socket"));
  HttpSession *unknown = NULL;
  HttpSession **last =
      socket.size ? MAP_PUT(&sessions->by_socket, socket, HttpSession *) : &unknown;
  if (is_opening(sessions, body))
    return (Membership){*last = open_session(sessions, caller), .is_opening = true};
  if (!caller->latest)
    caller->latest = new_session(sessions, caller);
  if (!*last || (*last)->caller != caller)
    *last = caller->latest;
  return (Membership){*last, .is_shared = !is_unnamed(*last) || caller->unnamed > 1};
}

Membership sessions_announce(HttpSessions *sessions, Str url) {
  HttpSession *session = new_session(sessions, NULL);
  *MAP_PUT(&sessions->by_url, url_key(sessions, str_trim(url)), HttpSession *) = session;
  return (Membership){session};
}

bool sessions_note_response(HttpSessions *sessions, Membership *member, const JsonNode *response) {
  HttpSession *session = member->session;
  int64_t status = 0;
  json_int64(json_member(response, "status"), &status);
  bool has_succeeded = status / 100 == 2;
  Str id = has_succeeded ? session_id(sessions, response) : (Str){0};
  bool was_unnamed = is_unnamed(session);
  session->was_served |= has_succeeded;
  session->openings -= member->is_opening && !has_succeeded;
  if (id.size) {
    HttpSession **named = MAP_PUT(&sessions->by_id, id, HttpSession *);
    if (member->is_opening)
      session->holders = 1 + (*named ? (*named)->holders : 0);
    *named = session;
    session->has_session = true;
  }
  bool is_id_taken = member->is_opening && session->holders > 1;
  member->is_opening = false;
  if (was_unnamed && !is_unnamed(session))
    session->caller->unnamed--;
  return is_id_taken;
}

void sessions_free(HttpSessions *sessions) {
  map_free(&sessions->by_id);
  map_free(&sessions->by_url);
  map_free(&sessions->by_socket);
  map_free(&sessions->callers);
  arena_free(&sessions->arena);
  buf_free(&sessions->key);
}
