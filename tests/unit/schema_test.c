/* The JSON Schema validator: verdicts, messages, faulty schemas and limits. In the tables, a single
 * quote stands for a double one. */
#include "unit.h"

#include "base/limits.h"
#include "base/mem.h"
#include "validating.h"

typedef struct {
  Buf text;
  JsonDoc doc;
} Document;

static const JsonNode *load(Document *document, const char *text) {
  for (; *text; text++)
    buf_add_char(&document->text, *text == '\'' ? '"' : *text);
  assert_in_range(json_scan(&document->doc, buf_str(&document->text)), SCAN_OK, SCAN_BAD_UTF8);
  return document->doc.nodes;
}

static void unload(Document *document) {
  json_doc_free(&document->doc);
  buf_free(&document->text);
}

/* Appends "valid", "undecided", "limit: WORDS", or "VALUE-POINTER WORDS (KEYWORD-POINTER)". */
static void add_verdict(Buf *out, const Schema *schema, const JsonNode *document,
                        const JsonNode *value) {
  Validator *validator = validator_new();
  SchemaVerdict verdict = schema_validate(validator, schema, value);
  if (verdict == SCHEMA_INVALID) {
    Buf words = {0};
    SchemaMismatch mismatch = schema_explain(validator, &plain_quoter, &words);
    json_add_pointer(out, value, mismatch.value);
    buf_printf(out, "%s%s (", out->size ? " " : "", buf_cstr(&words));
    json_add_pointer(out, document, mismatch.keyword);
    buf_add_char(out, ')');
    buf_free(&words);
  } else if (verdict == SCHEMA_OVER_LIMIT) {
    buf_printf(out, "limit: %s", validator_limit_met(validator));
  } else {
    buf_add(out, verdict == SCHEMA_VALID ? STR("valid") : STR("undecided"));
  }
  validator_free(validator);
}

static void add_status(Buf *out, const Schema *schema, const JsonNode *document) {
  static const char *const names[] = {"usable", "unsupported", "too complex", "faulty"};
  buf_printf(out, "%s: ", names[schema_status(schema)]);
  const JsonNode *node = schema_explain_status(schema, &plain_quoter, out);
  buf_add(out, STR(" ("));
  json_add_pointer(out, document, node ? node : document);
  buf_add_char(out, ')');
}

typedef struct {
  const char *schema, *value;
  const char *expected; /* the outcome, or how it starts */
  SchemaDraft draft;
  const char *fragment;
} Case;

static void run_case(Case test) {
  Document schema_text = {0};
  Document value_text = {0};
  const JsonNode *document = load(&schema_text, test.schema);
  Schema *schema =
      schema_compile(document, str_from(test.fragment ? test.fragment : ""), test.draft);
  Buf outcome = {0};
  if (schema_status(schema) == SCHEMA_USABLE)
    add_verdict(&outcome, schema, document, load(&value_text, test.value));
  else
    add_status(&outcome, schema, document);
  for (size_t i = 0; i < outcome.size; i++)
    outcome.data[i] = outcome.data[i] == '"' ? '\'' : outcome.data[i];
  if (!str_starts_with(buf_str(&outcome), str_from(test.expected)))
    fail_msg("%.300s on %.100s:\n   got %.300s\n  want %s", test.schema, test.value,
             buf_cstr(&outcome), test.expected);
  buf_free(&outcome);
  schema_free(schema);
  unload(&schema_text);
  unload(&value_text);
}

#define RUN_CASES(cases)                                                                           \
  for (size_t i = 0; i < COUNT_OF(cases); i++)                                                     \
  run_case((cases)[i])

