bin_PROGRAMS += magitap
magitap_SOURCES = \
  src/cli/magitap.c \
  src/cli/magitap_masker.c src/cli/magitap_masker.h \
  src/cli/magitap_options.c src/cli/magitap_options.h

bin_PROGRAMS += magitrace
magitrace_SOURCES = \
  src/cli/magitrace.c \
  src/cli/magitrace_options.c src/cli/magitrace_options.h

libmagi_a_SOURCES += \
  src/cli/config.c src/cli/config.h \
  src/cli/config_file.c src/cli/config_file.h \
  src/cli/config_options.c src/cli/config_options.h \
  src/cli/expected.c src/cli/expected.h \
  src/cli/options.c src/cli/options.h \
  src/cli/options_help.c src/cli/options_help.h \
  src/cli/rule_names.c src/cli/rule_names.h \
  src/cli/settings.c src/cli/settings.h

bin_PROGRAMS += magilint
magilint_SOURCES = \
  src/cli/exercised.c src/cli/exercised.h \
  src/cli/inputs.c src/cli/inputs.h \
  src/cli/job.c src/cli/job.h \
  src/cli/magilint_options.c src/cli/magilint_options.h \
  src/cli/magilint_output.c src/cli/magilint_output.h \
  src/cli/magilint_run.c src/cli/magilint_run.h \
  src/cli/magilint.c \
  src/cli/overwrite.c src/cli/overwrite.h \
  src/cli/pool.c src/cli/pool.h \
  src/cli/progress.c src/cli/progress.h \
  src/cli/together.c src/cli/together.h \
  src/cli/unknown.c src/cli/unknown.h
