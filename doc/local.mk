EXTRA_DIST += doc

man1_MANS = $(wildcard $(srcdir)/doc/*.1)
doc_DATA = README.md
manualdir = $(docdir)/doc
manual_DATA = $(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.json $(srcdir)/doc/*.png \
  $(srcdir)/doc/*.svg)
rulelistdir = $(manualdir)/rules
rulelist_DATA = $(wildcard $(srcdir)/doc/rules/*.md)

# The rule lists and the option tables are committed, so that they can be read without a build. A
# test keeps them current.
.PHONY: docs rule-lists
docs rule-lists: $(bin_PROGRAMS)
	$(AM_V_GEN)PYTHONDONTWRITEBYTECODE=1 $(srcdir)/doc/generate.py . $(srcdir)/doc