TEST(messages_name_the_value_and_the_keyword) {
  static const Case cases[] = {
      {"{'properties':{'a':{'items':{'type':['integer','null']}}}}", "{'a':[1,'x']}",
       "/a/1 must be an integer or null, not 'x' (/properties/a/items/type)"},
      {"{'type':'number'}", "{}", "must be a number, not an object (/type)"},
      {"{'required':['a','b']}", "{'a':1}", "lacks the required member 'b' (/required/1)"},
      {"{'properties':{'colour':{}},'additionalProperties':false}", "{'color':1}",
       "/color is not a member that the schema allows; did you mean 'colour'? "
       "(/additionalProperties)"},
      {"{'enum':[1,2,3,4,5,6,7,8,9,10]}", "0",
       "must be 1, 2, 3, 4, 5, 6, 7, 8 or 2 other values, not 0 (/enum)"},
      {"{'exclusiveMinimum':0}", "0", "must be more than 0, not 0 (/exclusiveMinimum)"},
      {"{'maxLength':1}", "'\\ud83d\\ude00\\n'", "must have at most 1 character, not 2"},
      {"{'minItems':2}", "[1]", "must have at least 2 elements, not 1"},
      {"{'uniqueItems':true}", "[0,{'a':1,'b':2},{'b':2.0,'\\u0061':1}]", "/2 repeats element [1]"},
      {"{'propertyNames':{'pattern':'^x'}}", "{'x':1,'y':2}",
       "/y has a name that must match the pattern '^x', not 'y' (/propertyNames/pattern)"},
      {"{'dependentRequired':{'a':['b']}}", "{'a':1}",
       "lacks the member 'b', which must come with 'a' (/dependentRequired/a/0)"},
      {"{'contains':{'const':1},'maxContains':1}", "[1,1]",
       "must have at most 1 of its elements match {'const':1}, not 2 (/maxContains)"},
      {"{'prefixItems':[true],'items':false}", "[1,2]", "/1 is not allowed (/items)"},
      {"{'not':{'type':'null'}}", "null", "must not match {'type':'null'} (/not)"},
      {"{'oneOf':[true,false,{}]}", "1",
       "must match only one alternative of 'oneOf', but matches both 1 and 3"},
  };
  RUN_CASES(cases);
}

TEST(a_union_is_explained_by_its_likeliest_branch) {
  static const char pets[] =
      "{'oneOf':[{'$ref':'#/$defs/cat'},{'$ref':'#/$defs/dog'},{'type':'null'}],'$defs':{"
      "'cat':{'type':'object','properties':{'age':{'type':'string'},'kind':{'const':'cat'}}},"
      "'dog':{'type':'object','properties':{'age':{'minimum':0},'kind':{'enum':['dog']}}}}}";
  static const Case cases[] = {
      {pets, "{'age':-1,'kind':'dog'}",
       "/age must be at least 0, not -1 (/$defs/dog/properties/age/minimum)"},
      {pets, "{'age':1,'kind':'cow'}", "/kind must be 'cat' or 'dog', not 'cow' (/oneOf)"},
      {"{'anyOf':[{'const':1},{'enum':[1,2]}]}", "3", "must be 1 or 2, not 3"},
      {pets, "{'kind':'\\u0064og'}", "valid"},
      {pets, "{'kind':'cow','kind':'dog'}", "valid"},
      {pets, "{}", "must match only one"},
      {pets, "7", "must be an object or null, not 7 (/oneOf)"},
      {"{'anyOf':[{'const':'auto'},{'type':'integer'}]}", "'x'",
       "must be 'auto' or an integer, not 'x'"},
      {"{'anyOf':[{'type':'null'},{'type':'string','minLength':2}]}", "'x'",
       "must have at least 2 characters"},
      {"{'anyOf':[{'required':['text']},{'required':['uri','blob']}]}", "{'uri':1}",
       "lacks the required member 'blob' (/anyOf/1/required/1)"},
      {"{'anyOf':[{'items':{'type':'string'}},{'items':{'type':'integer'}}]}", "[1,2,'x']",
       "/2 must be an integer"},
  };
  RUN_CASES(cases);
}

TEST(numbers_are_exact) {
  static const Case cases[] = {
      {"{'maximum':9007199254740992}", "9007199254740993", "must be at most"},
      {"{'maximum':18446744073709551615}", "18446744073709551616", "must be at most"},
      {"{'minimum':0.1}", "0.09999999999999999999999", "must be at least"},
      {"{'exclusiveMaximum':0}", "-0.0", "must be less than"},
      {"{'minimum':-1e400,'maximum':-10e399}", "-0.1e401", "valid"},
      {"{'multipleOf':0.01}", "0.07", "valid"},
      {"{'multipleOf':0.01}", "0.075", "must be a multiple of"},
      {"{'multipleOf':1024}", "1e999999999999", "valid"},
      {"{'multipleOf':3}", "1e999999999999", "must be a multiple of"},
      {"{'multipleOf':999999999999999999999}", "999999999999999999998000000000000000000001",
       "valid"},
      {"{'multipleOf':999999999999999999999}", "999999999999999999998000000000000000000002",
       "must be a"},
      {"{'type':'integer'}", "1.50e1", "valid"},
      {"{'type':'integer'}", "1.00000000000000000001", "must be an integer"},
      {"{'enum':[1e19,1e25,-0]}", "10000000000000000000", "valid"},
      {"{'enum':[1e19,1e25,-0]}", "10000000000000000000000000", "valid"},
      {"{'enum':[1e19,1e25,-0]}", "0", "valid"},
      {"{'const':-1e19}", "-10000000000000000000", "valid"},
  };
  RUN_CASES(cases);
}

