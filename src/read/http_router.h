/* Turns the records of HTTP exchanges into records that the assembler can take like any others.
 *
 * Each gets its connection (http_sessions.h) and its exchange's status. A body is joined from its
 * pieces and becomes one of three things: a frame; bytes, when it should have been a frame and is
 * no JSON; or an EVENT_BODY, when it is no message, such as an error page.
 *
 * An exchange that names no session is placed by its first body, so the events before that wait for
 * it. They may thus come out after later records of other exchanges. */
#pragma once

#include "read/http_sessions.h"
#include "wire/record.h"
#include "json/scan.h"

typedef struct RoutedExchange RoutedExchange;

/* Start with only `sessions.terms` and `drops_unrelated` set. */
typedef struct {
  HttpSessions sessions;
  /* Exchanges of no known protocol are left out. Otherwise they are events with no connection. */
  bool drops_unrelated;
  Map open;        /* RoutedExchange, by number */
  MapEntry *ended; /* is removed once its last records have been taken */
  RecordList ready;
  size_t taken;
  JsonDoc body; /* of the latest that was not stored as a frame */
  Buf whole;    /* a record in place of the pieces of a long body that is no message */
} HttpRouter;

/* Takes any record, once those that were ready have been taken. Returns why it cannot be read, or
 * NULL. The record must last until the next call. */
const char *router_add(HttpRouter *router, const Record *given);

/* At the end of the input, makes ready what is still waiting. */
void router_flush(HttpRouter *router);

/* False when none is ready. */
bool router_next(HttpRouter *router, Record *record);

void router_free(HttpRouter *router);
