libmagi_a_SOURCES += \
  src/view/input.c src/view/input.h \
  src/view/marks.c src/view/marks.h \
  src/view/output.c src/view/output.h \
  src/view/transcript.c src/view/transcript.h \
  src/view/units.c src/view/units.h
