/* The events of an HTTP exchange, as trace format 2 has them. */
#pragma once

#include "base/http_terms.h"
#include "wire/item.h"

enum { HTTP_TRACE_FORMAT = 2 };
enum { HTTP_OK = 200, HTTP_ACCEPTED = 202, HTTP_REDIRECTION = 300 };

/* EVENT_UNKNOWN unless it names one of those events. */
EventKind http_event_of(const JsonNode *name);

/* Whether the value of a Content-Type header, which may be NULL, names that media type. */
bool http_is_type(const JsonNode *header, const char *type);

/* Whether a JSON value, which may be NULL or a batch, has a member that marks a message. */
bool http_has_message_member(const HttpTerms *terms, const JsonNode *value);

/* Appends what an event of an exchange says, for people: "POST /mcp" or "200 text/event-stream".
 * The text is the trace's, and is neither masked nor safe to print. */
void http_add_summary(Buf *out, const Item *event);
