libmagi_a_SOURCES += \
  src/mock/library.c src/mock/library.h \
  src/mock/mock.c src/mock/mock.h \
  src/mock/names.c src/mock/names.h
