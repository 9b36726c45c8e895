libmagi_a_SOURCES += \
  src/report/diagnostic.c src/report/diagnostic.h
