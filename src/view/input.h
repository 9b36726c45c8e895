/* The model of src/view: what the commands of magitrace have in common.
 *
 * No command cuts bytes into messages by itself. Each observes a check of its Input, and so sees
 * the same items, senders and connections as the rules do. One that needs the whole conversation at
 * hand keeps those items as a Transcript (transcript.h). What a frame means comes from the pack's
 * marks (marks.h), and all output goes through output.h. */
#pragma once

#include "engine/check.h"

/* A file or a text that can be checked more than once. */
typedef struct {
  const char *name;
  CheckOptions options;
  bool is_held; /* in `bytes`, since a pipe cannot be read twice */
  Buf bytes;
  bool was_checked;
} Input;

/* "-" is standard input. Close the input whatever the outcome. */
bool input_open(Input *input, const char *path, CheckOptions options, Failure *failure);
void input_close(Input *input);

/* An empty input of the same name and protocol, for the caller to fill with `bytes`. */
Input input_draft(const Input *input);

/* As check_path, but it also reads a recording that has no frames, and one of an unknown protocol,
 * with a remark. Where there is one protocol, later checks and drafts keep to it. */
void input_check(Input *input, Observer observer, CheckResult *result);

/* False, with the result's failure passed on, unless the whole input was checked. */
bool input_was_read(const CheckResult *result, Failure *failure);

/* The items alone, with no pack. */
Reader *input_reader(const Input *input, Failure *failure);
