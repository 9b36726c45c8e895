/* A whole conversation in memory, as the items that one check of it saw. Every frame has its
 * sender and is compact. The header and every event are there, as ITEM_RECORD where rules do not
 * see them, so the items can be written as a trace again (export/records.h). */
#pragma once

#include "view/input.h"
#include "wire/rewrite.h"

typedef struct {
  Input *input;
  CheckResult check;
  VEC(Item) items;
  Arena arena;
  Rewriter rewriter;
} Transcript;

/* Checks the input, and keeps its items. Close the transcript whatever the outcome. */
bool transcript_open(Transcript *transcript, Input *input, Failure *failure);
void transcript_close(Transcript *transcript);

/* A check sees an unfinished message only once it knows how the connection ended, which is after
 * the sender's hang-up. To write or to play the items, this moves it back to where it was sent. */
void transcript_order_as_sent(Transcript *transcript);

/* It lasts until the next description of a frame of the same protocol. */
Description transcript_describe(const Transcript *transcript, const Item *frame);

/* For a command that takes one connection. NULL, with a failure that says how to
 * choose, when frames were sent on several. */
const ConnectionResult *transcript_only_connection(const Transcript *transcript, Failure *failure);

/* Begins another check under the same conditions, to be fed some or all of the items, changed or
 * not. */
Checker *transcript_begin_check(const Transcript *transcript, CheckResult *result);

/* For a command that plays the messages over stdio. Of an input that was recorded over HTTP, takes
 * out the exchanges that failed, since stdio has no status to fail with, and says so. False when
 * the input lacks a body. */
bool transcript_leave_http(Transcript *transcript, Failure *failure);
