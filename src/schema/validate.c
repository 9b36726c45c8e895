/* The walk over a subschema's checks, and the keywords that combine subschemas. */
#include "base/limits.h"
#include "schema/tags.h"
#include "schema/validator.h"

/* An ordinary validation takes a few steps for each node of the value. Well past that, it is
 * probably trying one subschema on one value again and again, so remembering outcomes will pay. */
enum { ORDINARY_STEPS = 4096, ORDINARY_STEPS_PER_NODE = 64, STEPS_WORTH_REMEMBERING = 256 };

bool validator_meet_limit(Validator *validator, const char *limit) {
  if (!validator->is_stopped)
    validator->limit_met = limit;
  validator->is_stopped = true;
  validator->steps_left = -1;
  return false;
}

bool validator_run_out_of_steps(Validator *validator) {
  return validator_meet_limit(
      validator,
      "validation is over its limit of 1,000,000 steps and 256 for each byte of the value");
}

bool validator_meet_exponent_limit(Validator *validator) {
  return validator_meet_limit(validator, "an exponent is over the limit of 15 digits");
}

bool validator_guess(Validator *validator) {
  validator->has_guessed = true;
  return !validator->needs_certainty || validator_meet_limit(validator, NULL);
}

bool validate_for_certain(Validator *validator, const Subschema *subschema, const JsonNode *value,
                          bool collects) {
  validator->needs_certainty++;
  bool is_valid = validate(validator, subschema, value, collects);
  validator->needs_certainty--;
  return is_valid;
}

typedef struct {
  bool is_valid;
  Violation violation;
} Outcome;

static OUT_OF_LINE bool validate_remembering(Validator *validator, const Subschema *subschema,
                                             const JsonNode *value) {
  /* A value is known by its text, since a member's name has no node that lasts. */
  const uintptr_t parts[] = {(uintptr_t)subschema, (uintptr_t)value->text,
                             validator->needs_certainty > 0};
  Str key = {(const char *)parts, sizeof parts};
  const Outcome *known = map_get(&validator->outcomes, key);
  if (known) {
    validator->violation = known->violation;
    return known->is_valid;
  }
  int64_t steps_before = validator->steps_left;
  bool is_valid = validate(validator, subschema, value, false);
  if (steps_before - validator->steps_left >= STEPS_WORTH_REMEMBERING &&
      validator->outcomes.count < LIMIT_SCHEMA_OUTCOMES)
    *MAP_PUT(&validator->outcomes, key, Outcome) = (Outcome){is_valid, validator->violation};
  return is_valid;
}

/* Only references let a subschema be reached in several ways. A recursive union, such as a syntax
 * tree's, would take time exponential in the value's depth if their outcomes were not kept. */
static bool check_reference(Validator *validator, const Subschema *target, const JsonNode *value,
                            bool collects) {
  if (validator->steps_left < validator->remember_below && !collects)
    return validate_remembering(validator, target, value);
  return validate(validator, target, value, collects);
}

/* The outermost resource in scope that has the anchor decides. */
static const Subschema *dynamic_target(Validator *validator, const Check *check) {
  const Subschema *target = check->reference.target;
  Str anchor = check->reference.anchor;
  for (const DynamicScope *scope = validator->scope;
       scope && validator_spend(validator, 1 + anchor.size / BYTES_PER_STEP);
       scope = scope->outer) {
    const Map *anchors = scope->resource->dynamic_anchors;
    Subschema **anchored = anchors ? map_get(anchors, anchor) : NULL;
    if (anchored && *anchored)
      target = *anchored;
  }
  return target;
}

static bool check_all_of(Validator *validator, const Check *check, const JsonNode *value,
                         bool collects) {
  for (size_t i = 0; i < check->branches.count; i++)
    if (!validator_spend(validator, 1) ||
        !validate(validator, check->branches.items[i], value, collects))
      return false;
  return true;
}

