/* A rule as its pack declares it. */
#pragma once

#include "base/str.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
  const char *id; /* "pack/name" */
  const char *pack;
  Severity severity; /* a finding may be milder */
  const char *title;
  const char *why;
  const char *source; /* what the rule rests on, or NULL */
  bool is_off;        /* unless the user enables it */
  bool is_implicit;   /* tested on every frame, outside the pack */
  const struct Program *program;
  size_t index; /* among the rules of that */
} Rule;

const char *severity_name(Severity severity);
bool severity_from_name(Str name, Severity *severity);
