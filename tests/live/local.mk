# `make check-live` runs real clients and servers through the tap. It needs Node, clangd,
# python3-debugpy, and the npm registry the first time. PYTEST_FLAGS='-k mcp' picks tests.

EXTRA_DIST += tests/live

live_manifests = $(srcdir)/tests/live/package.json $(srcdir)/tests/live/package-lock.json

# Node resolves imports from where a script lies, so the scripts are copied beside the packages.
.PHONY: check-live clean-live
check-live: $(bin_PROGRAMS) $(helperexec_PROGRAMS) live-packages/installed
	$(AM_V_at)cp -f $(srcdir)/tests/live/*.mjs live-packages
	$(run_pytest) $(PYTEST_FLAGS) $(srcdir)/tests/live

# `make check-live-codex` does the same to Codex's app-server, with a mock model. It is not a part of
# CI: Codex is a large download, and runs in a network namespace, which needs Linux, unshare and ip.
codex_manifests = $(srcdir)/tests/live/codex/package.json \
  $(srcdir)/tests/live/codex/package-lock.json

# `make check-conformance` runs MCP's conformance suite with and without the HTTP proxy. It needs
# Node 22, which is newer than Debian's, and is not a part of CI.
conformance_manifests = $(srcdir)/tests/live/conformance/package.json \
  $(srcdir)/tests/live/conformance/package-lock.json

live-packages/installed: $(live_manifests)
live-codex/installed: $(codex_manifests)
live-conformance/installed: $(conformance_manifests)
live-packages/installed live-codex/installed live-conformance/installed:
	@$(MKDIR_P) $(@D)
	$(AM_V_at)cp -f $^ $(@D)
	$(AM_V_GEN)cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	$(AM_V_at)touch $@

.PHONY: check-live-codex
check-live-codex: $(bin_PROGRAMS) live-codex/installed
	$(run_pytest) $(PYTEST_FLAGS) $(srcdir)/tests/live/codex/live_codex.py

.PHONY: check-conformance
check-conformance: $(bin_PROGRAMS) $(helperexec_PROGRAMS) live-packages/installed \
    live-conformance/installed
	$(AM_V_at)cp -f $(srcdir)/tests/live/*.mjs live-packages
	$(run_pytest) $(PYTEST_FLAGS) $(srcdir)/tests/live/conformance/live_conformance.py

distclean-local: clean-live
clean-live:
	rm -rf live-packages live-codex live-conformance
