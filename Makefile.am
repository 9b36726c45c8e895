# Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -include config.h -I$(srcdir)/src -DPCRE2_CODE_UNIT_WIDTH=8 $(DEPS_CFLAGS) \
  $(HTTP_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(CHECK_CFLAGS)
LDADD = libmagi.a $(DEPS_LIBS)

bin_PROGRAMS =
noinst_LIBRARIES = libmagi.a
libmagi_a_SOURCES =
nodist_libmagi_a_SOURCES = embedded-files.c
CLEANFILES = embedded-files.c
EXTRA_DIST = LICENSE bootstrap demo layouts rules traces src/base/embed.sh

# The programs carry these files inside them, so that they need nothing from the checkout.
embedded = $(sort $(wildcard $(srcdir)/layouts/* $(srcdir)/rules/*/* $(srcdir)/src/html/page/*))

# The folders are prerequisites so that removing a file is noticed too.
embedded-files.c: $(srcdir)/src/base/embed.sh $(embedded) $(sort $(dir $(embedded)))
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/base/embed.sh $(srcdir) $(embedded) >$@.new && mv $@.new $@

include src/base/local.mk
include src/json/local.mk
include src/schema/local.mk
include src/wire/local.mk
include src/secrets/local.mk
include src/write/local.mk
include src/log/local.mk
include src/read/local.mk
include src/tap/local.mk
include src/http/local.mk
include src/lang/local.mk
include src/engine/local.mk
include src/report/local.mk
include src/html/local.mk
include src/view/local.mk
include src/show/local.mk
include src/stats/local.mk
include src/export/local.mk
include src/reduce/local.mk
include src/diff/local.mk
include src/replay/local.mk
include src/hunt/local.mk
include src/mock/local.mk
include src/cli/local.mk
include tests/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
include tests/live/local.mk
include tests/browser/local.mk
include tools/local.mk
include doc/local.mk
include packaging/local.mk
include .ci/lint.mk
include .ci/js/local.mk
