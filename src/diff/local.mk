libmagi_a_SOURCES += \
  src/diff/changes.c src/diff/changes.h \
  src/diff/comparison.c src/diff/comparison.h \
  src/diff/diff.c src/diff/diff.h \
  src/diff/digest.c src/diff/digest.h \
  src/diff/outline.c src/diff/outline.h \
  src/diff/owners.c src/diff/owners.h \
  src/diff/print.h \
  src/diff/print_json.c \
  src/diff/print_text.c \
  src/diff/sequence.c src/diff/sequence.h \
  src/diff/twins.c src/diff/twins.h
