/* The tap's policy for running out of memory: give up the recording, never the traffic. */
#pragma once

#include "base/buf.h"

/* The tap's own usage or start-up failure, as env(1) and timeout(1) have it. */
enum { EXIT_TAP_FAILED = 125 };

/* From here on, an allocation that fails outside guard_run ends the program with that status.
 * Once traffic flows, nothing outside guard_run may use base/mem.h. */
void guard_install(void);

/* Returns false when `work` was cut short for lack of memory. What it was building then leaks.
 * Calls may nest. */
bool guard_run(void (*work)(void *context), void *context);

/* buf_add, for a thread that carries traffic. Returns false for lack of memory. */
bool guard_add(Buf *buf, Str bytes);
