#include "tap/session.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "tap/fd.h"

enum { TICK_MS = 10, FIRST_SINK = 2 };

static bool start_channel(Session *session, const Channel *plan) {
  Channel *channel = &session->channels[session->channel_count++];
  *channel = *plan;
  channel->relay.log = session->log;
  channel->is_sink_watched = relay_start(&channel->relay, session->wake[PIPE_WRITE]);
  return channel->is_sink_watched;
}

bool session_start(Session *session, const Channel *channels, size_t count, Recorder *recorder,
                   TraceLog log) {
  *session = (Session){.recorder = recorder, .log = log, .wake = {-1, -1}};
  bool is_started = fd_wake_pipe(session->wake);
  for (size_t i = 0; i < count && is_started; i++)
    is_started = start_channel(session, &channels[i]);
  return is_started;
}

void session_note_signal(Session *session, int number) {
  journal_add_event(session->log, (TapEvent){.kind = TAP_SIGNAL, .value = number});
}

void session_drain(Session *session, int64_t grace) {
  for (size_t i = 0; i < session->channel_count; i++) {
    Relay *relay = &session->channels[i].relay;
    relay->drain_until = clock_now() + grace;
    relay_command(relay, relay->is_source_shared ? RELAY_STOP : RELAY_DRAIN);
  }
}

void session_limit_waiting(Session *session) {
  session->is_waiting_limited = true;
}

void session_set_ending(Session *session, TapEvent ending) {
  session->has_ending = true;
  session->ending = ending;
}

static bool is_relaying(const Session *session) {
  for (size_t i = 0; i < session->channel_count; i++)
    if (session->channels[i].relay.worker.is_running)
      return true;
  return false;
}

/* Returns whether the channel needs another look soon. */
static bool update_channel(const Session *session, Channel *channel) {
  if (worker_collect(&channel->relay.worker)) {
    channel->is_sink_watched = false;
    channel->release_source(channel->relay.source);
    channel->eof_due = clock_now() + channel->eof_delay;
  }
  /* Our exit will close it. Until then, the end of the trace may yet call for a warning. */
  if (channel->relay.sink == STDERR_FILENO && session->has_ending)
    channel->eof_due = 0;
  if (channel->eof_due && clock_now() >= channel->eof_due) {
    channel->release_sink(channel->relay.sink);
    channel->eof_due = 0;
  }
  return relay_interrupt(&channel->relay) || channel->eof_due;
}

/* Gives up on the receivers first. If the relays are stuck even then, they wait for the disk. */
static void give_up(Session *session) {
  bool has_stopped_any = false;
  for (size_t i = 0; i < session->channel_count; i++) {
    Relay *relay = &session->channels[i].relay;
    has_stopped_any |= relay->worker.is_running && relay->command < RELAY_STOP;
    relay_command(relay, RELAY_STOP);
  }
  session->is_given_up = !has_stopped_any;
  if (session->is_given_up)
    recorder_give_up(session->recorder);
}

static void watch_progress(Session *session) {
  unsigned steps = journal_progress(session->log.journal);
  for (size_t i = 0; i < session->channel_count; i++)
    steps += session->channels[i].relay.worker.steps;
  if (progress_has_stopped(&session->progress, steps))
    give_up(session);
}

/* Returns whether the session needs another look soon. An idle one never wakes up. */
static bool update(Session *session) {
  bool is_busy = session->is_waiting_limited;
  for (size_t i = 0; i < session->channel_count; i++)
    is_busy |= update_channel(session, &session->channels[i]);
  if (session->has_ending && !is_relaying(session)) {
    journal_add_event(session->log, session->ending);
    session->is_ending_logged = true;
  } else if (session->is_waiting_limited) {
    watch_progress(session);
  }
  return is_busy;
}

/* A relay that waits to read would not notice that its receiver has gone. */
static void check_sink(Channel *channel, short events) {
  if (events & (POLLERR | POLLHUP))
    relay_command(&channel->relay, RELAY_BREAK);
  /* That includes POLLNVAL, which is all that macOS says about a device. */
  if (events)
    channel->is_sink_watched = false;
}

bool session_step(Session *session, int wake_fd) {
  bool is_busy = update(session);
  if (session_is_over(session))
    return false;
  struct pollfd watched[FIRST_SINK + SESSION_MAX_CHANNELS] = {
      {.fd = wake_fd, .events = POLLIN}, {.fd = session->wake[PIPE_READ], .events = POLLIN}};
  struct pollfd *sinks = watched + FIRST_SINK;
  for (size_t i = 0; i < session->channel_count; i++) {
    const Channel *channel = &session->channels[i];
    sinks[i] = (struct pollfd){channel->is_sink_watched ? channel->relay.sink : -1, POLLHUP};
  }
  if (poll(watched, FIRST_SINK + session->channel_count, is_busy ? TICK_MS : -1) <= 0)
    return false;
  fd_drain_wake_pipe(session->wake[PIPE_READ]);
  for (size_t i = 0; i < session->channel_count; i++)
    check_sink(&session->channels[i], sinks[i].revents);
  return watched[0].revents != 0;
}

bool session_is_over(const Session *session) {
  return session->is_ending_logged || (session->has_ending && session->is_given_up);
}

bool session_close(Session *session) {
  if (is_relaying(session))
    return false;
  for (int i = 0; i < 2; i++)
    if (session->wake[i] >= 0)
      close(session->wake[i]);
  return true;
}
