libmagi_a_SOURCES += \
  src/wire/assembler.c src/wire/assembler.h \
  src/wire/classify.c src/wire/classify.h \
  src/wire/classify_line.c \
  src/wire/classify_sized.c \
  src/wire/extent.c src/wire/extent.h \
  src/wire/flaw.c src/wire/flaw.h \
  src/wire/framer.c src/wire/framer.h \
  src/wire/gap.c src/wire/gap.h \
  src/wire/http.c src/wire/http.h \
  src/wire/http_credentials.c src/wire/http_credentials.h \
  src/wire/item.c src/wire/item.h \
  src/wire/record.c src/wire/record.h \
  src/wire/rewrite.c src/wire/rewrite.h \
  src/wire/sse.c src/wire/sse.h \
  src/wire/stream.c src/wire/stream.h
