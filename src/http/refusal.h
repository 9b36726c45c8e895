/* The few requests that the proxy answers itself, because it cannot pass them on safely. */
#pragma once

#include "http/upstream.h"

typedef struct {
  int status; /* 0 for no refusal */
  const char *reason;
} Refusal;

Refusal refusal_for(const UpstreamRequest *request, const Route *route);
