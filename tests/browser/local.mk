# These targets open the HTML report in headless Chromium and Firefox, found on PATH or named by
# CHROMIUM and FIREFOX. They need Node, and the npm registry the first time.

EXTRA_DIST += tests/browser

browser_manifests = $(srcdir)/tests/browser/package.json $(srcdir)/tests/browser/package-lock.json

browser-packages/installed: $(browser_manifests)
	@$(MKDIR_P) $(@D)
	$(AM_V_at)cp -f $(browser_manifests) $(@D)
	$(AM_V_GEN)cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	$(AM_V_at)touch $@

browser_checks = check-chromium check-firefox

.PHONY: check-browser $(browser_checks) bench-browser screenshot clean-browser
$(browser_checks) bench-browser screenshot: $(bin_PROGRAMS) browser-packages/installed

check-browser: $(browser_checks)

$(browser_checks):
	$(test_environment) MAGI_BROWSER=$(@:check-%=%) \
	  node --test-reporter=spec $(NODE_TEST_FLAGS) $(srcdir)/tests/browser/all.mjs

bench-browser:
	$(test_environment) node $(srcdir)/tests/browser/bench.mjs

screenshot:
	$(test_environment) node $(srcdir)/tests/browser/screenshot.mjs | \
	  pngquant --strip --nofs --force --output $(srcdir)/doc/report.png -

distclean-local: clean-browser
clean-browser:
	rm -rf browser-packages
