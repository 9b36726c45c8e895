/* The recording reverse proxy: magitap between an HTTP client and the one server behind it.
 *
 *     client <-> libmicrohttpd <-> request.c <-> upstream.c (libcurl) <-> server
 *                                      |
 *                                   journal -> recorder process -> one trace
 *
 * Each connection of a client has a thread, and a connection of its own to the server, the
 * *upstream*. That thread does one thing at a time, and blocks: it takes a piece of the request and
 * sends it on, or waits for a piece of the response and hands it over. So nothing is held back, and
 * nothing is read until the last piece has been taken, which passes a slow peer's pace on to the
 * other. While it waits for the server, it watches for the client's leaving.
 *
 * As in the rest of the tap (tap/tap.h), each piece is in the journal before it is passed on, and
 * the recorder process does the rest: decoding, finding events, hiding credentials and writing. */
#pragma once

#include "tap/tap.h"

/* Serves until a signal comes, and ends the program by it. Returns a status if it cannot start. */
int tap_http(const TapOptions *options, const Route *route);
