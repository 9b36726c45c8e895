libmagi_a_SOURCES += \
  src/log/builder.c src/log/builder.h \
  src/log/clock.c src/log/clock.h \
  src/log/entry.c src/log/entry.h \
  src/log/layout.c src/log/layout.h \
  src/log/layouts.c src/log/layouts.h \
  src/log/log.c src/log/log.h \
  src/log/queue.c src/log/queue.h \
  src/log/servers.c src/log/servers.h
