libmagi_a_SOURCES += \
  src/show/draw.c src/show/draw.h \
  src/show/gist.c src/show/gist.h \
  src/show/id_search.c src/show/id_search.h \
  src/show/line.c src/show/line.h \
  src/show/show.c src/show/show.h \
  src/show/survey.c src/show/survey.h \
  src/show/text.c src/show/text.h
