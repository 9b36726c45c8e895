/* Works out why a value matches no branch of an `anyOf` or a `oneOf`.
 *
 * A branch is ruled out when the value is not of its type or among its values, or when a tag
 * (see tags.h) differs. Of the others, the one that
 * knows the value's members best is taken as the one that was meant, and its violation is reported.
 * When all are ruled out, the message lists what they would have allowed. */
#include "schema/members.h"
#include "schema/message.h"
#include "schema/tags.h"

/* A tag that matches outweighs any number of other members. */
enum { TAG_SCORE = 1 << 24 };

typedef struct {
  bool is_ruled_out;
  int64_t score;
  const JsonNode *refused; /* if ruled out: the value itself, or the tag that differs */
} Likeness;

/* A survey of the branches. Where `choices` is given, it gathers what they allow for `refused`. */
typedef struct {
  Validator *validator;
  const JsonNode *refused;
  Choices *choices;
} BranchSurvey;

static Likeness rule_out(const BranchSurvey *survey, const JsonNode *refused, unsigned types,
                         const Check *values) {
  if (survey->choices && refused == survey->refused) {
    survey->choices->types |= types;
    if (values && validator_spend(survey->validator, values->node->span))
      choices_add_values(survey->choices, values);
  }
  return (Likeness){.is_ruled_out = true, .refused = refused};
}

static Likeness weigh_members(const BranchSurvey *survey, const MemberChecks *members,
                              const JsonNode *object) {
  /* Each member that the branch knows counts for it, and each required one that is missing
   * against it. */
  Likeness likeness = {.score = -(int64_t)members->required_count};
  MemberWalk walk = members_start(object);
  for (JsonMember member; !likeness.is_ruled_out && members_next(&walk, &member) &&
                          validator_spend(survey->validator, 1 + member.key.size);) {
    const Property *property = map_get(members->properties, member.key);
    if (!property)
      continue;
    likeness.score += 2 + property->is_required;
    const Check *values = property->subschema ? tags_values_of(property->subschema) : NULL;
    bool is_tag = values && values->values.spellings->count == 1;
    if (values && scalar_check_values(survey->validator, values, member.value))
      likeness.score += is_tag ? TAG_SCORE : 2;
    else if (is_tag)
      likeness = rule_out(survey, member.value, 0, values);
  }
  members_finish(&walk);
  return likeness;
}

static Likeness weigh(const BranchSurvey *survey, const Subschema *subschema, const JsonNode *value,
                      int level);

/* Of two that are ruled out, one that got as far as a tag is the closer. */
static bool is_closer(Likeness a, Likeness b) {
  if (a.is_ruled_out != b.is_ruled_out)
    return b.is_ruled_out;
  return a.is_ruled_out ? a.refused > b.refused : a.score > b.score;
}

/* The likeness of the closest branch. */
static Likeness weigh_union(const BranchSurvey *survey, const Check *check, const JsonNode *value,
                            int level) {
  Likeness best = {.is_ruled_out = true, .refused = value};
  for (size_t i = 0; i < check->branches.count; i++) {
    Likeness likeness = weigh(survey, check->branches.items[i], value, level);
    if (is_closer(likeness, best))
      best = likeness;
  }
  return best;
}

/* For two things that must both hold. */
static Likeness join(Likeness a, Likeness b) {
  b.score += a.score;
  return b;
}

static Likeness weigh(const BranchSurvey *survey, const Subschema *subschema, const JsonNode *value,
                      int level) {
  Likeness likeness = {0};
  if (level++ == TAGS_MOST_LEVELS || !validator_spend(survey->validator, 1))
    return likeness;
  const Check *values = tags_values_of(subschema);
  if (values && !scalar_check_values(survey->validator, values, value))
    return rule_out(survey, value, 0, values);
  if (!scalar_has_type(survey->validator, subschema->types, value))
    return rule_out(survey, value, subschema->types, NULL);

  for (const Check *check = subschema->checks;
       check && !likeness.is_ruled_out && validator_spend(survey->validator, 1);
       check = check->next) {
    if (check->keyword == KEYWORD_PROPERTIES && value->type == NODE_OBJECT)
      likeness = join(likeness, weigh_members(survey, check->members, value));
    else if (check->keyword == KEYWORD_REF)
      likeness = join(likeness, weigh(survey, check->reference.target, value, level));
    else if (check_is_union(check))
      likeness = join(likeness, weigh_union(survey, check, value, level));
    else if (check->keyword == KEYWORD_ALL_OF)
      for (size_t i = 0; i < check->branches.count && !likeness.is_ruled_out; i++)
        likeness = join(likeness, weigh(survey, check->branches.items[i], value, level));
  }
  return likeness;
}

/* Among the branches that score `best`, takes the violation that lies furthest into the value. */
static bool find_likeliest_violation(Validator *validator, const Violation *of_union, int64_t best,
                                     Violation *found) {
  const SubschemaList *branches = &of_union->check->branches;
  BranchSurvey survey = {validator};
  bool has_found = false;
  for (size_t i = 0; i < branches->count; i++) {
    Likeness likeness = weigh(&survey, branches->items[i], of_union->value, 0);
    if (likeness.is_ruled_out || likeness.score < best ||
        validate(validator, branches->items[i], of_union->value, false))
      continue;
    if (validator->is_stopped)
      return false;
    if (!has_found || validator->violation.value->text > found->value->text)
      *found = validator->violation;
    has_found = true;
  }
  return has_found;
}

/* Lists what the branches allow in the place of `refused`. False when that cannot be told. */
static bool add_choices(Validator *validator, const Violation *of_union, const JsonNode *refused,
                        const SchemaQuoter *quoter, Buf *out) {
  Choices choices = {0};
  weigh_union(&(BranchSurvey){validator, refused, &choices}, of_union->check, of_union->value, 0);
  if (!validator->is_stopped)
    message_add_choices(out, quoter, &choices, refused);
  return !validator->is_stopped;
}

SchemaMismatch schema_explain(Validator *validator, const SchemaQuoter *quoter, Buf *out) {
  Violation violation = validator->violation;
  /* A branch is tried apart from the way to it, which only `$dynamicRef` can tell. The steps come
   * out of what the validation left over; without them the union itself is reported. */
  while (check_is_union(violation.check) && !violation.detail && !violation.is_about_name &&
         !validator->schema->has_dynamic_references) {
    Likeness best = weigh_union(&(BranchSurvey){validator}, violation.check, violation.value, 0);
    if (best.is_ruled_out && add_choices(validator, &violation, best.refused, quoter, out))
      return (SchemaMismatch){best.refused, violation.check->node};
    Violation inner;
    if (best.is_ruled_out || !find_likeliest_violation(validator, &violation, best.score, &inner))
      break;
    violation = inner;
  }

  const JsonNode *value = violation.value;
  JsonNode name;
  if (violation.is_about_name) {
    name = member_name(value);
    violation.value = &name;
    buf_add(out, STR("has a name that "));
  }
  return (SchemaMismatch){value, message_add_violation(out, quoter, &violation)};
}
