/* Which parts of an HTTP request or response are credentials, by their names. These are hidden in
 * every trace, whether or not secrets are masked. */
#pragma once

#include "base/buf.h"

#define HTTP_HIDDEN "[hidden]"

/* `name` may be in any case. */
bool http_header_is_credential(Str name);

/* Appends a request's target or a URL, with HTTP_HIDDEN for the value of each parameter that is a
 * credential, and for any user and password. */
void http_add_path(Buf *out, Str target);

/* Appends a header's value as it may be stored: hidden if it is a credential, and through
 * http_add_path if it is a URL, since a redirect carries OAuth's code. */
void http_add_header_value(Buf *out, Str name, Str value);
