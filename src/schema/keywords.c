#include "schema/keywords.h"

#include <ctype.h>

#include "base/mem.h"
#include "schema/canonical.h"
#include "schema/decimal.h"

#define NAME(literal)                                                                              \
  { literal, sizeof(literal) - 1 }

static const KeywordSpec keywords[] = {
    {NAME("type"), KEYWORD_TYPE, FORM_TYPE},
    {NAME("description"), KEYWORD_ANNOTATION, FORM_STRING},
    {NAME("const"), KEYWORD_CONST, FORM_ANY, TYPES_ALL},
    {NAME("enum"), KEYWORD_ENUM, FORM_ARRAY, TYPES_ALL},

    {NAME("properties"), KEYWORD_PROPERTIES, FORM_SCHEMA_MAP, TYPES_OBJECT},
    {NAME("required"), KEYWORD_REQUIRED, FORM_NAMES, TYPES_OBJECT},
    {NAME("additionalProperties"), KEYWORD_ADDITIONAL_PROPERTIES, FORM_SCHEMA, TYPES_OBJECT},
    {NAME("patternProperties"), KEYWORD_PATTERN_PROPERTIES, FORM_SCHEMA_MAP, TYPES_OBJECT},
    {NAME("propertyNames"), KEYWORD_PROPERTY_NAMES, FORM_SCHEMA, TYPES_OBJECT},
    {NAME("minProperties"), KEYWORD_MIN_PROPERTIES, FORM_COUNT, TYPES_OBJECT},
    {NAME("maxProperties"), KEYWORD_MAX_PROPERTIES, FORM_COUNT, TYPES_OBJECT},
    {NAME("dependentRequired"), KEYWORD_DEPENDENT_REQUIRED, FORM_NAMES_MAP, TYPES_OBJECT,
     DIALECT_2020},
    {NAME("dependentSchemas"), KEYWORD_DEPENDENT_SCHEMAS, FORM_SCHEMA_MAP, TYPES_OBJECT,
     DIALECT_2020},
    {NAME("dependencies"), KEYWORD_DEPENDENCIES, FORM_SCHEMA_OR_NAMES_MAP, TYPES_OBJECT, DIALECT_7},
    {NAME("unevaluatedProperties"), KEYWORD_UNEVALUATED_PROPERTIES, FORM_SCHEMA, TYPES_OBJECT,
     DIALECT_2020},

    {NAME("prefixItems"), KEYWORD_PREFIX_ITEMS, FORM_SCHEMAS, TYPES_ARRAY, DIALECT_2020},
    {NAME("items"), KEYWORD_ITEMS, FORM_SCHEMA, TYPES_ARRAY, DIALECT_2020},
    {NAME("items"), KEYWORD_ITEMS_7, FORM_SCHEMA_OR_SCHEMAS, TYPES_ARRAY, DIALECT_7},
    {NAME("additionalItems"), KEYWORD_ADDITIONAL_ITEMS, FORM_SCHEMA, TYPES_ARRAY, DIALECT_7},
    {NAME("minItems"), KEYWORD_MIN_ITEMS, FORM_COUNT, TYPES_ARRAY},
    {NAME("maxItems"), KEYWORD_MAX_ITEMS, FORM_COUNT, TYPES_ARRAY},
    {NAME("uniqueItems"), KEYWORD_UNIQUE_ITEMS, FORM_BOOLEAN, TYPES_ARRAY},
    {NAME("contains"), KEYWORD_CONTAINS, FORM_SCHEMA, TYPES_ARRAY},
    {NAME("minContains"), KEYWORD_MIN_CONTAINS, FORM_COUNT, TYPES_ARRAY, DIALECT_2020},
    {NAME("maxContains"), KEYWORD_MAX_CONTAINS, FORM_COUNT, TYPES_ARRAY, DIALECT_2020},
    {NAME("unevaluatedItems"), KEYWORD_UNEVALUATED_ITEMS, FORM_SCHEMA, TYPES_ARRAY, DIALECT_2020},

    {NAME("minimum"), KEYWORD_MINIMUM, FORM_NUMBER, TYPES_NUMBER},
    {NAME("maximum"), KEYWORD_MAXIMUM, FORM_NUMBER, TYPES_NUMBER},
    {NAME("exclusiveMinimum"), KEYWORD_EXCLUSIVE_MINIMUM, FORM_NUMBER, TYPES_NUMBER},
    {NAME("exclusiveMaximum"), KEYWORD_EXCLUSIVE_MAXIMUM, FORM_NUMBER, TYPES_NUMBER},
    {NAME("multipleOf"), KEYWORD_MULTIPLE_OF, FORM_DIVISOR, TYPES_NUMBER},
    {NAME("minLength"), KEYWORD_MIN_LENGTH, FORM_COUNT, TYPES_STRING},
    {NAME("maxLength"), KEYWORD_MAX_LENGTH, FORM_COUNT, TYPES_STRING},
    {NAME("pattern"), KEYWORD_PATTERN, FORM_STRING, TYPES_STRING},

    {NAME("$ref"), KEYWORD_REF, FORM_STRING, TYPES_ALL},
    {NAME("$dynamicRef"), KEYWORD_DYNAMIC_REF, FORM_STRING, TYPES_ALL, DIALECT_2020},
    {NAME("allOf"), KEYWORD_ALL_OF, FORM_SCHEMAS, TYPES_ALL},
    {NAME("anyOf"), KEYWORD_ANY_OF, FORM_SCHEMAS, TYPES_ALL},
    {NAME("oneOf"), KEYWORD_ONE_OF, FORM_SCHEMAS, TYPES_ALL},
    {NAME("not"), KEYWORD_NOT, FORM_SCHEMA, TYPES_ALL},
    {NAME("if"), KEYWORD_IF, FORM_SCHEMA, TYPES_ALL},
    {NAME("then"), KEYWORD_THEN, FORM_SCHEMA},
    {NAME("else"), KEYWORD_ELSE, FORM_SCHEMA},

    {NAME("$id"), KEYWORD_ID, FORM_ID, .only_in = DIALECT_2020},
    {NAME("$id"), KEYWORD_ID, FORM_STRING, .only_in = DIALECT_7},
    {NAME("$anchor"), KEYWORD_ANCHOR, FORM_ANCHOR, .only_in = DIALECT_2020},
    {NAME("$dynamicAnchor"), KEYWORD_DYNAMIC_ANCHOR, FORM_ANCHOR, .only_in = DIALECT_2020},
    /* Generators use either name with either draft. */
    {NAME("$defs"), KEYWORD_ANNOTATION, FORM_SCHEMA_MAP},
    {NAME("definitions"), KEYWORD_ANNOTATION, FORM_SCHEMA_MAP},

    {NAME("$schema"), KEYWORD_ANNOTATION, FORM_STRING},
    {NAME("$comment"), KEYWORD_ANNOTATION, FORM_STRING},
    {NAME("title"), KEYWORD_ANNOTATION, FORM_STRING},
    {NAME("format"), KEYWORD_ANNOTATION, FORM_STRING},
    {NAME("examples"), KEYWORD_ANNOTATION, FORM_ARRAY},
    {NAME("readOnly"), KEYWORD_ANNOTATION, FORM_BOOLEAN},
    {NAME("writeOnly"), KEYWORD_ANNOTATION, FORM_BOOLEAN},
    {NAME("deprecated"), KEYWORD_ANNOTATION, FORM_BOOLEAN, .only_in = DIALECT_2020},
    {NAME("contentEncoding"), KEYWORD_ANNOTATION, FORM_STRING},
    {NAME("contentMediaType"), KEYWORD_ANNOTATION, FORM_STRING},
    {NAME("contentSchema"), KEYWORD_ANNOTATION, FORM_SCHEMA, .only_in = DIALECT_2020},
};

