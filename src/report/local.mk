EXTRA_DIST += src/report/page

libmagi_a_SOURCES += \
  src/report/diagnostic.c src/report/diagnostic.h \
  src/report/github.c \
  src/report/html.c \
  src/report/html_anchors.c src/report/html_anchors.h \
  src/report/html_observer.c src/report/html_observer.h \
  src/report/html_page.c src/report/html_page.h \
  src/report/html_rows.c src/report/html_rows.h \
  src/report/html_selection.c src/report/html_selection.h \
  src/report/html_spool.c src/report/html_spool.h \
  src/report/json.c \
  src/report/json_value.c src/report/json_value.h \
  src/report/junit.c \
  src/report/report.c src/report/report.h \
  src/report/rule_list.c src/report/rule_list.h \
  src/report/sarif.c \
  src/report/text.c
