#include "lang/builtins.h"

const Builtin builtin_facts[] = {
    [FACT_SIDE] = {"side"},
    [FACT_PEER] = {"peer"},
    [FACT_TIME] = {"time"},
    [FACT_FRAME_NUMBER] = {"frame_number"},
    [FACT_FRAME_SIZE] = {"frame_size"},
    [FACT_RECORD] = {"record"},
    [FACT_FRAMING] = {"framing"},
    [FACT_FRAME_HEADER] = {"frame_header"},
    [FACT_FORM] = {"form", .needs_check = true},
    [FACT_CAUSAL] = {"causal", .needs_check = true},
    [FACT_ENDING] = {"ending", .needs_check = true},
    [FACT_ERRORS_RAISED] = {"errors_raised", .needs_check = true},
    [FACT_STDERR_TAIL] = {"stderr_tail", .needs_check = true},
    {0},
};

const Builtin builtin_functions[] = {
    [FUNCTION_LEN] = {"len", 1, 1},
    [FUNCTION_BYTES] = {"bytes", 1, 1},
    [FUNCTION_DEPTH] = {"depth", 1, 1},
    [FUNCTION_TYPE] = {"type", 1, 1},
    [FUNCTION_JSON] = {"json", 1, 1},
    [FUNCTION_NUMBER] = {"number", 1, 1},
    [FUNCTION_CAPTURED] = {"captured", 1, 1, .needs_check = true},
    [FUNCTION_FRAMES_FROM] = {"frames_from", 1, 1, .needs_check = true},
    [FUNCTION_STARTS_WITH] = {"starts_with", 2, 2},
    [FUNCTION_ENDS_WITH] = {"ends_with", 2, 2},
    [FUNCTION_CONTAINS] = {"contains", 2, 2},
    [FUNCTION_LOWER] = {"lower", 1, 1},
    [FUNCTION_TRIM] = {"trim", 1, 1},
    [FUNCTION_WITHOUT_SPACE] = {"without_space", 1, 1},
    [FUNCTION_JOIN] = {"join", 2, 2},
    [FUNCTION_SPLIT] = {"split", 2, 2},
    [FUNCTION_SUM] = {"sum", 1, 1},
    [FUNCTION_MIN] = {"min", 2, 2},
    [FUNCTION_MAX] = {"max", 2, 2},
    [FUNCTION_RANGE] = {"range", 2, 2},
    [FUNCTION_INDEX_OF] = {"index_of", 2, 2},
    [FUNCTION_DISTINCT] = {"distinct", 1, 1},
    [FUNCTION_HASH] = {"hash", 2, 2},
    [FUNCTION_FINGERPRINT] = {"fingerprint", 1, PARAMETERS_MAX},
    {0},
};

const Builtin builtin_marks[] = {
    [MARK_LABEL] = {"label", 1, 1},
    [MARK_ABOUT] = {"about", 1, 1},
    [MARK_REQUEST] = {"request", 1, 1},
    [MARK_REPLY] = {"reply", 1, 1},
    [MARK_STREAM] = {"stream", 1, 2},
    [MARK_ID] = {"id", 2, 2},
    [MARK_CLOCK] = {"clock", 1, 1},
    [MARK_SECRET] = {"secret", 1, 1},
    [MARK_GAUGE] = {"gauge", 3, 3, .needs_check = true},
    {0},
};

int builtin_find(const Builtin *table, Str name) {
  for (int i = 0; table[i].name; i++)
    if (str_is(name, table[i].name))
      return i;
  return -1;
}

static const char prelude[] = "event frame\n"
                              "event flaw(kind, detail, lost)\n"
                              "event recorder\n"
                              "event secret(kind)\n"
                              "event describe\n"
                              "event end\n"
                              "event settle(left_open)\n"
                              "const client = 'client'\n"
                              "const backend = 'backend'\n"
                              "const error = 'error'\n"
                              "const warning = 'warning'\n"
                              "const note = 'note'\n"
                              "const ms = 1_000\n"
                              "const seconds = 1_000_000\n";

const SourceFile builtin_prelude = {"(built in)", {prelude, sizeof prelude - 1}};
