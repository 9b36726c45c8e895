libmagi_a_SOURCES += \
  src/report/diagnostic.c src/report/diagnostic.h \
  src/report/github.c \
  src/report/json.c \
  src/report/json_value.c src/report/json_value.h \
  src/report/junit.c \
  src/report/report.c src/report/report.h \
  src/report/rule_list.c src/report/rule_list.h \
  src/report/sarif.c \
  src/report/text.c
