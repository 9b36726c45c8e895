libmagi_a_SOURCES += \
  src/reduce/counters.c src/reduce/counters.h \
  src/reduce/draft.c src/reduce/draft.h \
  src/reduce/drop.c src/reduce/drop.h \
  src/reduce/echoes.c src/reduce/echoes.h \
  src/reduce/line.h \
  src/reduce/links.c src/reduce/links.h \
  src/reduce/reduce.c src/reduce/reduce.h \
  src/reduce/search.c src/reduce/search.h \
  src/reduce/shorten.c src/reduce/shorten.h \
  src/reduce/verdict.c src/reduce/verdict.h