const KeywordSpec *keyword_find(const JsonNode *member, Dialect dialect) {
  Arena arena = {0};
  Str name = json_decoded_key(member, &arena);
  const KeywordSpec *found = NULL;
  for (const KeywordSpec *spec = keywords; !found && spec < keywords + COUNT_OF(keywords); spec++)
    if (str_equal(spec->name, name) && (!spec->only_in || spec->only_in == dialect))
      found = spec;
  arena_free(&arena);
  return found;
}

unsigned types_named(const JsonNode *names) {
  static const struct {
    const char *name;
    unsigned types;
  } known[] = {{"string", TYPES_STRING},   {"object", TYPES_OBJECT}, {"array", TYPES_ARRAY},
               {"integer", TYPES_INTEGER}, {"number", TYPES_NUMBER}, {"null", TYPES_NULL},
               {"boolean", TYPES_BOOLEAN}};
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (json_is_text(names, str_from(known[i].name)))
      return known[i].types;
  unsigned types = 0;
  JSON_EACH (name, names)
    types |= types_named(name);
  return types;
}

static bool is_anchor_name(Str name) {
  for (size_t i = 0; i < name.size; i++) {
    unsigned char c = (unsigned char)name.data[i];
    if (!isalpha(c) && c != '_' && (i == 0 || !(isdigit(c) || c == '-' || c == '.')))
      return false;
  }
  return name.size > 0;
}

static bool string_has_form(const JsonNode *string, KeywordForm form) {
  Arena arena = {0};
  Str text = json_decoded(string, &arena);
  const char *hash = str_find(text, STR("#"));
  bool has_form =
      form == FORM_ANCHOR ? is_anchor_name(text) : !hash || hash == text.data + text.size - 1;
  arena_free(&arena);
  return has_form;
}

