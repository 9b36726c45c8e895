#include "log/servers.h"

#include <inttypes.h>

LoggedServer *servers_find(Servers *servers, Str name) {
  if (!name.data && servers->latest)
    return servers->latest;
  MapEntry *entry = map_obtain(&servers->by_name, name, sizeof(LoggedServer));
  LoggedServer *server = servers->latest = map_block(entry);
  if (server->runs == 0) {
    *server = (LoggedServer){.name = map_key(entry), .runs = 1};
    buf_add(&server->conn, name);
  }
  return server;
}

static Record on_connection(const LoggedServer *server, Record place) {
  return (Record){.conn = buf_str(&server->conn), .time = place.time, .start = place.start};
}

static void add_gap(Servers *servers, const LoggedServer *server, Record place, GapCause cause) {
  queue_add_gap(servers->queue, on_connection(server, place), cause, (Str){0});
}

/* A gap is told to a connection only when that goes on or ends, so that it costs the same however
 * many servers there are. One before the first message shows by itself, as a missing opener. */
static void tell_gaps(Servers *servers, LoggedServer *server) {
  bool matters = server->has_messages || servers->layout->openers.count == 0;
  if (server->gaps_told != servers->gaps && matters)
    add_gap(servers, server, servers->last_gap, GAP_OMITTED);
  server->gaps_told = servers->gaps;
}

/* With one side only, no rule says that a request went unanswered. */
static void tell_silence(Servers *servers, const LoggedServer *server) {
  if (server->unanswered.start.line)
    add_gap(servers, server, server->unanswered, GAP_SILENT);
}

static void restart(Servers *servers, LoggedServer *server, Record place) {
  bool overlaps = servers->layout->may_overlap && !server->has_ended;
  queue_release(servers->queue);
  tell_gaps(servers, server);
  /* What it leaves open may be settled among the messages of the next connection. */
  if (overlaps && !server->overlaps)
    add_gap(servers, server, place, GAP_OVERLAP);
  else
    tell_silence(servers, server);
  queue_add_event(servers->queue, on_connection(server, place), EVENT_NO_MORE);
  *server = (LoggedServer){.name = server->name,
                           .conn = server->conn,
                           .runs = server->runs + 1,
                           .gaps_told = servers->gaps,
                           .overlaps = overlaps};
  server->conn.size = server->name.size;
  buf_printf(&server->conn, "#%" PRIu64, server->runs);
}

void servers_note_start(Servers *servers, LoggedServer *server, Record place) {
  if (server->has_messages)
    restart(servers, server, place);
}

void servers_note_message(Servers *servers, LoggedServer *server, Record place, uint32_t openers) {
  if (openers && (server->starts_midway || server->has_ended || server->openers & openers))
    servers_note_start(servers, server, place);
  tell_gaps(servers, server);
  server->openers |= openers;
  /* A client that does not wait for the reply to its opener may be speaking to the last run. */
  bool is_early = server->has_messages && !server->has_backend_messages && !openers &&
                  place.side == SIDE_CLIENT;
  if (is_early && server->runs > 1 && servers->layout->may_overlap && !server->overlaps) {
    server->overlaps = true;
    add_gap(servers, server, place, GAP_OVERLAP);
  }
  server->has_backend_messages |= place.side == SIDE_BACKEND;
  if (place.side == SIDE_BACKEND)
    server->unanswered = (Record){0};
  if (server->has_messages)
    return;
  if (openers && !server->overlaps)
    server->unanswered = (Record){.time = NO_TIME, .start = place.start};
  server->has_messages = true;
  server->has_ended = false;
  server->starts_midway = servers->layout->openers.count && !openers;
  if (server->overlaps || server->starts_midway)
    add_gap(servers, server, place, server->overlaps ? GAP_OVERLAP : GAP_START);
}

void servers_note_death(Servers *servers, LoggedServer *server, Record place) {
  if (server->has_messages && !server->has_ended && !server->overlaps) {
    tell_gaps(servers, server);
    queue_add_event(servers->queue, on_connection(server, place), EVENT_DIED);
    server->unanswered = (Record){0};
  }
  server->has_ended = true;
}

void servers_note_gap(Servers *servers, Record place) {
  servers->gaps++;
  servers->last_gap = (Record){.time = place.time, .start = place.start};
}

void servers_finish(Servers *servers) {
  queue_release(servers->queue);
  for (MapEntry *entry = servers->by_name.oldest; entry; entry = entry->newer) {
    LoggedServer *server = map_block(entry);
    if (server->has_messages)
      tell_gaps(servers, server);
    tell_silence(servers, server);
  }
}

void servers_free(Servers *servers) {
  for (MapEntry *entry = servers->by_name.oldest; entry; entry = entry->newer)
    buf_free(&((LoggedServer *)map_block(entry))->conn);
  map_free(&servers->by_name);
}
