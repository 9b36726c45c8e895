/* mcpsnoop's entries for HTTP, as exchanges of trace format 2.
 *
 * An entry has a message, the client's socket and, for a response, the status. It has no exchange,
 * no session and hardly a header. A socket carries one exchange at a time, so what the server sends
 * on it is taken to answer the last request there, or else a GET, which mcpsnoop does not log. */
#pragma once

#include "base/map.h"
#include "read/made_record.h"

enum { SNOOP_MOST_EVENTS = 4 }; /* for one entry: finish, request, response and finish */

/* A zeroed one is ready. */
typedef struct {
  Map sockets; /* SnoopSocket */
  uint32_t exchanges;
  MadeRecord events[SNOOP_MOST_EVENTS];
  size_t events_used;
  Buf key;
} SnoopHttp;

/* Appends the events that go before the entry's body, and sets the entry's exchange. `run` names
 * the run of mcpsnoop. The events last until the next entry. */
void snoop_open_exchange(SnoopHttp *snoop, Record *entry, Str run, RecordList *out);

/* Appends what goes after the body. */
void snoop_close_exchange(SnoopHttp *snoop, const Record *entry, RecordList *out);

void snoop_http_free(SnoopHttp *snoop);
