EXTRA_DIST += tests/cli tests/logs tests/shapes tests/stored

# Every tests/unit/NAME_test.c is a cmocka program, linked by the pattern rule below.
unit_sources = $(wildcard $(srcdir)/tests/unit/*_test.c)
unit_programs = $(unit_sources:$(srcdir)/%.c=%)
EXTRA_DIST += $(unit_sources) $(wildcard $(srcdir)/tests/unit/*.h)
CLEANFILES += $(unit_programs)

tests/unit/%_test: tests/unit/%_test.c $(wildcard $(srcdir)/tests/unit/*.h) libmagi.a
	@$(MKDIR_P) tests/unit
	$(AM_V_CCLD)$(COMPILE) $(CMOCKA_CFLAGS) $(LDFLAGS) -o $@ $< $(LDADD) $(CMOCKA_LIBS) $(LIBS)

test_environment = MAGI_BUILD='$(abs_builddir)' MAGI_SOURCE='$(abs_srcdir)' \
  MAGI_SANITIZERS='$(SANITIZERS)' PYTHONDONTWRITEBYTECODE=1

# Files run side by side, and a file's tests in turn, so that they share its fixtures.
run_pytest = $(test_environment) $(PYTEST) -q -p no:cacheprovider -n logical --dist loadfile

# pytest runs the unit programs too, so that there is one count. PYTEST_FLAGS='-k tap' picks tests.
check-local: $(bin_PROGRAMS) $(helperexec_PROGRAMS) $(unit_programs)
	$(run_pytest) $(PYTEST_FLAGS) $(srcdir)/tests/cli
