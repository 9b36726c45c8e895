/* An input that can be read more than once: first to learn what it is, then to act on that. */
#pragma once

#include "engine/check.h"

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

/* As check_path, except that a recording of an unknown protocol is read too, with a remark. */
void input_check(Input *input, Observer observer, CheckResult *result);

/* False, with the result's failure passed on, unless the whole input was checked. */
bool input_was_read(const CheckResult *result, Failure *failure);
