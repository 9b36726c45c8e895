libmagi_a_SOURCES += \
  src/compile/builder.c src/compile/builder.h \
  src/compile/code.h \
  src/compile/lower.h \
  src/compile/lower_stmt.c \
  src/compile/lower_test.c \
  src/compile/lower_value.c \
  src/compile/selectors.c src/compile/selectors.h \
  src/compile/variants.c