static Str read_tag(Validator *validator, const Check *check, const JsonNode *value) {
  bool may_have_tag = check->tags && value->type == NODE_OBJECT;
  return may_have_tag && validator_spend(validator, value->count) ? tags_read(check->tags, value)
                                                                  : (Str){0};
}

static bool check_any_of(Validator *validator, const Check *check, const JsonNode *value,
                         bool collects) {
  Str tag = read_tag(validator, check, value);
  bool has_match = false;
  for (size_t i = 0; i < check->branches.count && validator_spend(validator, 1); i++) {
    has_match |= !tags_rule_out(check->tags, i, tag) &&
                 validate(validator, check->branches.items[i], value, collects);
    if (has_match && !collects)
      break;
  }
  return has_match || validator_fail(validator, check, value, 0);
}

static bool check_one_of(Validator *validator, const Check *check, const JsonNode *value,
                         bool collects) {
  Str tag = read_tag(validator, check, value);
  size_t match = SIZE_MAX;
  for (size_t i = 0; i < check->branches.count && validator_spend(validator, 1); i++) {
    if (tags_rule_out(check->tags, i, tag) ||
        !validate_for_certain(validator, check->branches.items[i], value, collects))
      continue;
    if (match != SIZE_MAX) {
      validator_fail(validator, check, value, match);
      validator->violation.detail = check->branches.items[i]->node;
      return false;
    }
    match = i;
  }
  return match != SIZE_MAX || validator_fail(validator, check, value, 0);
}

static bool check_condition(Validator *validator, const Check *check, const JsonNode *value,
                            bool collects) {
  const Subschema *branch = validate_for_certain(validator, check->condition.test, value, collects)
                                ? check->condition.then
                                : check->condition.otherwise;
  return !branch || validate(validator, branch, value, collects);
}

static ALWAYS_INLINE bool run_check(Validator *validator, const Check *check, const JsonNode *value,
                                    bool collects, size_t mark) {
  switch (check->keyword) {
  case KEYWORD_CONST:
  case KEYWORD_ENUM:
    return scalar_check_values(validator, check, value);
  case KEYWORD_MINIMUM:
  case KEYWORD_MAXIMUM:
  case KEYWORD_EXCLUSIVE_MINIMUM:
  case KEYWORD_EXCLUSIVE_MAXIMUM:
  case KEYWORD_MULTIPLE_OF:
    return scalar_check_number(validator, check, value);
  case KEYWORD_MIN_LENGTH:
  case KEYWORD_MAX_LENGTH:
    return scalar_check_length(validator, check, value);
  case KEYWORD_MIN_ITEMS:
  case KEYWORD_MAX_ITEMS:
  case KEYWORD_MIN_PROPERTIES:
  case KEYWORD_MAX_PROPERTIES:
    return container_check_size(validator, check, value);
  case KEYWORD_PATTERN:
    return scalar_check_pattern(validator, check, value);
  case KEYWORD_PROPERTIES:
    return container_check_members(validator, check, value, collects);
  case KEYWORD_PROPERTY_NAMES:
    return container_check_names(validator, check, value);
  case KEYWORD_DEPENDENCIES:
    return container_check_dependency(validator, check, value, collects);
  case KEYWORD_ITEMS:
    return container_check_items(validator, check, value, collects);
  case KEYWORD_UNIQUE_ITEMS:
    return container_check_unique(validator, check, value);
  case KEYWORD_CONTAINS:
    return container_check_contains(validator, check, value, collects);
  case KEYWORD_REF:
    return check_reference(validator, check->reference.target, value, collects);
  case KEYWORD_DYNAMIC_REF:
    return validate(validator, dynamic_target(validator, check), value, collects);
  case KEYWORD_ALL_OF:
    return check_all_of(validator, check, value, collects);
  case KEYWORD_ANY_OF:
    return check_any_of(validator, check, value, collects);
  case KEYWORD_ONE_OF:
    return check_one_of(validator, check, value, collects);
  case KEYWORD_NOT:
    return !validate_for_certain(validator, check->subschema, value, false) ||
           validator_fail(validator, check, value, 0);
  case KEYWORD_IF:
    return check_condition(validator, check, value, collects);
  default:
    return container_check_unevaluated(validator, check, value, mark);
  }
}

