/* The pipes to a live peer. Nothing here blocks on a write, so a peer that writes before it reads
 * cannot bring a replay to a halt. */
#pragma once

#include <sys/types.h>

#include "base/failure.h"
#include "wire/stream.h"

typedef struct {
  int fd; /* -1 once closed */
  bool is_terminal;
  size_t write_size; /* what one write takes without blocking, once poll allows it */
  Buf bytes;
  size_t sent;
} Outbox;

typedef struct {
  int in; /* -1 once the peer has hung up */
  Stream received;
  int child_errors; /* the child's standard error, where that is kept; otherwise -1 */
  Buf errors_received;
  Outbox out, errors;
  pid_t child; /* 0 when there is none, or no longer */
  int child_status;
} Link;

/* To a client on our standard input, output and error, whose flags are left alone. */
void link_to_client(Link *link);

/* To a new child, on two real pipes. It shares our standard error, unless that is to be kept in
 * `errors_received`. */
bool link_to_command(Link *link, char *const *command, bool keeps_errors, Failure *failure);

void link_free(Link *link);

/* Waits at most this long for bytes to move either way. `has_sent` says whether ours did. */
bool link_pump(Link *link, int milliseconds, bool *has_sent, Failure *failure);

/* Closes our end of the peer's output. */
void link_stop_reading(Link *link);

/* Whether the child is gone, after which `child_status` is as waitpid gave it. Never waits. */
bool link_child_has_ended(Link *link);

/* What is queued for a closed outbox is dropped. */
void outbox_add(Outbox *outbox, Str bytes);
void outbox_close(Outbox *outbox);

static inline bool outbox_is_empty(const Outbox *outbox) {
  return outbox->bytes.size == 0;
}
