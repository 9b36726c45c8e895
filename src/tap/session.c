#include "tap/session.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "tap/fd.h"
#include "tap/warn.h"

#define PATIENCE SECONDS(2)

enum { TICK_MS = 10, FIRST_SINK = 2 };

static bool start_stream(Session *session, const Stream *plan) {
  Stream *stream = &session->streams[session->stream_count++];
  *stream = *plan;
  stream->relay.journal = &session->recorder.journal;
  stream->is_sink_watched = relay_start(&stream->relay, session->bell[PIPE_WRITE]);
  return stream->is_sink_watched;
}

bool session_start(Session *session, const Stream *streams, size_t count, TraceFile file,
                   const WriterOptions *options) {
  *session = (Session){.bell = {-1, -1}};
  recorder_init(&session->recorder, file, options);
  bool is_started = fd_wake_pipe(session->bell);
  for (size_t i = 0; i < count && is_started; i++)
    is_started = start_stream(session, &streams[i]);
  /* Last, so that the traffic comes first when threads are scarce. */
  if (is_started)
    recorder_start(&session->recorder, session->bell[PIPE_WRITE]);
  return is_started;
}

void session_note_signal(Session *session, int number) {
  journal_add_event(&session->recorder.journal, (TapEvent){.kind = TAP_SIGNAL, .value = number});
}

void session_drain(Session *session, int64_t grace) {
  for (size_t i = 0; i < session->stream_count; i++) {
    Relay *relay = &session->streams[i].relay;
    relay->drain_until = clock_now() + grace;
    relay_order(relay, relay->is_source_shared ? RELAY_STOP : RELAY_DRAIN);
  }
}

void session_lose_patience(Session *session) {
  if (!session->is_impatient)
    session->last_progress = clock_now();
  session->is_impatient = true;
}

void session_set_ending(Session *session, TapEvent ending) {
  session->has_ending = true;
  session->ending = ending;
}

static bool is_relaying(const Session *session) {
  for (size_t i = 0; i < session->stream_count; i++)
    if (session->streams[i].relay.worker.is_running)
      return true;
  return false;
}

static bool has_threads(const Session *session) {
  return is_relaying(session) || session->recorder.worker.is_running;
}

/* Returns whether the stream needs another look soon. */
static bool tend_stream(const Session *session, Stream *stream) {
  if (worker_collect(&stream->relay.worker)) {
    stream->is_sink_watched = false;
    stream->release_source(stream->relay.source);
    stream->eof_due = clock_now() + stream->eof_delay;
  }
  /* Our exit will close it. Until then, the end of the trace may yet call for a warning. */
  if (stream->relay.sink == STDERR_FILENO && session->has_ending)
    stream->eof_due = 0;
  if (stream->eof_due && clock_now() >= stream->eof_due) {
    stream->release_sink(stream->relay.sink);
    stream->eof_due = 0;
  }
  return relay_remind(&stream->relay) || stream->eof_due;
}

/* First the receivers are given up on, and if that frees nobody, the disk. */
static void give_up(Session *session) {
  bool has_stopped_any = false;
  for (size_t i = 0; i < session->stream_count; i++) {
    Relay *relay = &session->streams[i].relay;
    has_stopped_any |= relay->worker.is_running && relay->order < RELAY_STOP;
    relay_order(relay, RELAY_STOP);
  }
  journal_lift_bound(&session->recorder.journal);
  session->is_given_up = !has_stopped_any;
  if (session->is_given_up && session->recorder.worker.is_running)
    tap_say_not_recording(session->recorder.file.path, "the file takes no more");
}

static void watch_progress(Session *session) {
  unsigned steps = session->recorder.worker.steps;
  for (size_t i = 0; i < session->stream_count; i++)
    steps += session->streams[i].relay.worker.steps;
  if (steps == session->steps && clock_now() - session->last_progress < PATIENCE)
    return;
  if (steps == session->steps)
    give_up(session);
  session->steps = steps;
  session->last_progress = clock_now();
}

/* Returns whether the session needs another look soon. An idle one never wakes up. */
static bool tend(Session *session) {
  bool is_busy = session->is_impatient;
  for (size_t i = 0; i < session->stream_count; i++)
    is_busy |= tend_stream(session, &session->streams[i]);
  if (session->has_ending && !is_relaying(session))
    journal_add_event(&session->recorder.journal, session->ending);
  worker_collect(&session->recorder.worker);
  if (session->is_impatient)
    watch_progress(session);
  return is_busy;
}

/* A relay that waits to read would not notice that its receiver has gone. */
static void check_sink(Stream *stream, short events) {
  if (events & (POLLERR | POLLHUP))
    relay_order(&stream->relay, RELAY_BREAK);
  /* That includes POLLNVAL, which is all that macOS says about a device. */
  if (events)
    stream->is_sink_watched = false;
}

bool session_step(Session *session, int wake_fd) {
  bool is_busy = tend(session);
  if (session_is_over(session))
    return false;
  struct pollfd watched[FIRST_SINK + SESSION_MAX_STREAMS] = {
      {.fd = wake_fd, .events = POLLIN}, {.fd = session->bell[PIPE_READ], .events = POLLIN}};
  struct pollfd *sinks = watched + FIRST_SINK;
  for (size_t i = 0; i < session->stream_count; i++) {
    const Stream *stream = &session->streams[i];
    sinks[i] = (struct pollfd){stream->is_sink_watched ? stream->relay.sink : -1, POLLHUP};
  }
  if (poll(watched, FIRST_SINK + session->stream_count, is_busy ? TICK_MS : -1) <= 0)
    return false;
  worker_hush(session->bell[PIPE_READ]);
  for (size_t i = 0; i < session->stream_count; i++)
    check_sink(&session->streams[i], sinks[i].revents);
  return watched[0].revents != 0;
}

bool session_is_over(const Session *session) {
  return session->has_ending && (session->is_given_up || !has_threads(session));
}

bool session_close(Session *session) {
  if (has_threads(session))
    return false;
  recorder_free(&session->recorder);
  for (int i = 0; i < 2; i++)
    if (session->bell[i] >= 0)
      close(session->bell[i]);
  return true;
}
