libmagi_a_SOURCES += \
  src/engine/check.h \
  src/engine/describe.h \
  src/engine/detect.h \
  src/engine/finding.h