static bool number_has_form(const JsonNode *number, KeywordForm form) {
  Decimal decimal;
  if (!decimal_read(number, &decimal))
    return true; /* the compiler will report the limit */
  return !decimal.is_negative &&
         (form == FORM_COUNT ? decimal_is_integer(&decimal) : decimal.count > 0);
}

/* Whether `value` has the form, as far as that can be told without looking at its children. */
static bool has_outer_form(const JsonNode *value, KeywordForm form) {
  bool is_list = value->type == NODE_ARRAY && value->count > 0;
  switch (form) {
  case FORM_ANY:
    return true;
  case FORM_BOOLEAN:
    return type_as_written(value) == TYPES_BOOLEAN;
  case FORM_STRING:
    return value->type == NODE_STRING;
  case FORM_ARRAY:
  case FORM_NAMES:
    return value->type == NODE_ARRAY;
  case FORM_NUMBER:
    return value->type == NODE_NUMBER;
  case FORM_DIVISOR:
  case FORM_COUNT:
    return value->type == NODE_NUMBER && number_has_form(value, form);
  case FORM_TYPE:
    return is_list || (value->type == NODE_STRING && types_named(value));
  case FORM_ID:
  case FORM_ANCHOR:
    return value->type == NODE_STRING && string_has_form(value, form);
  case FORM_SCHEMA:
    return is_schema(value);
  case FORM_SCHEMAS:
    return is_list;
  case FORM_SCHEMA_OR_SCHEMAS:
    return is_list || is_schema(value);
  default:
    return value->type == NODE_OBJECT;
  }
}

static const char *const form_words[] = {
    [FORM_BOOLEAN] = "must be true or false, not",
    [FORM_STRING] = "must be a string, not",
    [FORM_ARRAY] = "must be an array, not",
    [FORM_NUMBER] = "must be a number, not",
    [FORM_DIVISOR] = "must be a number above 0, not",
    [FORM_COUNT] = "must be an integer of 0 or more, not",
    [FORM_TYPE] = "must name object, array, string, number, integer, boolean or null, not",
    [FORM_NAMES] = "must be an array of member names, not",
    [FORM_ID] = "must be a URI without a fragment, not",
    [FORM_ANCHOR] = "must be a plain name, not",
    [FORM_SCHEMA] = "must be a schema (an object or a boolean), not",
    [FORM_SCHEMAS] = "must be an array of one or more schemas, not",
    [FORM_SCHEMA_OR_SCHEMAS] = "must be a schema or an array of one or more, not",
    [FORM_SCHEMA_MAP] = "must be an object of schemas, not",
    [FORM_NAMES_MAP] = "must be an object of arrays of member names, not",
    [FORM_SCHEMA_OR_NAMES_MAP] = "must be an object of schemas or arrays of member names, not",
};

/* For an array of FORM_NAMES or FORM_TYPE. */
static const JsonNode *find_bad_name(const JsonNode *names, KeywordForm form, const char **wanted) {
  *wanted = form == FORM_TYPE ? form_words[form] : "must hold member names, not";
  JSON_EACH (name, names)
    if (name->type != NODE_STRING || (form == FORM_TYPE && !types_named(name)))
      return name;
  *wanted = "must not repeat";
  Canonicalizer canonicalizer = {0};
  size_t earlier;
  const JsonNode *repeat = canonical_find_repeat(&canonicalizer, names, &earlier);
  canonicalizer_free(&canonicalizer);
  return repeat;
}

static const JsonNode *find_malformed(const JsonNode *value, KeywordForm form,
                                      const char **wanted) {
  *wanted = form_words[form];
  if (!has_outer_form(value, form))
    return value;
  if (form == FORM_NAMES || form == FORM_TYPE)
    return value->count ? find_bad_name(value, form, wanted) : NULL;
  if (form < FORM_SCHEMAS || (form == FORM_SCHEMA_OR_SCHEMAS && is_schema(value)))
    return NULL;
  JSON_EACH (child, value) {
    bool is_names =
        form == FORM_NAMES_MAP || (form == FORM_SCHEMA_OR_NAMES_MAP && child->type == NODE_ARRAY);
    *wanted = "must hold schemas (objects or booleans), not";
    const JsonNode *malformed = is_names           ? find_malformed(child, FORM_NAMES, wanted)
                                : is_schema(child) ? NULL
                                                   : child;
    if (malformed)
      return malformed;
  }
  return NULL;
}

const JsonNode *keyword_find_malformed(const KeywordSpec *spec, const JsonNode *value,
                                       const char **wanted) {
  const JsonNode *malformed = find_malformed(value, spec->form, wanted);
  if (malformed && spec->keyword == KEYWORD_ITEMS && value->type == NODE_ARRAY)
    *wanted = "must be one schema in draft 2020-12, which has \"prefixItems\" for a tuple, not";
  return malformed;
}
