/* The keywords for objects and arrays. */
#include "schema/members.h"
#include "schema/validator.h"

/* Noting a child as evaluated takes memory, which this price keeps in proportion to the value. */
enum { EVALUATED_STEPS = 16 };

static void note_evaluated(Validator *validator, const JsonNode *child) {
  if (validator_spend(validator, EVALUATED_STEPS))
    VEC_PUSH(&validator->evaluated, child);
}

/* Pays for one pass over the children. Odd keys have to be decoded and sorted first. */
static ALWAYS_INLINE bool spend_on_children(Validator *validator, const JsonNode *container) {
  size_t steps = container->count;
  if (container->flags & NODE_ODD_KEYS)
    JSON_EACH (member, container)
      steps += 4 + member->key_size / BYTES_PER_STEP;
  return validator_spend(validator, steps);
}

bool container_check_size(Validator *validator, const Check *check, const JsonNode *container) {
  size_t count = container->count;
  if (container->flags & NODE_ODD_KEYS && spend_on_children(validator, container)) {
    MemberWalk walk = members_start(container);
    count = 0;
    for (JsonMember member; members_next(&walk, &member);)
      count++;
    members_finish(&walk);
  }
  bool is_least = check->keyword == KEYWORD_MIN_ITEMS || check->keyword == KEYWORD_MIN_PROPERTIES;
  return (is_least ? count >= check->count : count <= check->count) ||
         validator_fail(validator, check, container, count);
}

/* Sets `*is_matched` if any pattern matches the member's name. */
static OUT_OF_LINE bool check_patterns(Validator *validator, const MemberChecks *members,
                                       JsonMember member, bool *is_matched) {
  for (size_t i = 0; i < members->pattern_count; i++) {
    RegexOutcome outcome = scalar_search(validator, members->patterns[i].regex, member.key);
    if (outcome == REGEX_NO_MATCH)
      continue;
    *is_matched = true;
    if (outcome == REGEX_MATCH
            ? !validate(validator, members->patterns[i].subschema, member.value, false)
            : !validator_guess(validator) || validator->is_stopped)
      return false;
  }
  return true;
}

/* `property` is what `properties` or `required` says of the member, or NULL. */
static ALWAYS_INLINE bool check_member(Validator *validator, const Check *check, JsonMember member,
                                       const Property *property, bool collects) {
  const MemberChecks *members = check->members;
  const Subschema *subschema = property ? property->subschema : NULL;
  bool is_matched = false;
  if (members->pattern_count && !check_patterns(validator, members, member, &is_matched))
    return false;
  if (!subschema && !is_matched) {
    subschema = members->additional;
    if (subschema && !subschema->types) /* so that the message can suggest a name */
      return validator_fail(validator, check, member.value, VIOLATION_EXTRA_MEMBER);
  }
  if (collects && (subschema || is_matched))
    note_evaluated(validator, member.value);
  return !subschema || validate(validator, subschema, member.value, false);
}

bool container_check_members(Validator *validator, const Check *check, const JsonNode *object,
                             bool collects) {
  if (!spend_on_children(validator, object))
    return false;
  const Map *properties = check->members->properties;
  /* Members mostly come in the schema's order, so the next one is tried before hashing. */
  MapEntry *expected = properties->oldest;
  size_t required_count = 0;
  bool is_valid = true;
  MemberWalk walk = members_start(object);
  for (JsonMember member; is_valid && members_next(&walk, &member);) {
    validator->steps_left -= (int64_t)(member.key.size / BYTES_PER_STEP);
    MapEntry *entry = expected && str_equal(map_key(expected), member.key)
                          ? expected
                          : map_find(properties, member.key);
    const Property *property = entry ? map_block(entry) : NULL;
    if (entry) {
      expected = entry->newer;
      required_count += property->is_required;
    }
    is_valid = check_member(validator, check, member, property, collects);
  }
  members_finish(&walk);
  return is_valid && (required_count == check->members->required_count ||
                      validator_fail(validator, check, object, VIOLATION_MISSING_MEMBER));
}

