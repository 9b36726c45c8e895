EXTRA_DIST += packaging tests/packaging .pre-commit-hooks.yaml

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
zshcompletion_DATA = packaging/completion/_magitap

# bash loads a completion by the command's name, so the one file goes in under each.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(bashcompletiondir)'
	for program in $(bin_PROGRAMS); do \
	  $(INSTALL_DATA) $(srcdir)/packaging/completion/magitap.bash \
	    '$(DESTDIR)$(bashcompletiondir)'/$$program || exit; \
	done

uninstall-local:
	for program in $(bin_PROGRAMS); do rm -f '$(DESTDIR)$(bashcompletiondir)'/$$program; done

# Whole folders are distributed, with whatever running the tests left in them.
dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name __pycache__ -o -name node_modules \) -prune -exec rm -rf {} +

.PHONY: deb check-packaging
deb: dist
	$(SHELL) $(srcdir)/packaging/build-deb.sh $(distdir).tar.gz $(PACKAGE_VERSION)

# These tests build the project several times over, which is too slow for `make check`.
check-packaging:
	$(test_environment) PYTHONPATH='$(abs_srcdir)/tests/cli' \
	  $(PYTEST) -q -p no:cacheprovider $(PYTEST_FLAGS) $(srcdir)/tests/packaging
