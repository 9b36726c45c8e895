/* Which connection an HTTP exchange belongs to. HTTP has none of its own, so they are found by what
 * the packs say (base/http_terms.h), and are numbered from 1. The first of these that applies:
 *
 *   1. A request that names a session, or goes to a URL that a stream announced, joins that one.
 *   2. An opening message, or a stream that announces a URL, starts a connection. Its session's
 *      name, if it gets one, comes only with the response.
 *   3. Any other request joins the latest connection of its *caller*, which is one user agent at
 *      one URL. That is a guess once the caller has several that have no session. */
#pragma once

#include "base/http_terms.h"
#include "base/map.h"
#include "json/node.h"

typedef struct Caller Caller;

typedef struct {
  char name[12];
  Caller *caller;
  uint32_t openings; /* those that have not been refused */
  uint32_t holders;  /* the clients that were given its id, and have not sent DELETE */
  bool has_session;
  bool was_served; /* some request of it has succeeded */
} HttpSession;

/* Start with only `terms` set. */
typedef struct {
  const HttpTerms *terms;
  Map by_id;     /* HttpSession *, by the value of the session header */
  Map by_url;    /* HttpSession *, by what url_key makes of an announced URL */
  Map by_socket; /* HttpSession *, by the request's `socket` */
  Map callers;   /* Caller */
  uint32_t count;
  Arena arena; /* holds the sessions */
  Buf key;
} HttpSessions;

/* Where one exchange belongs. */
typedef struct {
  HttpSession *session; /* NULL when it is of no known protocol */
  bool is_opening;      /* it has an opening message, and has had no response yet */
  bool is_shared;       /* it may be another client's */
} Membership;

/* Whether a JSON value is a message or a batch of some protocol. */
bool sessions_is_message(const HttpSessions *sessions, const JsonNode *value);

/* Whether text that is no JSON was meant as one. */
bool sessions_is_broken_message(const HttpSessions *sessions, Str text);

/* Whether an SSE event of that type, which may be NULL, announces a URL. */
bool sessions_is_announcement(const HttpSessions *sessions, const JsonNode *type);

/* In these, `request` and `response` are those events of a trace. */

/* By rule 1, or no session. */
Membership sessions_find_named(HttpSessions *sessions, const JsonNode *request);

/* By rules 2 and 3. `body` is the request's, or NULL. A caller is known from its first exchange
 * that `has_message`, and until then its exchanges get no session. */
Membership sessions_join(HttpSessions *sessions, const JsonNode *request, const JsonNode *body,
                         bool has_message);

/* By rule 2, for a stream that announces `url`. */
Membership sessions_announce(HttpSessions *sessions, Str url);

/* `response` is NULL when there will be none. Returns whether it gives an id that another client
 * still holds, whose requests will from now on join this connection. */
bool sessions_note_response(HttpSessions *sessions, Membership *member, const JsonNode *response);

void sessions_free(HttpSessions *sessions);