TEST(of_a_repeated_key_the_last_counts) {
  static const Case cases[] = {
      {"{'properties':{'a':{'type':'string'}},'maxProperties':1}", "{'a':1,'\\u0061':'x'}",
       "valid"},
      {"{'required':['a','b']}", "{'a':1,'a':2}", "lacks the required member 'b'"},
      {"{'type':'nonsense','type':'null'}", "null", "valid"},
  };
  RUN_CASES(cases);
}

TEST(patterns_are_read_as_in_javascript) {
  static const Case cases[] = {
      {"{'pattern':'^a$'}", "'a\\n'", "must match"},
      {"{'pattern':'^.$'}", "'\\r'", "must match"},
      {"{'pattern':'^[^]\\\\v$'}", "'\\n\\u000b'", "valid"},
      {"{'pattern':'[]'}", "'a'", "must match"},
      {"{'pattern':'^[\\\\w-.]+\\\\-[+-\\\\d]$'}", "'a-b.c--'", "valid"},
      {"{'pattern':'^[\\\\S]\\\\s$'}", "'a\\ufeff'", "valid"},
      {"{'pattern':'^\\\\ud83d\\\\ude00\\\\u{1F600}$'}", "'\\ud83d\\ude00\\ud83d\\ude00'", "valid"},
      {"{'pattern':'^(a)?\\\\1(?<x>b)\\\\k<x>{2}$'}", "'bbb'", "valid"},
      {"{'pattern':'^{a}(?<=})$'}", "'{a}'", "valid"},
      {"{'pattern':'^\\\\p{gc=Uppercase_Letter}\\\\P{L}$'}", "'\\u00c91'", "valid"},
      {"{'pattern':'(a'}", "1",
       "faulty: a pattern must be a regular expression, not '(a' (/pattern)"},
      {"{'patternProperties':{'*.txt':true}}", "1",
       "faulty: a pattern must be a regular expression, not '*.txt'"},
      {"{'pattern':'[z-a]'}", "1", "faulty"},
  };
  RUN_CASES(cases);
}

TEST(what_cannot_be_decided_is_neither_valid_nor_invalid) {
  static const Case cases[] = {
      {"{'pattern':'(?i)a'}", "'A'", "undecided"},
      {"{'pattern':'^[[:alpha:]]$'}", "'a'", "undecided"},
      {"{'pattern':'a\\\\Z'}", "'a'", "undecided"},
      {"{'pattern':'^.$'}", "'\\ud800'", "undecided"},
      {"{'not':{'pattern':'(?i)a'}}", "'b'", "undecided"},
      {"{'oneOf':[true,{'pattern':'(?i)a'}]}", "'b'", "undecided"},
      {"{'if':{'pattern':'(?i)a'},'then':false}", "'b'", "undecided"},
      {"{'patternProperties':{'(?i)a':false},'additionalProperties':false}", "{'b':1}",
       "undecided"},
      {"{'items':{'pattern':'(?i)a','type':'string'}}", "['b',1]", "/1 must be a string"},
      {"{'type':'string','nullable':true}", "null", "undecided"},
      {"{'type':'string','nullable':true}", "1", "must be a string"},
  };
  RUN_CASES(cases);
}

