/* Follows a failed match down to the first value at fault. Where a union leaves a choice, it takes
 * the alternative that the value is most like. A tolerated one is never what was wanted. */
#include "engine/shape_mismatch.h"

#include "engine/indexes.h"
#include "engine/schemas.h"

/* The test that failed. */
typedef struct {
  Machine *machine;
  Fit least;
} FailedTest;

static bool passes(FailedTest test, const Type *type, Value value) {
  return shape_fit(test.machine, type, value) >= test.least;
}

static Value member_value(FailedTest test, Value object, const TypeMember *member) {
  return machine_value_of(test.machine, indexes_member(test.machine, object.node, &member->key));
}

static bool is_enumeration(const Type *type) {
  if (type->kind == TYPE_LITERAL)
    return true;
  if (type->kind != TYPE_UNION && type->kind != TYPE_NAMED)
    return false;
  for (const Type *inner = type->inner; inner; inner = inner->next)
    if (inner->is_tolerated || !is_enumeration(inner))
      return false;
  return true;
}

/* A literal member that matches, such as a `kind`, outweighs any number of other members. What
 * those hold, to a depth of a few levels, and whether any is missing only break a tie. */
enum { TAG_WEIGHT = 1 << 24, MEMBER_WEIGHT = 1 << 8, TIE_WEIGHT_MAX = 15, LIKENESS_LEVELS = 3 };

static size_t likeness(FailedTest test, const Type *type, Value value, int levels);

static size_t object_likeness(FailedTest test, const Type *type, Value object, int levels) {
  size_t score = 1;
  bool is_complete = true;
  for (const TypeMember *member = type->members; member; member = member->next) {
    Value value = member_value(test, object, member);
    if (value_is_absent(value)) {
      is_complete &= member->is_optional;
    } else if (is_enumeration(member->type)) {
      score += passes(test, member->type, value) ? TAG_WEIGHT : 0;
    } else {
      size_t tie = value.kind == VALUE_JSON
                       ? likeness(test, member->type, value, levels - 1) / MEMBER_WEIGHT
                       : passes(test, member->type, value);
      score += MEMBER_WEIGHT + MIN_OF(tie, (size_t)TIE_WEIGHT_MAX);
    }
  }
  return score + is_complete;
}

/* How likely it is that a container was meant to be of this type; 0 when it cannot have been. An
 * array goes by its first element. */
static size_t likeness(FailedTest test, const Type *type, Value value, int levels) {
  if (levels == 0 || type->is_tolerated || !machine_spend(test.machine, 1))
    return 0;
  if (type->kind == TYPE_SCHEMA)
    return !value_is_absent(value);
  if (type->kind == TYPE_OBJECT)
    return value_is_json_object(value) ? object_likeness(test, type, value, levels) : 0;
  if (type->kind == TYPE_ARRAY) {
    if (!value_is_sequence(value))
      return 0;
    Iterator items = iterate(value);
    Value first;
    bool has_first = iterator_next(test.machine, &items, NULL, &first);
    return 1 + (has_first ? likeness(test, type->inner, first, levels - 1) : 0);
  }
  size_t score = 0;
  for (const Type *inner = type->inner; inner; inner = inner->next) {
    size_t inner_score = likeness(test, inner, value, levels);
    score = MAX_OF(score, inner_score);
  }
  return score;
}

/* NULL when the value is like none of them. */
static const Type *likeliest(FailedTest test, const Type *alternatives, Value value) {
  const Type *best = NULL;
  size_t best_score = 0;
  for (const Type *type = alternatives; type; type = type->next) {
    size_t score = likeness(test, type, value, LIKENESS_LEVELS);
    if (score > best_score) {
      best = type;
      best_score = score;
    }
  }
  return best;
}

/* Whether any object among the alternatives would take `value` as that member. */
static bool some_alternative_takes(FailedTest test, const Type *type, Str name, Value value) {
  type = type_without_conditions(type);
  const TypeMember *member = type_member(type, name);
  if (member)
    return passes(test, member->type, value);
  for (const Type *inner = type->inner; inner && type->kind == TYPE_UNION; inner = inner->next)
    if (!inner->is_tolerated && machine_spend(test.machine, 1) &&
        some_alternative_takes(test, inner, name, value))
      return true;
  return false;
}

/* A member such as `type` tells a union's objects apart. If its value fits none of them, that is
 * the fault, and the other members show nothing. NULL when there is no such member. */
