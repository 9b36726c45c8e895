libmagi_a_SOURCES += \
  src/engine/pairing.c src/engine/pairing.h \
  src/engine/check.h \
  src/engine/describe.h \
  src/engine/detect.h \
  src/engine/finding.h
