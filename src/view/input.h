/* An input that can be read more than once: first to learn what it is, then to act on that. */
#pragma once

#include "engine/check.h"
#include "read/records.h"

typedef struct {
  const char *name;
  CheckOptions options;
  bool is_held; /* in `bytes`, since a pipe cannot be read twice */
  Buf bytes;
  const InputFacts *facts; /* while a check runs */
} Input;

/* "-" is standard input. Close the input whatever the outcome. */
bool input_open(Input *input, const char *path, CheckOptions options, Failure *failure);
void input_close(Input *input);

/* An empty input of the same name and protocol, for the caller to fill with `bytes`. */
static inline Input input_draft(const Input *input) {
  return (Input){.name = input->name, .options = input->options, .is_held = true};
}

/* As check_path, but it also reads a recording that has no frames, and one of an unknown protocol,
 * with a remark. Later checks keep to the protocol that this one finds. */
void input_check(Input *input, Observer observer, CheckResult *result);

/* False, with the result's failure passed on, unless the whole input was checked. */
bool input_was_read(const CheckResult *result, Failure *failure);

/* The protocol that a check found, or NULL when no pack knew it. */
const char *input_protocol(const CheckResult *result);

/* The records alone, with no pack. */
Records *input_records(const Input *input, Failure *failure);
