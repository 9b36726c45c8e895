/* Turns the keywords of one subschema into its list of checks. */
#include "base/limits.h"
#include "schema/compiler.h"
#include "schema/members.h"
#include "schema/uri.h"

typedef struct {
  Compiler *compiler;
  Arena *arena; /* the schema's */
  Subschema *subschema;
  Check **end; /* of the list so far */
  /* The values of the well-formed keywords. A builder clears those that it has dealt with. */
  const JsonNode *given[KEYWORD_COUNT];
  uint8_t applies_to[KEYWORD_COUNT];
} CheckBuilder;

static const JsonNode *take(CheckBuilder *builder, Keyword keyword) {
  const JsonNode *node = builder->given[keyword];
  builder->given[keyword] = NULL;
  return node;
}

static Check *add_check(CheckBuilder *builder, Keyword keyword, unsigned applies_to,
                        const JsonNode *node) {
  Check *check = ARENA_NEW(builder->arena, Check);
  check->keyword = keyword;
  check->applies_to = applies_to;
  check->node = node;
  builder->subschema->checked |= applies_to;
  *builder->end = check;
  builder->end = &check->next;
  return check;
}

/* NULL when `node` is. */
static Subschema *child(CheckBuilder *builder, const JsonNode *node) {
  return compiler_enqueue(builder->compiler,
                          references_subschema(builder->compiler, builder->subschema, node));
}

/* Empty when `array` is NULL. */
static SubschemaList children(CheckBuilder *builder, const JsonNode *array) {
  SubschemaList list = {0};
  if (array) {
    list.items = arena_alloc(builder->arena, array->count * sizeof(Subschema *));
    JSON_EACH (node, array)
      list.items[list.count++] = child(builder, node);
  }
  return list;
}

static void meet_exponent_limit(CheckBuilder *builder, const JsonNode *node) {
  compiler_meet_limit(builder->compiler, node, "an exponent is over the limit of 15 digits");
}

static Decimal number_of(CheckBuilder *builder, const JsonNode *node) {
  Decimal decimal;
  if (!decimal_read(node, &decimal))
    meet_exponent_limit(builder, node);
  return decimal;
}

static size_t count_of(CheckBuilder *builder, const JsonNode *node, size_t otherwise) {
  if (!node)
    return otherwise;
  Decimal decimal = number_of(builder, node);
  return decimal_to_size(&decimal);
}

/* `place` is where to report a mistake: `source` itself, or the member whose name that is. */
static const Regex *regex_of(CheckBuilder *builder, const JsonNode *source, const JsonNode *place) {
  Schema *schema = builder->compiler->schema;
  if (schema->regex_bytes > LIMIT_SCHEMA_BYTES)
    return NULL;
  Str text = json_decoded(source, &builder->compiler->scratch);
  Regex **regex = MAP_PUT(&schema->regexes, text, Regex *);
  if (*regex)
    return *regex;
  *regex = regex_compile(text);
  if (!*regex)
    compiler_note_problem(builder->compiler, SCHEMA_FAULTY, place,
                          "a pattern must be a regular expression, not",
                          source == place ? QUOTE_VALUE : QUOTE_NAME);
  else if ((schema->regex_bytes += regex_bytes(*regex)) > LIMIT_SCHEMA_BYTES)
    compiler_meet_limit(builder->compiler, place, "the patterns are over the limit of 256 MiB");
  return *regex;
}

static void add_allowed_value(CheckBuilder *builder, Check *check, const JsonNode *value) {
  Canonicalizer *canonicalizer = &builder->compiler->canonicalizer;
  map_obtain(check->values.spellings, canonical_spelling(canonicalizer, value), 0);
  check->values.types |= value->type == NODE_NUMBER ? TYPES_NUMBER : type_as_written(value);
  if (canonicalizer->is_inexact)
    meet_exponent_limit(builder, value);
  canonicalizer->is_inexact = false;
}

static void fill_values(CheckBuilder *builder, Check *check) {
  check->values.spellings = compiler_new_map(builder->compiler);
  if (check->keyword == KEYWORD_CONST)
    add_allowed_value(builder, check, check->node);
  else
    JSON_EACH (value, check->node)
      add_allowed_value(builder, check, value);
}

static void fill_number(CheckBuilder *builder, Check *check) {
  check->number.decimal = number_of(builder, check->node);
  check->number.is_integer = json_int64(check->node, &check->number.integer);
  if (check->keyword == KEYWORD_MULTIPLE_OF &&
      check->number.decimal.count > LIMIT_SCHEMA_DIVISOR_DIGITS)
    compiler_meet_limit(builder->compiler, check->node,
                        "\"multipleOf\" is over the limit of 100 significant digits");
}

