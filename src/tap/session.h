/* One conversation with its trace. One thread owns it and calls session_step in a loop; that thread
 * never waits on a peer or on the disk, so it can always act on a signal. */
#pragma once

#include "tap/recorder.h"
#include "tap/relay.h"

enum { SESSION_MAX_CHANNELS = 3 };

/* One direction of the conversation. */
typedef struct {
  Relay relay;
  void (*release_source)(int fd); /* makes the sender's writes break */
  void (*release_sink)(int fd);   /* makes the receiver see EOF */
  int64_t eof_delay;              /* between the relay's end and the receiver's EOF */

  /* The session's own. */
  bool is_sink_watched;
  int64_t eof_due; /* 0 when no EOF is being held back */
} Channel;

typedef struct {
  Recorder *recorder;
  TraceLog log;
  Channel channels[SESSION_MAX_CHANNELS];
  size_t channel_count;
  int wake[2];
  bool is_waiting_limited, has_ending, is_ending_logged, is_given_up;
  TapEvent ending;
  ProgressWatch progress;
} Session;

/* Starts relaying, and logging to `log`. On false, errno has the cause and some of
 * the channels may be running: the session must still be brought to its end. */
bool session_start(Session *session, const Channel *channels, size_t count, Recorder *recorder,
                   TraceLog log);

void session_note_signal(Session *session, int number);

/* Stops the channels whose source is shared. The others deliver what has been sent, however long
 * that takes, and whatever follows within `grace` microseconds. */
void session_drain(Session *session, int64_t grace);

/* From now on, GIVE_UP_TIME without progress ends the session. */
void session_limit_waiting(Session *session);

/* Waits until something happens, and deals with it. Returns whether `wake_fd` is readable. */
bool session_step(Session *session, int wake_fd);

/* Sets the record that ends the trace once the channels have ended. */
void session_set_ending(Session *session, TapEvent ending);

bool session_is_over(const Session *session);

/* Returns false when a thread is stuck for good. The session must then stay where it is. */
bool session_close(Session *session);
