libmagi_a_SOURCES += \
  src/schema/canonical.c src/schema/canonical.h \
  src/schema/checks.c src/schema/compile.c src/schema/compiler.h src/schema/references.c \
  src/schema/containers.c src/schema/scalars.c src/schema/validate.c src/schema/validator.h \
  src/schema/decimal.c src/schema/decimal.h \
  src/schema/ecma.c src/schema/ecma.h \
  src/schema/explain.c \
  src/schema/keywords.c src/schema/keywords.h \
  src/schema/members.h \
  src/schema/message.c src/schema/message.h \
  src/schema/regex.c src/schema/regex.h \
  src/schema/schema.h src/schema/subschema.h \
  src/schema/tags.c src/schema/tags.h \
  src/schema/uri.c src/schema/uri.h