static ALWAYS_INLINE bool run_checks(Validator *validator, const Subschema *subschema,
                                     const JsonNode *value, unsigned type, bool collects) {
  if (validator->depth == LIMIT_SCHEMA_DEPTH)
    return validator_meet_limit(validator,
                                "validation is over the limit of 5,000 nested subschemas");
  const DynamicScope *outer = validator->scope;
  DynamicScope scope = {subschema->resource, outer};
  if (!outer || outer->resource != scope.resource)
    validator->scope = &scope;
  validator->depth++;

  size_t mark = validator->evaluated.count;
  bool collects_here = collects || (subschema->unevaluated & type);
  bool is_valid = true;
  for (const Check *check = subschema->checks; check && is_valid; check = check->next)
    is_valid =
        validator_spend(validator, 1) &&
        (!(check->applies_to & type) || run_check(validator, check, value, collects_here, mark));
  if (!is_valid || !collects)
    validator->evaluated.count = mark;

  validator->depth--;
  validator->scope = outer;
  return is_valid;
}

bool validate_in_full(Validator *validator, const Subschema *subschema, const JsonNode *value,
                      bool collects) {
  unsigned type = type_as_written(value);
  bool is_valid = false;
  if ((subschema->types & type) || scalar_has_type(validator, subschema->types, value))
    is_valid = run_checks(validator, subschema, value, type, collects);
  else
    validator->violation = (Violation){.subschema = subschema, .value = value};
  /* `nullable` is no keyword of JSON Schema, but Rust servers write it and ajv honours it. */
  return is_valid || (subschema->is_nullable && type == TYPES_NULL && validator_guess(validator));
}

SchemaVerdict schema_validate(Validator *validator, const Schema *schema, const JsonNode *value) {
  validator->steps_given = LIMIT_SCHEMA_STEPS + (int64_t)value->size * LIMIT_SCHEMA_STEPS_PER_BYTE;
  validator->steps_left = validator->steps_given;
  if (schema->status == SCHEMA_TOO_COMPLEX) {
    validator->limit_met = schema->problem;
    return SCHEMA_OVER_LIMIT;
  }
  if (schema->status != SCHEMA_USABLE)
    return SCHEMA_UNDECIDED;
  if (validator->outcomes.count)
    map_free(&validator->outcomes);
  validator->schema = schema;
  validator->has_guessed = validator->is_stopped = validator->canonicalizer.is_inexact = false;
  /* With `$dynamicRef`, an outcome also depends on the way to the subschema. */
  validator->remember_below =
      schema->has_dynamic_references
          ? INT64_MIN
          : validator->steps_left - ORDINARY_STEPS - (int64_t)value->span * ORDINARY_STEPS_PER_NODE;

  bool is_valid = validate(validator, schema->entry, value, false);
  if (validator->is_stopped)
    return validator->limit_met ? SCHEMA_OVER_LIMIT : SCHEMA_UNDECIDED;
  if (!is_valid)
    return SCHEMA_INVALID;
  return validator->has_guessed ? SCHEMA_UNDECIDED : SCHEMA_VALID;
}

size_t validator_steps_taken(const Validator *validator) {
  return (size_t)(validator->steps_given - MAX_OF(validator->steps_left, 0));
}

const char *validator_limit_met(const Validator *validator) {
  return validator->limit_met;
}

Validator *validator_new(void) {
  return MEM_NEW(Validator);
}

void validator_free(Validator *validator) {
  if (!validator)
    return;
  VEC_FREE(&validator->evaluated);
  map_free(&validator->outcomes);
  canonicalizer_free(&validator->canonicalizer);
  buf_free(&validator->decoded);
  regex_matcher_free(validator->matcher);
  free(validator);
}