static const TypeMember *unknown_tag(FailedTest test, const Type *alternatives, Value object) {
  const Type *likely = alternatives;
  while (likely && likely->kind == TYPE_UNION && (likely = likeliest(test, likely->inner, object)))
    likely = type_without_conditions(likely);
  const TypeMember *member = likely ? type_members(likely) : NULL;
  for (; member; member = member->next) {
    Value value = member_value(test, object, member);
    bool is_tag = is_enumeration(member->type) ||
                  (alternatives->tag && str_equal(alternatives->tag->name, member->key.name));
    if (is_tag && !value_is_absent(value) && !member->is_optional)
      return some_alternative_takes(test, alternatives, member->key.name, value) ? NULL : member;
  }
  return NULL;
}

static ShapeMismatch explain(FailedTest test, const Type *type, Value value);

static ShapeMismatch explain_object(FailedTest test, const Type *type, Value object) {
  for (const TypeMember *member = type->members; member; member = member->next) {
    Value value = member_value(test, object, member);
    if (value_is_absent(value) && !member->is_optional)
      return (ShapeMismatch){MISMATCH_MISSING, object, type, member->key.name};
    if (!value_is_absent(value) && !passes(test, member->type, value))
      return explain(test, member->type, value);
  }
  JSON_EACH (node, object.node) {
    Str key = json_decoded_key(node, &test.machine->scratch);
    Value value = machine_value_of(test.machine, node);
    if (type_member(type, key))
      continue;
    if (type->inner && !passes(test, type->inner, value))
      return explain(test, type->inner, value);
    if (!type->inner && type->is_closed)
      return (ShapeMismatch){MISMATCH_EXTRA, value, type, key};
  }
  return (ShapeMismatch){MISMATCH_TYPE, object, type};
}

static ShapeMismatch explain_array(FailedTest test, const Type *type, Value array) {
  Iterator items = iterate(array);
  for (Value item; iterator_next(test.machine, &items, NULL, &item);)
    if (!passes(test, type->inner, item))
      return explain(test, type->inner, item);
  return (ShapeMismatch){MISMATCH_TYPE, array, type};
}

/* The member that the object lacks for another alternative, which it is as much like. */
static Str other_missing(FailedTest test, const Type *likely, const ShapeMismatch *mismatch) {
  Value object = mismatch->value;
  size_t score = likeness(test, likely, object, LIKENESS_LEVELS);
  for (const Type *other = likely->next; other; other = other->next) {
    const Type *plain = type_without_conditions(other);
    if (plain->kind != TYPE_OBJECT || type_member(plain, mismatch->member) ||
        likeness(test, other, object, LIKENESS_LEVELS) < score)
      continue;
    for (const TypeMember *member = plain->members; member; member = member->next)
      if (!member->is_optional && !type_member(mismatch->type, member->key.name) &&
          value_is_absent(member_value(test, object, member)))
        return member->key.name;
  }
  return mismatch->other_member;
}

static ShapeMismatch explain(FailedTest test, const Type *type, Value value) {
  ShapeMismatch here = {MISMATCH_TYPE, value, type};
  if (test.machine->limit)
    return here;
  if (type->kind == TYPE_SCHEMA)
    return schemas_shape_mismatch(test.machine, type, value);
  if (type->kind == TYPE_OBJECT)
    return value_is_json_object(value) ? explain_object(test, type, value) : here;
  if (type->kind == TYPE_ARRAY)
    return value_is_sequence(value) ? explain_array(test, type, value) : here;
  bool is_union = type->kind == TYPE_UNION;
  const TypeMember *tag =
      is_union && value_is_json_object(value) ? unknown_tag(test, type, value) : NULL;
  if (tag)
    return (ShapeMismatch){MISMATCH_TAG, member_value(test, value, tag), type, tag->key.name};
  const Type *inner = is_union ? likeliest(test, type->inner, value) : type->inner;
  if (!inner || passes(test, inner, value))
    return here;
  ShapeMismatch mismatch = explain(test, inner, value);
  if (is_union && mismatch.kind == MISMATCH_MISSING && mismatch.value.node == value.node)
    mismatch.other_member = other_missing(test, inner, &mismatch);
  return mismatch;
}

ShapeMismatch shape_mismatch(Machine *machine, const Type *type, Value value, Fit least) {
  return explain((FailedTest){machine, least}, type, value);
}
