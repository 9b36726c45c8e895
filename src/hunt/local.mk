libmagi_a_SOURCES += \
  src/hunt/client.c src/hunt/client.h \
  src/hunt/follow.c src/hunt/follow.h \
  src/hunt/hunt.c src/hunt/hunt.h \
  src/hunt/moves.c src/hunt/moves.h \
  src/hunt/plan.c src/hunt/plan.h \
  src/hunt/referee.c src/hunt/referee.h \
  src/hunt/round.c src/hunt/round.h \
  src/hunt/send.c src/hunt/send.h
