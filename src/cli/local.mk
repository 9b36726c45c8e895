tap_sources = \
  src/cli/magitap.c \
  src/cli/magitap_http.h \
  src/cli/magitap_masker.c src/cli/magitap_masker.h \
  src/cli/magitap_options.c src/cli/magitap_options.h

bin_PROGRAMS += magitap
magitap_SOURCES = $(tap_sources) src/cli/magitap_exec.c

# magitap finds it from its own place, so that an installation can be moved.
helperexecdir = $(bindir)/../libexec/$(PACKAGE)
if HAVE_HTTP
helperexec_PROGRAMS = magitap-http
endif
magitap_http_SOURCES = $(tap_sources) src/cli/magitap_http.c $(http_sources)
magitap_http_LDADD = $(LDADD) $(HTTP_LIBS)

bin_PROGRAMS += magitrace
magitrace_SOURCES = \
  src/cli/magitrace.c \
  src/cli/magitrace_options.c src/cli/magitrace_options.h \
  src/cli/magitrace_views.c src/cli/magitrace_views.h

libmagi_a_SOURCES += \
  src/cli/baseline.c src/cli/baseline.h \
  src/cli/baseline_file.c src/cli/baseline_file.h \
  src/cli/budgets.c src/cli/budgets.h \
  src/cli/config.c src/cli/config.h \
  src/cli/config_file.c src/cli/config_file.h \
  src/cli/config_options.c src/cli/config_options.h \
  src/cli/expected.c src/cli/expected.h \
  src/cli/json_file.c src/cli/json_file.h \
  src/cli/options.c src/cli/options.h \
  src/cli/options_help.c src/cli/options_help.h \
  src/cli/review.c src/cli/review.h \
  src/cli/rule_names.c src/cli/rule_names.h \
  src/cli/settings.c src/cli/settings.h \
  src/cli/topics.c src/cli/topics.h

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
