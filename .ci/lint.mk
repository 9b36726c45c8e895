# `make lint` runs every linter, and `make lint-tidy` and so on run one. They work on the files that
# git knows or would add. With -j they run in parallel, and with -k they report everything.

lintable = $(wildcard $(addprefix $(srcdir)/,\
  $(shell git -C $(srcdir) ls-files --cached --others --exclude-standard $(1) 2>/dev/null)))
shell_scripts = $(call lintable,'*.sh' '*.bash' bootstrap .ci/run)

.PHONY: lint lint-format lint-tidy lint-shell lint-python lint-man
lint: lint-format lint-shell lint-python lint-man lint-tidy

lint-format:
	$(AM_V_at)clang-format --dry-run --Werror $(call lintable,'*.[ch]' '*.cpp')

lint-shell:
	$(AM_V_at)cd $(srcdir) && shellcheck -x $(shell_scripts:$(srcdir)/%=%)

lint-python:
	$(AM_V_at)flake8 --max-line-length=100 $(call lintable,'*.py')
	$(AM_V_at)mypy --strict --no-error-summary \
	  $(call lintable,'*.py' ':!tests/cli' ':!tests/live' ':!tests/packaging')

lint-man:
	$(AM_V_at)mandoc -Tlint -Wwarning $(call lintable,'*.1')

# clang-tidy is slow, so a stamp remembers each file that passed. The list is made only on demand.
lint-tidy:
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) --no-print-directory \
	  $(patsubst $(srcdir)/%.c,tidy/%.passed,$(call lintable,'*.c'))

# How many states the static analyzer explores from one function. It visits new branches first, so
# most of clang's own budget, 225000, goes on further combinations of branches already seen.
TIDY_STATES = 5000

tidy/%.passed: $(srcdir)/%.c $(srcdir)/.clang-tidy config.h \
  $(wildcard $(srcdir)/src/*/*.h $(srcdir)/src/*/*/*.h)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)clang-tidy --quiet $< -- $(DEFS) -I. $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) -std=c11 \
	  -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STATES) && touch $@

clean-local:
	rm -rf tidy .mypy_cache
