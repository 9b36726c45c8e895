/* One conversation with its trace. One thread owns it and calls session_step in a loop; that thread
 * never waits on a peer or on the disk, so it can always act on a signal. */
#pragma once

#include "tap/recorder.h"
#include "tap/relay.h"

enum { SESSION_MAX_STREAMS = 3 };

typedef struct {
  Relay relay;
  void (*release_source)(int fd); /* makes the sender's writes break */
  void (*release_sink)(int fd);   /* makes the receiver see EOF */
  int64_t eof_delay;              /* between the relay's end and the receiver's EOF */

  /* The session's own. */
  bool is_sink_watched;
  int64_t eof_due; /* 0 when no EOF is being held back */
} Stream;

typedef struct {
  Recorder recorder;
  Stream streams[SESSION_MAX_STREAMS];
  size_t stream_count;
  int bell[2];
  bool is_impatient, has_ending, is_given_up;
  TapEvent ending;
  unsigned steps;
  int64_t last_progress;
} Session;

/* Starts relaying and recording, and takes over `file`. On false, errno has the cause and some of
 * the streams may be running: the session must still be brought to its end. */
bool session_start(Session *session, const Stream *streams, size_t count, TraceFile file,
                   const WriterOptions *options);

void session_note_signal(Session *session, int number);

/* Stops the streams whose source is shared. The others deliver what has been sent, however long
 * that takes, and whatever follows within `grace` microseconds. */
void session_drain(Session *session, int64_t grace);

/* From now on, 2 s without progress ends the session. */
void session_lose_patience(Session *session);

/* Waits until something happens, and deals with it. Returns whether `wake_fd` is readable. */
bool session_step(Session *session, int wake_fd);

/* Sets the record that ends the trace once the streams have ended. */
void session_set_ending(Session *session, TapEvent ending);

bool session_is_over(const Session *session);

/* Returns false when a thread is stuck for good. The session must then stay where it is. */
bool session_close(Session *session);
