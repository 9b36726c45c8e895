libmagi_a_SOURCES += \
  src/replay/compare.c src/replay/compare.h \
  src/replay/dialogue.c src/replay/dialogue.h \
  src/replay/faults.c src/replay/faults.h \
  src/replay/ids.c src/replay/ids.h \
  src/replay/link.c src/replay/link.h \
  src/replay/lookup.c src/replay/lookup.h \
  src/replay/match.c src/replay/match.h \
  src/replay/message.c src/replay/message.h \
  src/replay/mismatch.c src/replay/mismatch.h \
  src/replay/recount.c src/replay/recount.h \
  src/replay/replay.c src/replay/replay.h \
  src/replay/saboteur.c src/replay/saboteur.h \
  src/replay/script.c src/replay/script.h
