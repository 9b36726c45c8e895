libmagi_a_SOURCES += \
  src/secrets/escapes.c src/secrets/escapes.h \
  src/secrets/mask.c src/secrets/mask.h \
  src/secrets/patterns.c src/secrets/patterns.h \
  src/secrets/secrets.c src/secrets/secrets.h \
  src/secrets/stream.c src/secrets/stream.h \
  src/secrets/stream_masks.c src/secrets/stream_masks.h