static void fill_reference(CheckBuilder *builder, Check *check) {
  Compiler *compiler = builder->compiler;
  Subschema *target = references_resolve(compiler, builder->subschema, check->node);
  check->reference.target = compiler_enqueue(compiler, target);
  if (check->keyword == KEYWORD_REF)
    return;
  /* Unless it names a `$dynamicAnchor`, a `$dynamicRef` is an ordinary reference. */
  Str anchor = uri_split_fragment(json_decoded(check->node, builder->arena)).fragment;
  if (!target || !json_is_text(json_member(target->node, "$dynamicAnchor"), anchor)) {
    check->keyword = KEYWORD_REF;
    return;
  }
  check->reference.anchor = anchor;
  compiler->schema->has_dynamic_references |= compiler->is_reached;
}

static void fill_contains(CheckBuilder *builder, Check *check) {
  const JsonNode *least = builder->given[KEYWORD_MIN_CONTAINS];
  const JsonNode *most = builder->given[KEYWORD_MAX_CONTAINS];
  check->contains.subschema = child(builder, check->node);
  check->contains.least = count_of(builder, least, 1);
  check->contains.most = count_of(builder, most, SIZE_MAX);
  check->contains.least_node = least ? least : check->node;
  check->contains.most_node = most;
}

static void build_members(CheckBuilder *builder, const JsonNode *node) {
  Arena *scratch = &builder->compiler->scratch;
  MemberChecks *members = ARENA_NEW(builder->arena, MemberChecks);
  add_check(builder, KEYWORD_PROPERTIES, TYPES_OBJECT, node)->members = members;
  members->properties = compiler_new_map(builder->compiler);
  members->additional = child(builder, take(builder, KEYWORD_ADDITIONAL_PROPERTIES));

  const JsonNode *properties = take(builder, KEYWORD_PROPERTIES);
  if (properties)
    JSON_EACH (property, properties)
      MAP_PUT(members->properties, json_decoded_key(property, scratch), Property)->subschema =
          child(builder, property);

  members->required = take(builder, KEYWORD_REQUIRED);
  if (members->required) {
    members->required_count = members->required->count;
    JSON_EACH (name, members->required)
      MAP_PUT(members->properties, json_decoded(name, scratch), Property)->is_required = true;
  }

  const JsonNode *patterns = take(builder, KEYWORD_PATTERN_PROPERTIES);
  if (!patterns)
    return;
  members->patterns = arena_alloc(builder->arena, patterns->count * sizeof *members->patterns);
  MemberWalk walk = members_start(patterns);
  for (JsonMember member; members_next(&walk, &member);) {
    JsonNode source = member_name(member.value);
    members->patterns[members->pattern_count++] =
        (PatternProperty){regex_of(builder, &source, member.value), child(builder, member.value)};
  }
  members_finish(&walk);
}

static void build_dependencies(CheckBuilder *builder, const JsonNode *node) {
  MemberWalk walk = members_start(node);
  for (JsonMember member; members_next(&walk, &member);) {
    Check *check = add_check(builder, KEYWORD_DEPENDENCIES, TYPES_OBJECT, member.value);
    check->dependency.trigger = arena_str(builder->arena, member.key);
    check->dependency.subschema = child(builder, member.value);
  }
  members_finish(&walk);
}

static void build_items(CheckBuilder *builder, const JsonNode *prefix, const JsonNode *rest) {
  Check *check = add_check(builder, KEYWORD_ITEMS, TYPES_ARRAY, rest ? rest : prefix);
  check->items.prefix = children(builder, prefix);
  check->items.rest = child(builder, rest);
}

/* For the keywords that make exactly one check. */
static void fill_check(CheckBuilder *builder, Check *check) {
  Keyword keyword = check->keyword;
  if (keyword <= KEYWORD_ENUM) {
    fill_values(builder, check);
  } else if (keyword <= KEYWORD_MULTIPLE_OF) {
    fill_number(builder, check);
  } else if (keyword <= KEYWORD_MAX_PROPERTIES) {
    check->count = count_of(builder, check->node, 0);
  } else if (keyword == KEYWORD_PATTERN) {
    check->regex = regex_of(builder, check->node, check->node);
  } else if (keyword == KEYWORD_CONTAINS) {
    fill_contains(builder, check);
  } else if (keyword == KEYWORD_REF || keyword == KEYWORD_DYNAMIC_REF) {
    fill_reference(builder, check);
  } else if (keyword >= KEYWORD_ALL_OF && keyword <= KEYWORD_ONE_OF) {
    check->branches = children(builder, check->node);
  } else if (keyword == KEYWORD_IF) {
    check->condition.test = child(builder, check->node);
    check->condition.then = child(builder, builder->given[KEYWORD_THEN]);
    check->condition.otherwise = child(builder, builder->given[KEYWORD_ELSE]);
  } else {
    check->subschema = child(builder, check->node);
    builder->subschema->unevaluated |= keyword >= KEYWORD_UNEVALUATED_ITEMS ? check->applies_to : 0;
  }
}

