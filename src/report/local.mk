libmagi_a_SOURCES += \
  src/report/github.c \
  src/report/json.c \
  src/report/junit.c \
  src/report/report.c src/report/report.h \
  src/report/rule_list.c src/report/rule_list.h \
  src/report/sarif.c \
  src/report/text.c
