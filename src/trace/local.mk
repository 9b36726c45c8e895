libmagi_a_SOURCES += \
  src/trace/ahead.c src/trace/ahead.h \
  src/trace/byte_source.c src/trace/byte_source.h \
  src/trace/compressor.c src/trace/compressor.h \
  src/trace/container.c src/trace/container.h \
  src/trace/decoder.c src/trace/decoder.h \
  src/trace/encode.c src/trace/encode.h \
  src/trace/extent.c src/trace/extent.h \
  src/trace/flaw.c src/trace/flaw.h \
  src/trace/foreign.c src/trace/foreign.h \
  src/trace/framer.c src/trace/framer.h \
  src/trace/item.c src/trace/item.h \
  src/trace/items.c src/trace/items.h \
  src/trace/judge.c src/trace/judge.h \
  src/trace/judge_line.c \
  src/trace/judge_sized.c \
  src/trace/layout.c src/trace/layout.h \
  src/trace/reader.c src/trace/reader.h \
  src/trace/record.c src/trace/record.h \
  src/trace/records.c src/trace/records.h \
  src/trace/secret_mask.c \
  src/trace/secrets.c src/trace/secrets.h \
  src/trace/redact.c src/trace/redact.h \
  src/trace/stream.c src/trace/stream.h \
  src/trace/writer.c src/trace/writer.h \
  src/trace/window.c src/trace/window.h
