/* Splits a log into connections. A log names servers, and each run of a server is a connection:
 * "files", then "files#2". This also adds the events that say what a connection may lack. */
#pragma once

#include "base/map.h"
#include "log/layout.h"
#include "log/queue.h"

/* A server, and what is known of its latest connection. */
typedef struct {
  Str name;
  Buf conn;
  uint64_t runs;
  uint64_t gaps_told; /* compare Servers.gaps */
  uint32_t openers;   /* a bit for each of the layout's openers that it has had */
  Record unanswered;  /* the place of the opener, until the backend has spoken or died */
  bool has_messages;
  bool has_backend_messages;
  bool starts_midway;
  bool has_ended;
  bool overlaps;    /* the run before had not ended, so its messages may be among these */
  bool is_unparsed; /* the backend's latest line was no message */
} LoggedServer;

/* Start with only `layout` and `queue` set. */
typedef struct {
  const LogLayout *layout;
  RecordQueue *queue;
  Map by_name;
  LoggedServer *latest;
  uint64_t gaps; /* stretches of the log that are missing or unreadable, of whichever server */
  Record last_gap;
} Servers;

/* For a name whose data is NULL, the latest server. */
LoggedServer *servers_find(Servers *servers, Str name);

/* In each of these, `place` has a place and a time. */

void servers_note_start(Servers *servers, LoggedServer *server, Record place);

/* Call before adding a message of `place.side`. `openers` has a bit for each opener that it
 * matches. */
void servers_note_message(Servers *servers, LoggedServer *server, Record place, uint32_t openers);

void servers_note_death(Servers *servers, LoggedServer *server, Record place);

void servers_note_gap(Servers *servers, Record place);

/* At the log's end. */
void servers_finish(Servers *servers);

void servers_free(Servers *servers);
