/* The tap's descriptors. Each that it opens is close-on-exec. On false or -1, errno says why. */
#pragma once

#include <stdbool.h>

enum { PIPE_READ = 0, PIPE_WRITE = 1 };

/* Opens /dev/null as each of 0, 1 and 2 that is closed, so that no other file takes its number. */
bool fd_fill_standard(void);

/* Marks a new descriptor close-on-exec and returns it. Passes -1 through. */
int fd_own(int fd);

bool fd_pipe(int ends[2]);

/* A pipe on which one thread wakes another. Neither end blocks. */
bool fd_wake_pipe(int ends[2]);

/* Empties the reading end of such a pipe. */
void fd_drain_wake_pipe(int fd);

/* Raises the soft limit on open descriptors to the hard one. A child would inherit that. */
void fd_raise_limit(void);

/* Lets go of `fd` so that its peer sees the end. 0, 1 and 2 keep their numbers, as /dev/null. */
void fd_release(int fd);

/* Closes what the caller passed beyond 0, 1 and 2, so that the backend alone holds it open. */
void fd_close_inherited(void);
