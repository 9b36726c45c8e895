#include "tap/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "tap/guard.h"
#include "tap/warn.h"

/* A half message can wait through two of these and part of a third: still within the 100 ms after
 * which a crash loses nothing. */
#define GATHER_TIME MILLISECONDS(25)

static void write_batch(Recorder *recorder) {
  const JournalEntry *entry;
  while (!writer_problem(recorder->writer) &&
         (entry = journal_next(&recorder->journal, &recorder->batch))) {
    if (entry->size)
      writer_add_bytes(recorder->writer, entry->time, entry->event.side,
                       journal_entry_bytes(entry));
    else
      writer_add_event(recorder->writer, entry->time, entry->event);
    worker_note_progress(&recorder->worker);
  }
}

static void write_trace(void *context) {
  Recorder *recorder = context;
  recorder->writer = writer_new(recorder->file.fd, recorder->options, recorder->started);
  bool is_due = writer_flush(recorder->writer, 0);
  while (recorder->batch.state == JOURNAL_OPEN && !writer_problem(recorder->writer)) {
    recorder->batch = journal_take(&recorder->journal, is_due, GATHER_TIME);
    write_batch(recorder);
    is_due = writer_flush(recorder->writer, recorder->batch.time - GATHER_TIME);
  }
}

/* The traffic is let go first, since the warning may have to wait. */
static void stop(Recorder *recorder, const char *problem) {
  journal_abandon(&recorder->journal, &recorder->batch);
  if (close(recorder->file.fd) != 0 && !problem)
    problem = strerror(errno);
  recorder->file.fd = -1;
  if (problem)
    tap_say_not_recording(recorder->file.path, problem);
}

static void record(void *context) {
  Recorder *recorder = context;
  bool had_memory = guard_run(write_trace, recorder) && recorder->batch.state != JOURNAL_STARVED;
  stop(recorder, had_memory ? writer_problem(recorder->writer) : "out of memory");
  writer_free(recorder->writer);
}

void recorder_init(Recorder *recorder, TraceFile file, const WriterOptions *options) {
  *recorder = (Recorder){.file = file, .options = options};
  clock_gettime(CLOCK_REALTIME, &recorder->started);
  journal_init(&recorder->journal);
}

void recorder_start(Recorder *recorder, int bell) {
  if (recorder->file.fd < 0)
    journal_abandon(&recorder->journal, &recorder->batch);
  else if (!worker_start(&recorder->worker, record, recorder, bell))
    stop(recorder, strerror(errno));
}

void recorder_free(Recorder *recorder) {
  journal_free(&recorder->journal);
  free(recorder->file.path);
  if (recorder->file.fd >= 0)
    close(recorder->file.fd);
}
