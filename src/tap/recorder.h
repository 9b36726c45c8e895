/* The thread that frames, compresses and writes, away from the traffic. Whatever goes wrong here
 * costs one warning and the rest of the trace, and nothing else. */
#pragma once

#include "tap/journal.h"
#include "tap/trace_file.h"
#include "tap/worker.h"

typedef struct {
  Journal journal; /* add to this; an ending makes the worker finish */
  Worker worker;
  TraceFile file;
  const WriterOptions *options;
  struct timespec started;
  Writer *writer;
  JournalBatch batch;
} Recorder;

/* Takes over `file`. When its `fd` is -1, nothing is recorded. */
void recorder_init(Recorder *recorder, TraceFile file, const WriterOptions *options);

/* Entries may be added before this. See worker_start for `bell`. */
void recorder_start(Recorder *recorder, int bell);

/* Not while the worker is running. */
void recorder_free(Recorder *recorder);
