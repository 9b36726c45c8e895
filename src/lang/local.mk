libmagi_a_SOURCES += \
  src/lang/catalog.h \
  src/lang/rule.c src/lang/rule.h