TEST(a_schema_says_what_is_wrong_with_it) {
  static const Case cases[] = {
      {"7", "1", "faulty: a schema must be an object or a boolean, not 7 ()"},
      {"{'properties':{'a':{'type':['null','int']}}}", "1",
       "faulty: 'type' must name object, array, string, number, integer, boolean or null, not "
       "'int' (/properties/a/type/1)"},
      {"{'properties':{'a':'string'}}", "1", "faulty: 'properties' must hold schemas"},
      {"{'required':true}", "1", "faulty: 'required' must be an array of member names, not true"},
      {"{'required':['a','a']}", "1", "faulty: 'required' must not repeat 'a' (/required/1)"},
      {"{'anyOf':[]}", "1", "faulty: 'anyOf' must be an array of one or more schemas"},
      {"{'minLength':1.5}", "1", "faulty: 'minLength' must be an integer of 0 or more"},
      {"{'multipleOf':0}", "1", "faulty"},
      {"{'$defs':{'unused':{'$ref':'#/$defs/gone'}}}", "1",
       "faulty: a reference points at no schema: '#/$defs/gone' (/$defs/unused/$ref)"},
      {"{'$ref':'#gone'}", "1", "faulty: a reference points at no schema"},
      {"{'anyOf':[{'type':'null'},{'$ref':'#'}]}", "1",
       "faulty: a reference leads back to itself without going into the value: '#' "
       "(/anyOf/1/$ref)"},
      {"{'$ref':'other.json'}", "1", "unsupported: a reference needs another document"},
      {"{'$defs':{'unused':{'$ref':'other.json'}}}", "1", "valid"},
      {"{'$schema':'http://json-schema.org/draft-04/schema#','exclusiveMinimum':true}", "1",
       "unsupported"},
      {"{'$ref':'#/$defs/100%25','$defs':{'100%25':true},'x-other':{'type':7}}", "1", "valid"},
  };
  RUN_CASES(cases);
}

TEST(the_caller_names_the_default_draft) {
  static const char tuple[] = "{'items':[{'type':'string'}]}";
  static const Case cases[] = {
      {tuple, "[1]", "faulty: 'items' must be one schema in draft 2020-12", SCHEMA_DRAFT_2020},
      {tuple, "[1]", "/0 must be a string", SCHEMA_DRAFT_7},
      {tuple, "[1]", "/0 must be a string", SCHEMA_DRAFT_UNSTATED},
      {"{'$schema':'https://json-schema.org/draft-07/schema','items':[false]}", "[1]", "/0 is not"},
      {"{'prefixItems':[true],'items':false}", "[1]", "valid", SCHEMA_DRAFT_UNSTATED},
      {"{'exclusiveMinimum':true}", "1", "unsupported", SCHEMA_DRAFT_UNSTATED},
      {"{'prefixItems':[{'items':[true]}],'items':false}", "[1]", "unsupported",
       SCHEMA_DRAFT_UNSTATED},
      {"{'minimum':true}", "1", "faulty", SCHEMA_DRAFT_UNSTATED},
  };
  RUN_CASES(cases);
}

TEST(a_fragment_picks_a_part) {
  static const char bundle[] =
      "{'type':{'$ref':'#/all/0'},'all':[{'type':'null'}],'$defs':{'a':7}}";
  run_case((Case){bundle, "1", "must be null, not 1 (/all/0/type)", .fragment = "/type"});
  run_case((Case){bundle, "1", "faulty: the fragment points at no schema", .fragment = "/all/1"});
}

/* `first`, `count` times `format`, and `last`. In `format`, @ counts from 0 and & from 1. */
static const char *repeated(Arena *arena, const char *first, const char *format, int count,
                            const char *last) {
  Buf text = {0};
  buf_add(&text, str_from(first));
  for (int i = 0; i < count; i++)
    for (const char *at = format; *at; at++)
      if (*at == '@' || *at == '&')
        buf_printf(&text, "%d", i + (*at == '&'));
      else
        buf_add_char(&text, *at);
  buf_add(&text, str_from(last));
  const char *copy = arena_str(arena, buf_str(&text)).data;
  buf_free(&text);
  return copy;
}

static const char *chain(Arena *arena, const char *root, const char *link, int count) {
  return repeated(arena, arena_printf(arena, "{%s'$ref':'#/$defs/0','$defs':{", root), link, count,
                  arena_printf(arena, "'%d':{'minimum':0}}}", count));
}

