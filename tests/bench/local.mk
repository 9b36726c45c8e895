# `make bench` prints the tables of doc/performance.md, and BENCH=--help lists its options.
# It needs jq, zstd, a C++ compiler and simdjson, and about 1 GB in the temporary folder.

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
