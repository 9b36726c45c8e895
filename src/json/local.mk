libmagi_a_SOURCES += \
  src/json/compact.c src/json/compact.h \
  src/json/escape.c src/json/escape.h \
  src/json/keys.c src/json/keys.h \
  src/json/node.c src/json/node.h \
  src/json/plain.h \
  src/json/output.c src/json/output.h \
  src/json/scan.c src/json/scan.h \
  src/json/template.c src/json/template.h \
  src/json/token.c src/json/token.h
