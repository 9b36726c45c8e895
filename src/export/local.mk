libmagi_a_SOURCES += \
  src/export/cat.c src/export/cat.h \
  src/export/copy.c src/export/copy.h \
  src/export/export.c src/export/export.h \
  src/export/normalize.c src/export/normalize.h \
  src/export/records.c src/export/records.h \
  src/export/renumber.c src/export/renumber.h
