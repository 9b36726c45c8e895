libmagi_a_SOURCES += \
  src/tap/child.c src/tap/child.h \
  src/tap/command.c \
  src/tap/connection.c src/tap/connection.h \
  src/tap/endpoint.c src/tap/endpoint.h \
  src/tap/fd.c src/tap/fd.h \
  src/tap/guard.c src/tap/guard.h \
  src/tap/journal.c src/tap/journal.h \
  src/tap/listener.c src/tap/listener.h \
  src/tap/proxy.c \
  src/tap/recorder.c src/tap/recorder.h \
  src/tap/recorder_process.c src/tap/recorder_process.h \
  src/tap/relay.c src/tap/relay.h \
  src/tap/session.c src/tap/session.h \
  src/tap/signals.c src/tap/signals.h \
  src/tap/tap.h \
  src/tap/tcp_socket.c src/tap/tcp_socket.h \
  src/tap/trace_file.c src/tap/trace_file.h \
  src/tap/unix_socket.c src/tap/unix_socket.h \
  src/tap/warn.c src/tap/warn.h \
  src/tap/worker.c src/tap/worker.h
