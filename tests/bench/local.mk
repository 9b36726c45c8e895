# `make bench` prints the tables of doc/performance.md, and BENCH=--help lists its options.
# It needs jq, zstd, valgrind, a C++ compiler and simdjson, and about 1 GB in the temporary folder.

EXTRA_DIST += tests/bench
CLEANFILES += bench/probe bench/simdjson_parse

bench/probe: tests/bench/probe.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(COMPILE) $(LDFLAGS) -o $@ $<

bench/simdjson_parse: tests/bench/simdjson_parse.cpp
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)c++ -std=c++17 -O2 -pthread -DSIMDJSON_THREADS_ENABLED=1 -o $@ $< -lsimdjson

.PHONY: bench
bench: $(bin_PROGRAMS) bench/probe bench/simdjson_parse
	$(AM_V_at)PATH='$(abs_builddir):$(abs_builddir)/bench':"$$PATH" \
	  python3 -B $(srcdir)/tests/bench/run.py $(BENCH)

# `make bench-http` measures the HTTP proxy. It needs wrk and curl.
.PHONY: bench-http
bench-http: $(bin_PROGRAMS) $(helperexec_PROGRAMS)
	$(AM_V_at)PATH='$(abs_builddir)':"$$PATH" python3 -B $(srcdir)/tests/bench/proxies.py

# `make bench-schema` times the JSON Schema validator. It needs Node, and installs two packages.
bench/node_modules:
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --loglevel=error \
	  ajv@8.21.0 @sourcemeta/jsonschema@16.11.0

.PHONY: bench-schema clean-bench
bench-schema: magilint$(EXEEXT) bench/node_modules
	$(AM_V_at)PATH='$(abs_builddir)':"$$PATH" NODE_PATH='$(abs_builddir)/bench/node_modules' \
	  python3 -B $(srcdir)/tests/bench/validators.py

distclean-local: clean-bench
clean-bench:
	rm -rf bench
