libmagi_a_SOURCES += \
  src/trace/framer.c src/trace/framer.h \
  src/trace/item.c src/trace/item.h \
  src/trace/reader.h \
  src/trace/record.h \
  src/trace/records.h \
  src/trace/secret_mask.c src/trace/secrets.c src/trace/secrets.h
