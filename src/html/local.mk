EXTRA_DIST += src/html/page

libmagi_a_SOURCES += \
  src/html/anchors.c src/html/anchors.h \
  src/html/document.c src/html/document.h \
  src/html/html.c src/html/html.h \
  src/html/observer.c src/html/observer.h \
  src/html/rows.c src/html/rows.h \
  src/html/selection.c src/html/selection.h \
  src/html/spool.c src/html/spool.h
