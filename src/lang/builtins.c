#include "lang/builtins.h"

const Builtin builtin_facts[] = {
    [FACT_SIDE] = {"side", .gives = KIND_STRING},
    [FACT_PEER] = {"peer", .gives = KIND_STRING},
    [FACT_TIME] = {"time", .gives = KIND_NUMBER},
    [FACT_FRAME_NUMBER] = {"frame_number", .gives = KIND_NUMBER},
    [FACT_FRAME_SIZE] = {"frame_size", .gives = KIND_NUMBER},
    [FACT_RECORD] = {"record"},
    [FACT_FRAMING] = {"framing", .gives = KIND_STRING},
    [FACT_FRAME_HEADER] = {"frame_header", .gives = KIND_STRING},
    [FACT_FORM] = {"form", .gives = KIND_STRING, .needs_check = true},
    [FACT_CAUSAL] = {"causal", .gives = KIND_BOOLEAN, .needs_check = true},
    [FACT_ENDING] = {"ending", .gives = KIND_STRING, .needs_check = true},
    [FACT_ERRORS_RAISED] = {"errors_raised", .gives = KIND_NUMBER, .needs_check = true},
    [FACT_STDERR_TAIL] = {"stderr_tail", .gives = KIND_STRING, .needs_check = true},
    [FACT_HTTP_EXCHANGE] = {"http_exchange", .gives = KIND_NUMBER, .needs_check = true},
    [FACT_HTTP_SHARED] = {"http_shared", .gives = KIND_BOOLEAN, .needs_check = true},
    {0},
};

const Builtin builtin_functions[] = {
    [FUNCTION_LEN] = {"len", 1, 1, KIND_NUMBER, {KIND_STRING | KIND_CONTAINER}},
    [FUNCTION_BYTES] = {"bytes", 1, 1, KIND_NUMBER, {KIND_STRING}},
    [FUNCTION_DEPTH] = {"depth", 1, 1, KIND_NUMBER},
    [FUNCTION_TYPE] = {"type", 1, 1, KIND_STRING},
    [FUNCTION_JSON] = {"json", 1, 1, KIND_STRING},
    [FUNCTION_NUMBER] = {"number", 1, 1, KIND_NUMBER, {KIND_STRING}},
    [FUNCTION_CAPTURED] = {"captured", 1, 1, KIND_BOOLEAN, {KIND_STRING}, .needs_check = true},
    [FUNCTION_FRAMES_FROM] = {"frames_from", 1, 1, KIND_NUMBER, {KIND_STRING}, .needs_check = true},
    [FUNCTION_STARTS_WITH] = {"starts_with", 2, 2, KIND_BOOLEAN, {KIND_STRING, KIND_STRING}},
    [FUNCTION_ENDS_WITH] = {"ends_with", 2, 2, KIND_BOOLEAN, {KIND_STRING, KIND_STRING}},
    [FUNCTION_CONTAINS] = {"contains", 2, 2, KIND_BOOLEAN, {KIND_STRING, KIND_STRING}},
    [FUNCTION_LOWER] = {"lower", 1, 1, KIND_STRING, {KIND_STRING}},
    [FUNCTION_TRIM] = {"trim", 1, 1, KIND_STRING, {KIND_STRING}},
    [FUNCTION_WITHOUT_SPACE] = {"without_space", 1, 1, KIND_STRING, {KIND_STRING}},
    [FUNCTION_FROM_BASE64] = {"from_base64", 1, 1, KIND_STRING, {KIND_STRING}},
    [FUNCTION_JOIN] = {"join", 2, 2, KIND_STRING, {KIND_CONTAINER, KIND_STRING}},
    [FUNCTION_SPLIT] = {"split", 2, 2, KIND_LIST, {KIND_STRING, KIND_STRING}},
    [FUNCTION_SUM] = {"sum", 1, 1, KIND_NUMBER, {KIND_CONTAINER}},
    [FUNCTION_MIN] = {"min", 2, 2},
    [FUNCTION_MAX] = {"max", 2, 2},
    [FUNCTION_RANGE] = {"range", 2, 2, KIND_LIST, {KIND_NUMBER, KIND_NUMBER}},
    [FUNCTION_INDEX_OF] = {"index_of", 2, 2, KIND_NUMBER, {KIND_CONTAINER}},
    [FUNCTION_DISTINCT] = {"distinct", 1, 1, KIND_BOOLEAN, {KIND_CONTAINER}},
    [FUNCTION_HASH] = {"hash", 2, 2, KIND_NUMBER, {0, KIND_STRING}},
    [FUNCTION_FINGERPRINT] = {"fingerprint", 1, PARAMETERS_MAX, KIND_NUMBER},
    [FUNCTION_TIMESTAMP] = {"timestamp", 1, 1, KIND_NUMBER, {KIND_STRING}},
    [FUNCTION_FRAMES_LOST] = {"frames_lost", 1, 1, KIND_NUMBER, {KIND_STRING}, .needs_check = true},
    [FUNCTION_LOST_SINCE] = {"lost_since", 2, 3, KIND_BOOLEAN, {0, KIND_STRING}, true},
    [FUNCTION_UNLISTED] = {"unlisted", 2, 2, KIND_LIST},
    [FUNCTION_SCHEMA] =
        {"schema", 1, 2, KIND_OBJECT, {KIND_OBJECT | KIND_BOOLEAN, KIND_STRING}, true},
    [FUNCTION_CONFORMS] = {"conforms", 2, 2, KIND_BOOLEAN, {0, KIND_OBJECT | KIND_BOOLEAN}, true},
    [FUNCTION_WELL_FORMED] =
        {"well_formed", 1, 1, KIND_BOOLEAN, {KIND_OBJECT | KIND_BOOLEAN}, true},
    [FUNCTION_SORTED] = {"sorted", 1, 1, KIND_LIST, {KIND_CONTAINER}},
    [FUNCTION_NESTED] = {"nested", 2, 2, KIND_LIST, {KIND_CONTAINER, KIND_STRING | KIND_LIST}},
    [FUNCTION_TEXT_LINES] = {"text_lines", 1, 1, KIND_NUMBER, {KIND_OBJECT}},
    [FUNCTION_TEXT_WIDTH] = {"text_width", 3, 3, KIND_NUMBER, {KIND_OBJECT, KIND_NUMBER}},
    [FUNCTION_TEXT_OFFSET] = {"text_offset", 4, 4, KIND_NUMBER, {KIND_OBJECT, KIND_NUMBER}},
    [FUNCTION_TEXT_SLICE] = {"text_slice", 3, 3, KIND_STRING, {KIND_OBJECT, KIND_NUMBER}},
    [FUNCTION_CODE_UNITS] = {"code_units", 2, 2, KIND_NUMBER, {KIND_STRING, KIND_STRING}},
    [FUNCTION_METHOD_NAMES] = {"method_names", 3, 3, KIND_LIST},
    {0},
};

