libmagi_a_SOURCES += \
  src/replay/ids.c src/replay/ids.h \
  src/replay/link.c src/replay/link.h \
  src/replay/match.c src/replay/match.h \
  src/replay/mismatch.c src/replay/mismatch.h \
  src/replay/replay.c src/replay/replay.h \
  src/replay/script.c src/replay/script.h
