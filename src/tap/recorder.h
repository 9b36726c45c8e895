/* The tap's side of the recorder process: starting it, handing it files, and waiting for its end.
 *
 * The recorder has to outlive a SIGKILL that is aimed at the tap, at its process group or at all
 * its descendants. So it has a session of its own, and is not the tap's child. It holds none of the
 * client's descriptors, which would keep the client from seeing EOF: its standard error is a socket
 * to the tap, which passes its warnings on. Should it die, the traffic goes on unrecorded. */
#pragma once

#include "tap/journal.h"
#include "tap/trace_file.h"
#include "tap/worker.h"

typedef struct {
  Journal journal;
  int file_socket;           /* carries each trace's descriptor and path */
  pthread_mutex_t file_lock; /* keeps those in the order of their ENTRY_BEGINs */
  Worker monitor;            /* passes on warnings, until the process is gone */
  int wake[2];               /* readable when the monitor is done */
  atomic_bool is_given_up;
} Recorder;

/* Starts the process. Call it before opening any descriptor or starting any thread. On failure it
 * warns, and the other functions do nothing. */
void recorder_start(Recorder *recorder, const WriterOptions *options);

/* Starts the thread that watches the process. Call it after signals_catch. */
void recorder_watch(Recorder *recorder);

/* Begins a trace in `file`, unless its `fd` is -1. The caller closes the file after adding the
 * trace's ending, and not before. Any thread may call this. */
TraceLog recorder_begin(Recorder *recorder, const TraceFile *file);

/* Tells the recorder that nothing more will come, and gives it `timeout` microseconds. Returns
 * whether that was enough to complete the traces. */
bool recorder_close(Recorder *recorder, int64_t timeout);

/* After recorder_close, waits for the rest. It gives up on a disk that takes nothing for
 * GIVE_UP_TIME, but only if `is_asked_to_end` or once a signal asks for that. */
void recorder_wait(Recorder *recorder, int signal_fd, bool is_asked_to_end);

/* Stops recording, with a warning that the disk is stuck. */
void recorder_give_up(Recorder *recorder);
