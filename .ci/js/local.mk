# `make lint-js` checks the HTML report's page and its tests. It needs Node, and the npm registry
# the first time, so it is no part of `make lint`. `make format-js` lays the files out.

js_tool_files = $(addprefix $(srcdir)/.ci/js/,package.json package-lock.json eslint.config.mjs)
js_tools = $(abs_builddir)/js-tools/node_modules/.bin
js_sources = src/html/page/*.js tests/browser/*.mjs
prettier = $(js_tools)/prettier --log-level=warn --print-width=100 $(js_sources) src/html/page/*.css

js-tools/installed: $(js_tool_files)
	@$(MKDIR_P) $(@D)
	$(AM_V_at)cp -f $(js_tool_files) $(@D)
	$(AM_V_GEN)cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	$(AM_V_at)touch $@

.PHONY: lint-js format-js clean-js-tools
lint-js: js-tools/installed
	$(AM_V_at)$(js_tools)/tsc --project $(srcdir)/.ci/js
	$(AM_V_at)cd $(srcdir) && \
	  $(js_tools)/eslint --config $(abs_builddir)/js-tools/eslint.config.mjs $(js_sources)
	$(AM_V_at)cd $(srcdir) && $(prettier) --check

format-js: js-tools/installed
	$(AM_V_at)cd $(srcdir) && $(prettier) --write

distclean-local: clean-js-tools
clean-js-tools:
	rm -rf js-tools