static void build_keyword(CheckBuilder *builder, Keyword keyword, const JsonNode *node) {
  switch (keyword) {
  case KEYWORD_PROPERTIES:
  case KEYWORD_PATTERN_PROPERTIES:
  case KEYWORD_ADDITIONAL_PROPERTIES:
  case KEYWORD_REQUIRED:
    build_members(builder, node);
    break;
  case KEYWORD_DEPENDENT_REQUIRED:
  case KEYWORD_DEPENDENT_SCHEMAS:
  case KEYWORD_DEPENDENCIES:
    build_dependencies(builder, node);
    break;
  case KEYWORD_PREFIX_ITEMS:
    build_items(builder, node, take(builder, KEYWORD_ITEMS));
    break;
  case KEYWORD_ITEMS:
  case KEYWORD_ITEMS_7:
    if (node->type == NODE_ARRAY)
      build_items(builder, node, builder->given[KEYWORD_ADDITIONAL_ITEMS]);
    else
      build_items(builder, NULL, node);
    break;
  case KEYWORD_ADDITIONAL_ITEMS: /* it means nothing except after a tuple */
    break;
  case KEYWORD_UNIQUE_ITEMS:
    if (node->type == NODE_TRUE)
      add_check(builder, keyword, TYPES_ARRAY, node);
    break;
  default:
    fill_check(builder, add_check(builder, keyword, builder->applies_to[keyword], node));
  }
}

/* Draft 3 had `"required": true`, and draft 4 `"exclusiveMinimum": true`. */
static bool is_in_older_style(Keyword keyword, const JsonNode *value) {
  return type_as_written(value) == TYPES_BOOLEAN &&
         (keyword == KEYWORD_REQUIRED || keyword == KEYWORD_EXCLUSIVE_MINIMUM ||
          keyword == KEYWORD_EXCLUSIVE_MAXIMUM);
}

static void read_keyword(CheckBuilder *builder, const KeywordSpec *spec, const JsonNode *value) {
  Compiler *compiler = builder->compiler;
  const char *wanted;
  const JsonNode *malformed = keyword_find_malformed(spec, value, &wanted);
  if (!malformed) {
    builder->given[spec->keyword] = value;
    builder->applies_to[spec->keyword] = (uint8_t)spec->applies_to;
    return;
  }
  bool is_excused = compiler->is_draft_unstated && is_in_older_style(spec->keyword, value);
  compiler_reject(compiler, is_excused ? SCHEMA_UNSUPPORTED : SCHEMA_FAULTY, malformed,
                  arena_printf(&compiler->scratch, "\"%s\" %s", spec->name.data, wanted));
}

void checks_build(Compiler *compiler, Subschema *subschema) {
  const JsonNode *node = subschema->node;
  subschema->types = node->type == NODE_FALSE ? 0 : TYPES_ALL;
  subschema->type_node = node;
  if (subschema->dialect == DIALECT_OTHER) {
    const JsonNode *uri = json_member(node, "$schema");
    compiler_note_problem(compiler, SCHEMA_UNSUPPORTED, uri ? uri : node,
                          uri ? "only drafts 2020-12 and 7 are supported, not"
                              : "only drafts 2020-12 and 7 are supported",
                          uri ? QUOTE_VALUE : QUOTE_NOTHING);
    return;
  }
  if (node->type != NODE_OBJECT)
    return;

  CheckBuilder builder = {compiler, &compiler->schema->arena, subschema, &subschema->checks};
  MemberWalk walk = members_start(node);
  for (JsonMember member; members_next(&walk, &member);) {
    const KeywordSpec *spec = keyword_find(member.value, subschema->dialect);
    if (spec)
      read_keyword(&builder, spec, member.value);
    else if (compiler->is_draft_unstated && keyword_find(member.value, DIALECT_2020))
      compiler_note_problem(compiler, SCHEMA_UNSUPPORTED, member.value,
                            "the schema is valid only in draft 7, which has no keyword",
                            QUOTE_NAME);
  }
  members_finish(&walk);

  if (subschema->dialect == DIALECT_7 && builder.given[KEYWORD_REF]) {
    build_keyword(&builder, KEYWORD_REF, builder.given[KEYWORD_REF]);
    return;
  }
  subschema->is_nullable = json_is(json_member(node, "nullable"), NODE_TRUE);
  if (builder.given[KEYWORD_TYPE]) {
    subschema->type_node = builder.given[KEYWORD_TYPE];
    subschema->types = (uint8_t)types_named(subschema->type_node);
  }
  for (Keyword keyword = 0; keyword < KEYWORD_TYPE; keyword++)
    if (builder.given[keyword])
      build_keyword(&builder, keyword, builder.given[keyword]);
}
