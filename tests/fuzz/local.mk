# `make fuzz` runs every libFuzzer target under ASan and UBSan, and `make fuzz-reader` and so on run
# one. An input that fails is left as fuzz/TARGET-crash-*: give it to fuzz/TARGET to see it again.

EXTRA_DIST += tests/fuzz

FUZZ_CC = clang
FUZZ_CFLAGS = -O1 -g1
FUZZ_SECONDS = 5
FUZZ_SEED = 1

fuzz_targets = scanner framer reader packs rules schema
fuzz_flags = $(DEFS) -I. $(AM_CPPFLAGS) -std=c11 -pthread $(FUZZ_CFLAGS) -DVISITS_BEFORE_COMPILING=1 \
  -fsanitize=address,undefined -fno-sanitize-recover=all
fuzz_sources = $(filter src/base/% src/json/% src/wire/% src/secrets/% src/write/% src/read/% \
  src/log/% src/schema/% src/lang/% src/engine/%,\
  $(libmagi_a_SOURCES)) $(nodist_libmagi_a_SOURCES)
fuzz_objects = $(patsubst %.c,fuzz/objects/%.o,$(filter %.c,$(fuzz_sources)))

.PHONY: fuzz
.SECONDARY: $(fuzz_objects) $(addprefix fuzz/,$(fuzz_targets))
fuzz: $(addprefix fuzz-,$(fuzz_targets))

fuzz-%: fuzz/% magitrace$(EXEEXT)
	$(AM_V_at)$(srcdir)/tests/fuzz/run.sh $(srcdir) $* $(FUZZ_SECONDS) $(FUZZ_SEED)

fuzz/objects/%.o: %.c config.h $(filter %.h,$(fuzz_sources))
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) $(fuzz_flags) -fsanitize=fuzzer-no-link -c -o $@ $<

fuzz/%: tests/fuzz/%.c tests/fuzz/fuzz.h tests/unit/scanning.h $(fuzz_objects)
	$(AM_V_CCLD)$(FUZZ_CC) $(fuzz_flags) -fsanitize=fuzzer -o $@ $< $(fuzz_objects) $(DEPS_LIBS) $(LIBS)

mostlyclean-local:
	rm -rf fuzz
