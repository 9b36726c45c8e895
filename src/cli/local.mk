libmagi_a_SOURCES += \
  src/cli/config.c src/cli/config.h \
  src/cli/config_file.c src/cli/config_file.h \
  src/cli/rule_names.c src/cli/rule_names.h \
  src/cli/settings.c src/cli/settings.h