const Builtin builtin_marks[] = {
    [MARK_LABEL] = {"label", 1, 1},
    [MARK_ABOUT] = {"about", 1, 1},
    [MARK_REQUEST] = {"request", 1, 1},
    [MARK_REPLY] = {"reply", 1, 1},
    [MARK_STREAM] = {"stream", 1, 2},
    [MARK_PIECE] = {"piece", 1, 2},
    [MARK_ID] = {"id", 2, 2},
    [MARK_CLOCK] = {"clock", 1, 1},
    [MARK_SECRET] = {"secret", 1, 1},
    [MARK_COUNTER] = {"counter", 2, 3},
    [MARK_CITES] = {"cites", 2, 2},
    [MARK_NAME] = {"name", 1, 1},
    [MARK_OPENS] = {"opens", 1, 1},
    [MARK_ENDS] = {"ends", 1, 1},
    [MARK_TOPIC] = {"topic", 1, 1},
    [MARK_LAST] = {"last", 0, 0},
    [MARK_MOVABLE] = {"movable", 0, 0},
    [MARK_CANCEL] = {"cancel", 1, 1},
    [MARK_ANSWER] = {"answer", 1, 1},
    [MARK_REFUSAL] = {"refusal", 1, 1},
    [MARK_INCIDENTAL] = {"incidental", 1, 1},
    [MARK_PID] = {"pid", 1, 1},
    [MARK_GAUGE] = {"gauge", 3, 3, .needs_check = true},
    {0},
};

int builtin_find(const Builtin *table, Str name) {
  for (int i = 0; table[i].name; i++)
    if (name.size && name.data[0] == table[i].name[0] && str_is(name, table[i].name))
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
