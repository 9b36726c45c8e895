/* Runs a pack's `exchange`: keeps its open requests in a table, and gives each reply to its
 * request.
 *
 * The table's key is the request's id, with the side that asks in front when either side can.
 * Requests that share a key are *twins*: they queue up behind the one in the table, and are taken
 * to be answered in order. Where the recorder may log a reply ahead of its request, the reply waits
 * in a second table until the request comes. */
#pragma once

#include "engine/machine.h"

/* Takes `.` as a request or a reply, if it is one. */
void exchange_pair(Machine *machine, const Stmt *stmt);

/* The steps of that, for a causal recording and a reply that finds its request. The request's block
 * runs after the first, and the reply's between the other two. */
Value exchange_open(Machine *machine, const Stmt *stmt, Str key, Value id);
void exchange_count_reply(Machine *machine, const ExchangeSpec *spec);
void exchange_close(Machine *machine, const Stmt *stmt, Str key, Value request);

/* As exchange_close, for `.` and the request that the reply's block has as `request`. */
void exchange_finish_reply(Machine *machine, const Stmt *stmt);

static inline bool exchange_keys_have_sides(const ExchangeSpec *spec) {
  return spec->request.from == FROM_ANYONE && spec->reply.from == FROM_ANYONE;
}

/* Judges the replies that are still waiting, and the requests that are still open. */
void exchange_end(Machine *machine, const Stmt *stmt);

/* Marks `.`, or each message of a batch, as a request or a reply. */
void exchange_mark(Machine *machine, const Stmt *stmt);

/* The mark for one message, given its id as a request, as a reply, and a reply's other id. */
void exchange_mark_ids(Machine *machine, Value as_request, Value as_reply, Value other);
