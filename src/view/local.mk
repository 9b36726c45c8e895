libmagi_a_SOURCES += \
  src/view/cat.c src/view/cat.h \
  src/view/input.c src/view/input.h \
  src/view/marks.c src/view/marks.h \
  src/view/output.c src/view/output.h \
  src/view/replay.c src/view/replay.h \
  src/view/replay_ids.c src/view/replay_ids.h \
  src/view/replay_link.c src/view/replay_link.h \
  src/view/replay_match.c src/view/replay_match.h \
  src/view/replay_mismatch.c src/view/replay_mismatch.h \
  src/view/replay_script.c src/view/replay_script.h \
  src/view/transcript.c src/view/transcript.h \
  src/view/wire.c src/view/wire.h
