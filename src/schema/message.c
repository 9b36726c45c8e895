#include "schema/message.h"

#include "base/nearest.h"
#include "base/text.h"
#include "schema/members.h"

/* Among more names than this, the search for one to suggest is not worth its time. */
enum { MOST_NAMES_COMPARED = 500 };

static void quote(Buf *out, const SchemaQuoter *quoter, const char *before, const JsonNode *value) {
  buf_add(out, str_from(before));
  quoter->add(quoter->context, out, value);
}

/* A container is named and not quoted, where only its type matters. */
static void add_actual(Buf *out, const SchemaQuoter *quoter, const JsonNode *value) {
  if (json_is_container(value))
    buf_add(out, value->type == NODE_ARRAY ? STR(", not an array") : STR(", not an object"));
  else
    quote(out, quoter, ", not ", value);
}

static bool is_shown(const Choices *choices, const JsonNode *value) {
  for (size_t i = 0; i < choices->shown; i++)
    if (str_equal(json_text(choices->values[i]), json_text(value)))
      return true;
  return false;
}

void choices_add_values(Choices *choices, const Check *check) {
  bool is_const = check->keyword == KEYWORD_CONST;
  const JsonNode *value = is_const ? check->node : check->node + 1;
  size_t left = is_const ? 1 : check->node->count;
  for (; left > 0 && choices->shown < MOST_VALUES_SHOWN; left--, value += value->span)
    if (!is_shown(choices, value))
      choices->values[choices->shown++] = value;
  choices->hidden += left;
}

static size_t name_types(unsigned types, const char *names[]) {
  static const struct {
    unsigned types;
    const char *name;
  } known[] = {{TYPES_OBJECT, "an object"},   {TYPES_ARRAY, "an array"},
               {TYPES_STRING, "a string"},    {TYPES_NUMBER, "a number"},
               {TYPES_INTEGER, "an integer"}, {TYPES_BOOLEAN, "a boolean"},
               {TYPES_NULL, "null"}};
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if ((types & known[i].types) == known[i].types) {
      names[count++] = known[i].name;
      types &= ~known[i].types;
    }
  return count;
}

void message_add_choices(Buf *out, const SchemaQuoter *quoter, const Choices *choices,
                         const JsonNode *value) {
  const char *types[7];
  size_t type_count = name_types(choices->types, types);
  size_t shown = choices->shown;
  size_t hidden = choices->hidden;
  size_t count = shown + type_count + (hidden > 0);
  if (count == 0) {
    buf_add(out, STR("is not allowed"));
    return;
  }
  bool has_like_value = false;
  for (size_t i = 0; i < count; i++) {
    const char *separator = i == 0 ? "must be " : i + 1 < count ? ", " : " or ";
    if (i < shown) {
      quote(out, quoter, separator, choices->values[i]);
      has_like_value |= choices->values[i]->type == value->type;
    } else if (i < shown + type_count) {
      buf_printf(out, "%s%s", separator, types[i - shown]);
    } else {
      buf_printf(out, "%s%zu other value%s", separator, hidden, text_plural(hidden));
    }
  }
  if (has_like_value)
    quote(out, quoter, ", not ", value);
  else
    add_actual(out, quoter, value);
}

/* The first of `names` that `object` lacks. */
static const JsonNode *find_missing(const JsonNode *names, const JsonNode *object) {
  Arena arena = {0};
  Map present = {0};
  JSON_EACH (member, object)
    map_obtain(&present, json_decoded_key(member, &arena), 0);
  const JsonNode *missing = NULL;
  JSON_EACH (name, names)
    if (!missing && !map_find(&present, json_decoded(name, &arena)))
      missing = name;
  map_free(&present);
  arena_free(&arena);
  return missing;
}

static void suggest_name(Buf *out, const SchemaQuoter *quoter, const Map *properties,
                         const JsonNode *member) {
  if (properties->count > MOST_NAMES_COMPARED)
    return;
  Nearest nearest = {.wanted = json_raw_key(member)};
  for (MapEntry *entry = properties->oldest; entry; entry = entry->newer)
    if (((const Property *)map_block(entry))->subschema)
      nearest_offer(&nearest, map_key(entry));
  if (!nearest.best.size)
    return;
  const Property *property = map_get(properties, nearest.best);
  JsonNode name = member_name(property->subschema->node);
  quote(out, quoter, "; did you mean ", &name);
  buf_add_char(out, '?');
}

static const JsonNode *add_members(Buf *out, const SchemaQuoter *quoter,
                                   const Violation *violation) {
  const MemberChecks *members = violation->check->members;
  if (violation->count == VIOLATION_EXTRA_MEMBER) {
    buf_add(out, STR("is not a member that the schema allows"));
    suggest_name(out, quoter, members->properties, violation->value);
    return members->additional->node;
  }
  const JsonNode *name = find_missing(members->required, violation->value);
  quote(out, quoter, "lacks the required member ", name);
  return name;
}

