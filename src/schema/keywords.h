/* The keywords of both drafts, and the form that the meta-schemas give each one's value. */
#pragma once

#include "json/node.h"

/* Sets of JSON Schema's types. "number" is the two kinds of number together. */
enum {
  TYPES_NULL = 1,
  TYPES_BOOLEAN = 2,
  TYPES_INTEGER = 4,
  TYPES_FRACTION = 8,
  TYPES_STRING = 16,
  TYPES_ARRAY = 32,
  TYPES_OBJECT = 64,
  TYPES_NUMBER = TYPES_INTEGER | TYPES_FRACTION,
  TYPES_ALL = 127,
};

typedef enum { DIALECT_OTHER = 0, DIALECT_2020 = 1, DIALECT_7 = 2 } Dialect;

/* Validation takes them in this order: the cheap ones first, and `unevaluated...` last. */
typedef enum {
  KEYWORD_CONST,
  KEYWORD_ENUM,
  KEYWORD_MINIMUM,
  KEYWORD_MAXIMUM,
  KEYWORD_EXCLUSIVE_MINIMUM,
  KEYWORD_EXCLUSIVE_MAXIMUM,
  KEYWORD_MULTIPLE_OF,
  KEYWORD_MIN_LENGTH,
  KEYWORD_MAX_LENGTH,
  KEYWORD_MIN_ITEMS,
  KEYWORD_MAX_ITEMS,
  KEYWORD_MIN_PROPERTIES,
  KEYWORD_MAX_PROPERTIES,
  KEYWORD_PATTERN,
  KEYWORD_PROPERTIES,
  KEYWORD_PATTERN_PROPERTIES,
  KEYWORD_ADDITIONAL_PROPERTIES,
  KEYWORD_REQUIRED,
  KEYWORD_PROPERTY_NAMES,
  KEYWORD_DEPENDENT_REQUIRED,
  KEYWORD_DEPENDENT_SCHEMAS,
  KEYWORD_DEPENDENCIES,
  KEYWORD_PREFIX_ITEMS,
  KEYWORD_ITEMS,
  KEYWORD_ITEMS_7,
  KEYWORD_ADDITIONAL_ITEMS,
  KEYWORD_UNIQUE_ITEMS,
  KEYWORD_CONTAINS,
  KEYWORD_REF,
  KEYWORD_DYNAMIC_REF,
  KEYWORD_ALL_OF,
  KEYWORD_ANY_OF,
  KEYWORD_ONE_OF,
  KEYWORD_NOT,
  KEYWORD_IF,
  KEYWORD_UNEVALUATED_ITEMS,
  KEYWORD_UNEVALUATED_PROPERTIES,

  /* These make no check of their own. */
  KEYWORD_TYPE,
  KEYWORD_THEN,
  KEYWORD_ELSE,
  KEYWORD_MIN_CONTAINS,
  KEYWORD_MAX_CONTAINS,
  KEYWORD_ID,
  KEYWORD_ANCHOR,
  KEYWORD_DYNAMIC_ANCHOR,
  KEYWORD_ANNOTATION, /* any of those that only need the right form */
  KEYWORD_COUNT,
} Keyword;

typedef enum {
  FORM_ANY,
  FORM_BOOLEAN,
  FORM_STRING,
  FORM_ARRAY,
  FORM_NUMBER,
  FORM_DIVISOR,
  FORM_COUNT,
  FORM_TYPE,
  FORM_NAMES,
  FORM_ID,
  FORM_ANCHOR,
  FORM_SCHEMA, /* this one and those after it can hold subschemas */
  FORM_SCHEMAS,
  FORM_SCHEMA_OR_SCHEMAS,
  FORM_SCHEMA_MAP,
  FORM_NAMES_MAP,
  FORM_SCHEMA_OR_NAMES_MAP,
} KeywordForm;

typedef struct {
  Str name;
  Keyword keyword;
  KeywordForm form;
  unsigned applies_to; /* the types of value that it says anything about */
  Dialect only_in;     /* 0 for both */
} KeywordSpec;

/* What a member of a schema is in that dialect. NULL for an unknown keyword, which is legal. */
const KeywordSpec *keyword_find(const JsonNode *member, Dialect dialect);

/* The part of `value` that has the wrong form, or NULL. `wanted` gets words to follow the keyword's
 * name and precede that part, as in "must be a number, not". Subschemas are not looked into. */
const JsonNode *keyword_find_malformed(const KeywordSpec *spec, const JsonNode *value,
                                       const char **wanted);

/* The types that a name, or an array of names, stands for. */
unsigned types_named(const JsonNode *names);

/* The type as it is written, so 1.0 counts as a fraction. */
static ALWAYS_INLINE unsigned type_as_written(const JsonNode *value) {
  static const uint8_t types[8] = {TYPES_NULL,   TYPES_BOOLEAN, TYPES_BOOLEAN, TYPES_INTEGER,
                                   TYPES_STRING, TYPES_ARRAY,   TYPES_OBJECT};
  return value->flags & NODE_FRACTION ? TYPES_FRACTION : types[value->type];
}

static inline bool is_schema(const JsonNode *node) {
  return type_as_written(node) & (TYPES_OBJECT | TYPES_BOOLEAN);
}