TEST(limits_hold_on_either_side) {
  Arena arena = {0};
  const char *link = "'@':{'$ref':'#/$defs/&'},";
  const char *fork = "'@':{'allOf':[{'$ref':'#/$defs/&'},{'$ref':'#/$defs/&'}]},";
  const char *lists = "{'allOf':[{'allOf':[{'allOf':[{'items':{'$ref':'#'}}]}]}]}";
  const char *run = repeated(&arena, "'", "a", 200000, "'");
  const Case cases[] = {
      {chain(&arena, "", link, LIMIT_SCHEMA_DEPTH - 2), "1", "valid"},
      {chain(&arena, "", link, LIMIT_SCHEMA_DEPTH - 1), "1", "too complex: references are over"},
      {lists, repeated(&arena, repeated(&arena, "", "[", 1000, ""), "]", 1000, ""), "valid"},
      {lists, repeated(&arena, repeated(&arena, "", "[", 1001, ""), "]", 1001, ""),
       "limit: validation is over the limit of 5,000"},
      {"{'$dynamicAnchor':'a','$dynamicRef':'#a'}", "1",
       "limit: validation is over the limit of 5,000"},
      {chain(&arena, "", fork, 200), "1", "valid"},
      {chain(&arena, "'unevaluatedItems':false,", fork, 200), "[]",
       "limit: validation is over its limit"},
      {"{'pattern':'^(a+)+$'}", "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'",
       "limit: validation is over its limit"},
      {"{'not':{'pattern':'[a-z]*[0-9]'}}", run, "limit: validation is over its limit"},
      {"{'pattern':'^(?:[a-z]{4})*$'}", run, "valid"},
      {repeated(&arena, repeated(&arena, "{'$id':'urn:", "a", 2000, "/','allOf':["),
                "{'$ref':'a'},", 140000, "true]}"),
       "1", "too complex: the resolved URIs"},
      {"{'minimum':1}", "1e999999999999999", "valid"},
      {"{'minimum':1}", "1e1000000000000000", "limit: an exponent"},
      {"{'const':1e1000000000000000}", "1", "too complex"},
      {repeated(&arena, "{'multipleOf':", "7", 100, "}"), repeated(&arena, "", "7", 200, ""),
       "valid"},
      {repeated(&arena, "{'multipleOf':", "7", 101, "}"), "1", "too complex"},
      {repeated(&arena, "{'$id':'urn:", "a", 2044, "'}"), "1", "valid"},
      {repeated(&arena, "{'$id':'urn:", "a", 2045, "'}"), "1", "too complex"},
  };
  RUN_CASES(cases);
  arena_free(&arena);
}

/* Each of these would meet the limit of steps if it took more than linear time. */
TEST(large_inputs_take_few_steps) {
  Arena arena = {0};
  const char *numbers = repeated(&arena, "[", "@,", 20000, "-1]");
  const char *tree = "{'anyOf':[{'properties':{'in':{'$ref':'#'},'kind':{'const':1}}},"
                     "{'properties':{'in':{'$ref':'#'},'kind':{'const':2}}}]}";
  const char *opening = repeated(&arena, "", "{'in':", 100, "{'kind':3}");
  const Case cases[] = {
      {arena_printf(&arena, "{'uniqueItems':true,'items':{'enum':%s}}", numbers), numbers, "valid"},
      {repeated(&arena, "{'additionalProperties':false,'properties':{", "'@':true,'@x':true,",
                20000, "'':true}}"),
       repeated(&arena, "{", "'@x':1,", 20000, "'last':1}"), "/last is not a member"},
      {tree, repeated(&arena, repeated(&arena, "", "{'in':", 100, "{}"), ",'kind':2}", 100, ""),
       "valid"},
      {tree, repeated(&arena, opening, ",'kind':2}", 100, ""),
       repeated(&arena, "", "/in", 100, "/kind must be 1 or 2, not 3")},
  };
  RUN_CASES(cases);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(messages_name_the_value_and_the_keyword),
      cmocka_unit_test(a_union_is_explained_by_its_likeliest_branch),
      cmocka_unit_test(numbers_are_exact),
      cmocka_unit_test(of_a_repeated_key_the_last_counts),
      cmocka_unit_test(patterns_are_read_as_in_javascript),
      cmocka_unit_test(what_cannot_be_decided_is_neither_valid_nor_invalid),
      cmocka_unit_test(a_schema_says_what_is_wrong_with_it),
      cmocka_unit_test(the_caller_names_the_default_draft),
      cmocka_unit_test(a_fragment_picks_a_part),
      cmocka_unit_test(limits_hold_on_either_side),
      cmocka_unit_test(large_inputs_take_few_steps),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
