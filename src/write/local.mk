libmagi_a_SOURCES += \
  src/write/body.c src/write/body.h \
  src/write/compressor.c src/write/compressor.h \
  src/write/credentials.c src/write/credentials.h \
  src/write/encode.c src/write/encode.h \
  src/write/exchanges.c src/write/exchanges.h \
  src/write/http_part.h \
  src/write/redact.c src/write/redact.h \
  src/write/writer.c src/write/writer.h
