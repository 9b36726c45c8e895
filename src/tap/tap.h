/* The two ways to stand between a client and a backend. Both return the program's exit status,
 * unless they end it by a signal. */
#pragma once

#include "write/writer.h"

typedef struct {
  const char *output; /* a file, a folder with its closing slash, or NULL for the default */
  WriterOptions writer;
} TapOptions;

/* Runs `command` as the backend of whoever holds our standard descriptors. */
int tap_command(const TapOptions *options, char *const *command);

typedef struct {
  const char *listen_path, *connect_path;
  Side connector; /* the side that connects to `listen_path` */
} SocketRoute;

/* Joins each connection to a new one of ours, with a trace of its own, until a signal comes. */
int tap_sockets(const TapOptions *options, const SocketRoute *route);
