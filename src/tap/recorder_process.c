#include "tap/recorder_process.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/vec.h"
#include "tap/guard.h"
#include "tap/signals.h"
#include "tap/unix_socket.h"
#include "tap/warn.h"

/* How long entries gather before they are written. Half a message can wait through two of these
 * and part of a third, which is still within the 100 ms that a reader may lag behind. */
#define GATHER_TIME MILLISECONDS(25)

/* How long a recorder whose tap is gone waits for a file that takes nothing. */
enum { ORPHAN_TIMEOUT_MS = 5000 };

typedef struct {
  int fd; /* -1 for a free slot, and after a failure */
  char *path;
  Writer *writer;
  int64_t start;
  bool needs_flush;
  bool has_name; /* the file was in a folder when we last looked */
} OpenTrace;

typedef struct {
  Journal *journal;
  int file_socket;
  const WriterOptions *options;
  VEC(OpenTrace) traces; /* by JournalEntry.trace */
} RecorderProcess;

/* One piece of work for guard_run. */
typedef struct {
  const WriterOptions *options;
  OpenTrace *trace;
  const JournalEntry *entry; /* the one to write, or NULL to flush */
  int64_t overdue;           /* for a flush: see writer_flush */
} Task;

static bool has_name(int fd) {
  struct stat info;
  return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_nlink > 0;
}

/* Writing goes on, since a reader may have the file open. */
static void warn_if_removed(OpenTrace *trace) {
  if (trace->has_name && !has_name(trace->fd)) {
    trace->has_name = false;
    tap_say("warning: %s was removed while recording, so the trace is lost", trace->path);
  }
}

/* `problem` is NULL when the trace is complete. */
static void close_trace(OpenTrace *trace, const char *problem) {
  if (!problem)
    warn_if_removed(trace);
  if (close(trace->fd) != 0 && !problem)
    problem = strerror(errno);
  if (problem)
    tap_say_not_recording(trace->path, problem);
  writer_free(trace->writer);
  free(trace->path);
  *trace = (OpenTrace){.fd = -1};
}

static void run_task(void *context) {
  const Task *task = context;
  OpenTrace *trace = task->trace;
  const JournalEntry *entry = task->entry;
  trace->needs_flush = true;
  if (!entry)
    trace->needs_flush = writer_flush(trace->writer, task->overdue - trace->start);
  else if (entry->kind == ENTRY_BEGIN)
    trace->writer = writer_new(trace->fd, task->options,
                               clock_deadline(CLOCK_REALTIME, trace->start - clock_now()));
  else if (entry->kind == ENTRY_BYTES)
    writer_add_bytes(trace->writer, entry->time - trace->start, entry->event.side,
                     journal_entry_bytes(entry));
  else if (entry->kind == ENTRY_HTTP)
    writer_add_http(trace->writer, entry->time - trace->start, entry->part,
                    journal_entry_bytes(entry));
  else
    writer_add_event(trace->writer, entry->time - trace->start, entry->event);
}

/* Closes the trace if the task fails or ends it. */
static void perform(Task task) {
  const char *problem =
      guard_run(run_task, &task) ? writer_problem(task.trace->writer) : "out of memory";
  if (problem ||
      (task.entry && task.entry->kind == ENTRY_EVENT && tap_event_is_ending(task.entry->event)))
    close_trace(task.trace, problem);
}

static void open_trace(RecorderProcess *process, const JournalEntry *entry) {
  while (process->traces.count <= (size_t)entry->trace)
    VEC_PUSH(&process->traces, (OpenTrace){.fd = -1});
  char path[PATH_MAX];
  int fd = unix_socket_receive_fd(process->file_socket, path, sizeof path);
  if (fd < 0)
    tap_say_not_recording(path, strerror(errno));
  else
    process->traces.items[entry->trace] =
        (OpenTrace){fd, mem_strdup(path), .start = entry->time, .has_name = has_name(fd)};
}

static void write_entry(RecorderProcess *process, const JournalEntry *entry) {
  if (entry->kind == ENTRY_BEGIN)
    open_trace(process, entry);
  OpenTrace *trace = &process->traces.items[entry->trace];
  if (trace->fd >= 0)
    perform((Task){process->options, trace, entry});
}

/* Stops after an entry later than `until`, so that steady traffic does not put off a flush. */
static void write_entries(RecorderProcess *process, int64_t until) {
  for (const JournalEntry *entry; (entry = journal_next(process->journal));) {
    write_entry(process, entry);
    if (entry->time > until)
      return;
  }
}

/* Returns whether any trace holds half a message that a later flush must write. */
static bool flush_traces(RecorderProcess *process, int64_t overdue) {
  bool has_work = false;
  VEC_EACH (trace, &process->traces) {
    if (trace->needs_flush) {
      warn_if_removed(trace);
      perform((Task){.trace = trace, .overdue = overdue});
    }
    has_work |= trace->needs_flush;
  }
  return has_work;
}

static void end_traces_as_killed(RecorderProcess *process, int64_t time) {
  JournalEntry ending = {ENTRY_EVENT, .time = time, .event.kind = TAP_KILLED};
  VEC_EACH (trace, &process->traces)
    if (trace->fd >= 0)
      perform((Task){.trace = trace, .entry = &ending});
}

static void record(void *context) {
  RecorderProcess *process = context;
  if (process->options->redact)
    redact_prepare();
  for (bool has_work = false; journal_wait(process->journal, has_work, GATHER_TIME);) {
    int64_t now = clock_now();
    write_entries(process, now);
    has_work = flush_traces(process, now - GATHER_TIME);
  }
  int64_t end = clock_now();
  write_entries(process, INT64_MAX);
  /* A tap that ends in any other way closes the journal first. */
  if (journal_state(process->journal) == JOURNAL_OPEN)
    end_traces_as_killed(process, end);
  flush_traces(process, end);
}

/* Once the tap is gone, nobody else would end a recorder that is stuck in a write. */
static void *exit_if_stuck(void *context) {
  const Journal *journal = context;
  while (poll(&(struct pollfd){.fd = journal->socket, .events = POLLHUP}, 1, -1) <= 0)
    continue;
  while (journal_state(journal) != JOURNAL_ABANDONED) {
    unsigned before = journal_progress(journal);
    poll(NULL, 0, ORPHAN_TIMEOUT_MS);
    if (journal_progress(journal) == before)
      break;
  }
  _exit(EXIT_TAP_FAILED);
}

void recorder_process_run(Journal *journal, int file_socket, const WriterOptions *options) {
  pthread_t watchdog;
  signals_start_thread(&watchdog, exit_if_stuck, journal);
  bool had_memory = guard_run(record, &(RecorderProcess){journal, file_socket, options});
  journal_finish(journal, had_memory ? NULL : "out of memory");
  _exit(0);
}
