/* magitap stands between a client and a backend, passes every byte on, and records it.
 *
 *     client <-> relay threads <-> backend
 *                     |
 *                  journal (shared memory) -> recorder process -> trace files
 *
 * A *session* is one conversation: a command's three pipes, or one connection to the tap's socket.
 * Each of its directions has a *relay*, a thread that reads, adds the bytes to the *journal* and
 * only then writes them on. So a blocked direction holds up no other, no reply is logged ahead of
 * its request, and whatever a peer has received is in the journal.
 *
 * The *recorder* is a second process, which turns the journal into traces. That keeps compression
 * and the disk away from the traffic, and lets it complete the traces when the tap is killed.
 *
 * The thread that owns a session never blocks on a peer or on the disk, so it can always act on a
 * signal. A failure to record costs a warning and the rest of the trace, and never the traffic.
 *
 * Both functions here return the program's exit status, unless they end it by a signal. */
#pragma once

#include "tap/endpoint.h"
#include "write/writer.h"

typedef struct {
  const char *output; /* a file, a folder with its closing slash, or NULL for the default */
  WriterOptions writer;
} TapOptions;

/* Runs `command` as the backend of whoever holds our standard descriptors. */
int tap_command(const TapOptions *options, char *const *command);

typedef struct {
  Endpoint listen, connect;
  Side connector;      /* the side that connects to `listen` */
  const char *ca_file; /* for https: the authorities to trust, or NULL for the system's */
} Route;

/* Joins each connection to a new one of ours, with a trace of its own, until a signal comes. */
int tap_sockets(const TapOptions *options, const Route *route);
