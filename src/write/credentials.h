/* Keeps credentials out of an HTTP trace, beyond the headers and parameters that
 * wire/http_credentials.h knows by name. */
#pragma once

#include "base/http_terms.h"
#include "base/vec.h"
#include "json/scan.h"

typedef struct {
  Buf text;
  bool is_cookie;
} Credential;

/* The credentials that the heads of one exchange held. A body or another header may repeat one, as
 * in "invalid token X". A zeroed one is empty. */
typedef struct {
  VEC(Credential) values;
  size_t longest;
} KnownCredentials;

/* `name` is in lower case. */
void credentials_note_header(KnownCredentials *known, Str name, Str value);
void credentials_note_target(KnownCredentials *known, Str target);
void credentials_free(KnownCredentials *known);

/* Replaces each of them in `text` by HTTP_HIDDEN. Returns whether there was any. */
bool credentials_hide(const KnownCredentials *known, Buf *text);

/* The same for a header's value. A cookie may be a copy of a session's id, which has to stay. */
void credentials_hide_in_header(const KnownCredentials *known, Buf *value);

/* The same for the credentials in any URL or form that `text` holds, unless it looks like JSON. */
void credentials_hide_parameters(Buf *text);

/* Whether a body may be a step of OAuth or of a login, and so must not be stored. `type` is its
 * media type in lower case, and `status` is 0 for a request. `doc` is working memory. */
bool credentials_may_be_in(Str body, Str type, int status, const HttpTerms *terms, JsonDoc *doc);
