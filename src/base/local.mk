libmagi_a_SOURCES += \
  src/base/arena.c src/base/arena.h \
  src/base/base64.c src/base/base64.h \
  src/base/block.h \
  src/base/buf.c src/base/buf.h \
  src/base/clock.h \
  src/base/decimal.c src/base/decimal.h \
  src/base/embedded.c src/base/embedded.h \
  src/base/failure.c src/base/failure.h \
  src/base/glob.c src/base/glob.h \
  src/base/hash.c src/base/hash.h src/base/hints.h \
  src/base/http_terms.h \
  src/base/io.c src/base/io.h \
  src/base/limits.h \
  src/base/map.c src/base/map.h \
  src/base/mem.c src/base/mem.h \
  src/base/nearest.c src/base/nearest.h \
  src/base/path.c src/base/path.h \
  src/base/pattern.c src/base/pattern.h \
  src/base/pool.h \
  src/base/recording_lock.c src/base/recording_lock.h \
  src/base/rope.c src/base/rope.h \
  src/base/sha256.c src/base/sha256.h \
  src/base/space.c src/base/space.h \
  src/base/str.c src/base/str.h \
  src/base/style.c src/base/style.h \
  src/base/text.c src/base/text.h \
  src/base/timestamp.c src/base/timestamp.h \
  src/base/utf8.c src/base/utf8.h \
  src/base/vec.h \
  src/base/width.c src/base/width.h