bool container_check_names(Validator *validator, const Check *check, const JsonNode *object) {
  if (!spend_on_children(validator, object))
    return false;
  JSON_EACH (member, object) {
    JsonNode name = member_name(member);
    if (!validate(validator, check->subschema, &name, false)) {
      validator->violation.value = member;
      validator->violation.is_about_name = true;
      return false;
    }
  }
  return true;
}

static bool has_member(Validator *validator, const JsonNode *object, Str name) {
  size_t steps = (object->count + 1U) * (1 + name.size / BYTES_PER_STEP);
  return validator_spend(validator, steps) && json_named(object, name);
}

bool container_check_dependency(Validator *validator, const Check *check, const JsonNode *object,
                                bool collects) {
  if (!has_member(validator, object, check->dependency.trigger))
    return true;
  if (check->dependency.subschema)
    return validate(validator, check->dependency.subschema, object, collects);

  Arena arena = {0};
  const JsonNode *missing = NULL;
  JSON_EACH (name, check->node)
    if (!has_member(validator, object, json_decoded(name, &arena))) {
      missing = name;
      break;
    }
  arena_free(&arena);
  if (missing)
    validator->violation = (Violation){.check = check, .value = object, .detail = missing};
  return !missing;
}

bool container_check_items(Validator *validator, const Check *check, const JsonNode *array,
                           bool collects) {
  if (!spend_on_children(validator, array))
    return false;
  size_t index = 0;
  JSON_EACH (element, array) {
    const Subschema *subschema =
        index < check->items.prefix.count ? check->items.prefix.items[index++] : check->items.rest;
    if (!subschema)
      break;
    if (!validate(validator, subschema, element, false))
      return false;
    if (collects)
      note_evaluated(validator, element);
  }
  return true;
}

bool container_check_unique(Validator *validator, const Check *check, const JsonNode *array) {
  if (array->count < 2)
    return true;
  if (!validator_spend(validator, array->span + array->size / BYTES_PER_STEP))
    return false;
  size_t earlier;
  const JsonNode *repeat = canonical_find_repeat(&validator->canonicalizer, array, &earlier);
  if (validator->canonicalizer.is_inexact)
    return validator_meet_exponent_limit(validator);
  return !repeat || validator_fail(validator, check, repeat, earlier);
}

bool container_check_contains(Validator *validator, const Check *check, const JsonNode *array,
                              bool collects) {
  if (!spend_on_children(validator, array))
    return false;
  bool has_most = check->contains.most_node;
  size_t count = 0;
  JSON_EACH (element, array) {
    if (count >= check->contains.least && !has_most && !collects)
      break;
    if (has_most ? !validate_for_certain(validator, check->contains.subschema, element, false)
                 : !validate(validator, check->contains.subschema, element, false))
      continue;
    count++;
    if (collects)
      note_evaluated(validator, element);
  }
  return (count >= check->contains.least && count <= check->contains.most) ||
         validator_fail(validator, check, array, count);
}

static int compare_addresses(const void *left, const void *right) {
  const JsonNode *a = *(const JsonNode *const *)left;
  const JsonNode *b = *(const JsonNode *const *)right;
  return (a > b) - (a < b);
}

bool container_check_unevaluated(Validator *validator, const Check *check,
                                 const JsonNode *container, size_t mark) {
  size_t count = validator->evaluated.count - mark;
  if (!spend_on_children(validator, container) || !validator_spend(validator, count))
    return false;
  if (count)
    qsort(validator->evaluated.items + mark, count, sizeof(const JsonNode *), compare_addresses);

  bool is_valid = true;
  MemberWalk walk = members_start(container); /* an array's elements have empty keys */
  for (JsonMember child; is_valid && members_next(&walk, &child);) {
    if (count && bsearch(&child.value, validator->evaluated.items + mark, count,
                         sizeof(const JsonNode *), compare_addresses))
      continue;
    is_valid = validate(validator, check->subschema, child.value, false);
    note_evaluated(validator, child.value);
  }
  members_finish(&walk);
  return is_valid;
}
