# `make check-live` runs real clients and servers through the tap. It needs Node, clangd,
# python3-debugpy, and the npm registry the first time. PYTEST_FLAGS='-k mcp' picks tests.

EXTRA_DIST += tests/live

live_manifests = $(srcdir)/tests/live/package.json $(srcdir)/tests/live/package-lock.json

live-packages/installed: $(live_manifests)
	@$(MKDIR_P) $(@D)
	$(AM_V_at)cp -f $(live_manifests) $(@D)
	$(AM_V_GEN)cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	$(AM_V_at)touch $@

# Node resolves imports from where a script lies, so the scripts are copied beside the packages.
.PHONY: check-live clean-live
check-live: $(bin_PROGRAMS) live-packages/installed
	$(AM_V_at)cp -f $(srcdir)/tests/live/*.mjs live-packages
	$(run_pytest) $(PYTEST_FLAGS) $(srcdir)/tests/live

distclean-local: clean-live
clean-live:
	rm -rf live-packages
