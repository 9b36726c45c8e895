libmagi_a_SOURCES += \
  src/read/ahead.c src/read/ahead.h \
  src/read/byte_source.c src/read/byte_source.h \
  src/read/container.c src/read/container.h \
  src/read/decoder.c src/read/decoder.h \
  src/read/foreign.c src/read/foreign.h \
  src/read/items.c src/read/items.h \
  src/read/opening.c src/read/opening.h \
  src/read/log_reader.c src/read/log_reader.h \
  src/read/log_text.c src/read/log_text.h \
  src/read/reader.c src/read/reader.h \
  src/read/records.c src/read/records.h \
  src/read/window.c src/read/window.h
