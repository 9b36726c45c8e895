/* The backend's process. Only the main thread may use it, and must start it before any other. */
#pragma once

#include <sys/types.h>

#include "tap/signals.h"
#include "write/writer.h"

typedef struct {
  pid_t pid;
  int pipes[3]; /* our ends of its standard input, output and error */
  bool has_ended;
  TapEvent ending; /* TAP_EXIT or TAP_EXIT_SIGNAL */
} Child;

/* On false, errno has the cause. A command that cannot be run still makes a child, which says so
 * and exits with 127 or 126. */
bool child_start(Child *child, char *const *command);

/* Passes a signal on, unless the child has had it from the terminal too. */
void child_forward(const Child *child, CaughtSignal caught);

/* Sets `has_ended` and `ending` if the child is gone. Never waits. */
void child_poll(Child *child);
