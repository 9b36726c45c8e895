libmagi_a_SOURCES += \
  src/secrets/mask.c \
  src/secrets/secrets.c src/secrets/secrets.h
