libmagi_a_SOURCES += \
  src/stats/stats.c src/stats/stats.h \
  src/stats/table.c src/stats/table.h \
  src/stats/tally.c src/stats/tally.h
