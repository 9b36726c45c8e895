/* The compiled form of a schema, which the compiler builds and the validator walks. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "schema/decimal.h"
#include "schema/keywords.h"
#include "schema/regex.h"
#include "schema/schema.h"

typedef struct Subschema Subschema;

/* The root of the document, or a subschema with an `$id`. Fragments are relative to it. */
typedef struct {
  Str uri; /* lasts only while compiling */
  Subschema *root;
  Map *anchors;         /* of Subschema *, by name; NULL when there are none */
  Map *dynamic_anchors; /* likewise */
} Resource;

typedef struct {
  Subschema **items;
  size_t count;
} SubschemaList;

/* A name from `properties` or `required`. */
typedef struct {
  Subschema *subschema; /* NULL when it is only required */
  bool is_required;
} Property;

typedef struct {
  const Regex *regex;
  Subschema *subschema;
} PatternProperty;

/* `properties`, `patternProperties`, `additionalProperties` and `required`, for one pass. */
typedef struct {
  Map *properties; /* of Property, by name, in the schema's order */
  PatternProperty *patterns;
  size_t pattern_count;
  Subschema *additional;
  const JsonNode *required;
  size_t required_count;
} MemberChecks;

/* One keyword, or a few that work together. A subschema that is not given is NULL. */
typedef struct Check {
  Keyword keyword;     /* says which member of the union is in use */
  unsigned applies_to; /* a set of types */
  const JsonNode *node;
  struct Check *next;
  union {
    struct {          /* CONST, ENUM */
      Map *spellings; /* canonical ones */
      unsigned types;
    } values;
    struct { /* the four bounds, MULTIPLE_OF */
      Decimal decimal;
      int64_t integer; /* the same, if `is_integer` */
      bool is_integer;
    } number;
    size_t count;                /* MIN_ and MAX_ of LENGTH, ITEMS and PROPERTIES */
    const Regex *regex;          /* PATTERN */
    const MemberChecks *members; /* PROPERTIES */
    struct {                     /* DEPENDENCIES: one entry of any of the three keywords */
      Str trigger;
      Subschema *subschema; /* NULL when `node` is a list of names */
    } dependency;
    struct { /* ITEMS */
      SubschemaList prefix;
      Subschema *rest;
    } items;
    struct { /* CONTAINS */
      Subschema *subschema;
      size_t least, most;
      const JsonNode *least_node, *most_node;
    } contains;
    struct { /* REF, DYNAMIC_REF */
      Subschema *target;
      Str anchor; /* of a DYNAMIC_REF */
    } reference;
    struct { /* ALL_OF, ANY_OF, ONE_OF */
      SubschemaList branches;
      const struct Tags *tags; /* may be NULL */
    };
    struct { /* IF */
      Subschema *test, *then, *otherwise;
    } condition;
    Subschema *subschema; /* NOT, PROPERTY_NAMES, UNEVALUATED_ITEMS, UNEVALUATED_PROPERTIES */
  };
} Check;

static inline bool check_is_union(const Check *check) {
  return check && (check->keyword == KEYWORD_ANY_OF || check->keyword == KEYWORD_ONE_OF);
}

struct Subschema {
  uint8_t types;       /* those that `type` allows: none for `false` */
  uint8_t checked;     /* the types to which any of the checks applies */
  uint8_t unevaluated; /* the types for which it has an `unevaluated...` keyword */
  bool is_nullable;    /* it has OpenAPI's `"nullable": true` */
  Check *checks;
  const JsonNode *node;
  const JsonNode *type_node; /* of `type`, or of `false` */
  Resource *resource;

  /* For the compiler. */
  Dialect dialect;
  enum { SUBSCHEMA_INDEXED, SUBSCHEMA_QUEUED, SUBSCHEMA_ON_PATH, SUBSCHEMA_ACYCLIC } progress;
};

/* What a schema's problem quotes of the node at fault. */
typedef enum { QUOTE_NOTHING, QUOTE_VALUE, QUOTE_NAME } Quotation;

struct Schema {
  Subschema *entry;
  bool has_dynamic_references;

  SchemaStatus status;
  const char *problem;          /* words that the quotation completes */
  const JsonNode *problem_node; /* NULL when the fragment names nothing */
  Quotation quotation;

  Arena arena;
  VEC(Map *) maps;
  Map regexes; /* of Regex *, by source */
  size_t regex_bytes;
};