static void add_size(Buf *out, const Violation *violation, bool is_least, const char *unit) {
  const Check *check = violation->check;
  buf_printf(out, "must have at %s ", is_least ? "least" : "most");
  if (check->count == SIZE_MAX)
    buf_printf(out, "a billion %ss", unit);
  else
    buf_printf(out, "%zu %s%s", check->count, unit, text_plural(check->count));
  buf_printf(out, ", not %zu", violation->count);
}

static const JsonNode *add_contains(Buf *out, const SchemaQuoter *quoter,
                                    const Violation *violation) {
  const Check *check = violation->check;
  bool has_too_few = violation->count < check->contains.least;
  const JsonNode *bound = has_too_few ? check->contains.least_node : check->contains.most_node;
  if (bound == check->node) {
    quote(out, quoter, "must have an element that matches ", check->node);
    return bound;
  }
  quote(out, quoter, has_too_few ? "must have at least " : "must have at most ", bound);
  quote(out, quoter, " of its elements match ", check->node);
  buf_printf(out, ", not %zu", violation->count);
  return bound;
}

static void add_combination(Buf *out, const SchemaQuoter *quoter, const Violation *violation) {
  const Check *check = violation->check;
  if (check->keyword == KEYWORD_NOT) {
    quote(out, quoter, "must not match ", check->node);
  } else if (violation->detail) {
    size_t second;
    json_child_toward(check->node, violation->detail, &second);
    buf_printf(out, "must match only one alternative of \"oneOf\", but matches both %zu and %zu",
               violation->count + 1, second + 1);
  } else {
    buf_printf(out, "matches no alternative of \"%s\"",
               check->keyword == KEYWORD_ANY_OF ? "anyOf" : "oneOf");
  }
}

static const JsonNode *add_check(Buf *out, const SchemaQuoter *quoter, const Violation *violation) {
  static const char *const demands[KEYWORD_COUNT] = {
      [KEYWORD_MINIMUM] = "must be at least ",
      [KEYWORD_MAXIMUM] = "must be at most ",
      [KEYWORD_EXCLUSIVE_MINIMUM] = "must be more than ",
      [KEYWORD_EXCLUSIVE_MAXIMUM] = "must be less than ",
      [KEYWORD_MULTIPLE_OF] = "must be a multiple of ",
      [KEYWORD_PATTERN] = "must match the pattern ",
  };
  const Check *check = violation->check;
  Keyword keyword = check->keyword;
  if (demands[keyword]) {
    quote(out, quoter, demands[keyword], check->node);
    add_actual(out, quoter, violation->value);
  } else if (keyword == KEYWORD_MIN_LENGTH || keyword == KEYWORD_MAX_LENGTH) {
    add_size(out, violation, keyword == KEYWORD_MIN_LENGTH, "character");
  } else if (keyword == KEYWORD_MIN_ITEMS || keyword == KEYWORD_MAX_ITEMS) {
    add_size(out, violation, keyword == KEYWORD_MIN_ITEMS, "element");
  } else if (keyword == KEYWORD_MIN_PROPERTIES || keyword == KEYWORD_MAX_PROPERTIES) {
    add_size(out, violation, keyword == KEYWORD_MIN_PROPERTIES, "member");
  } else if (keyword == KEYWORD_PROPERTIES) {
    return add_members(out, quoter, violation);
  } else if (keyword == KEYWORD_CONTAINS) {
    return add_contains(out, quoter, violation);
  } else if (keyword == KEYWORD_DEPENDENCIES) {
    JsonNode trigger = member_name(check->node);
    quote(out, quoter, "lacks the member ", violation->detail);
    quote(out, quoter, ", which must come with ", &trigger);
    return violation->detail;
  } else if (keyword == KEYWORD_UNIQUE_ITEMS) {
    buf_printf(out, "repeats element [%zu], but all must differ", violation->count);
  } else {
    add_combination(out, quoter, violation);
  }
  return check->node;
}

const JsonNode *message_add_violation(Buf *out, const SchemaQuoter *quoter,
                                      const Violation *violation) {
  const Check *check = violation->check;
  if (check && check->keyword != KEYWORD_CONST && check->keyword != KEYWORD_ENUM)
    return add_check(out, quoter, violation);
  Choices choices = {.types = check ? 0 : violation->subschema->types};
  if (check)
    choices_add_values(&choices, check);
  message_add_choices(out, quoter, &choices, violation->value);
  return check ? check->node : violation->subschema->type_node;
}
