libmagi_a_SOURCES += \
  src/write/compressor.c src/write/compressor.h \
  src/write/encode.c src/write/encode.h \
  src/write/redact.c src/write/redact.h \
  src/write/writer.c src/write/writer.h
