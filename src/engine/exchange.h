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

/* The steps of that, for a causal recording. The first two give the request, or absent when they
 * have done nothing. The reply's block runs between the last two. */
Value exchange_open(Machine *machine, const Stmt *stmt, Value id);
Value exchange_answer(Machine *machine, const Stmt *stmt, Value id);
void exchange_close(Machine *machine, const Stmt *stmt, Value id, Value request);

/* Judges the replies that are still waiting, and the requests that are still open. */
void exchange_end(Machine *machine, const Stmt *stmt);

/* Marks `.`, or each message of a batch, as a request or a reply. */
void exchange_mark(Machine *machine, const Stmt *stmt);
