#include "engine/shape.h"

#include "base/limits.h"
#include "engine/compare.h"
#include "engine/indexes.h"
#include "engine/schemas.h"

static unsigned bits_of(Value value) {
  static const unsigned by_kind[] = {
      [VALUE_NULL] = 1 << NODE_NULL,      [VALUE_BOOLEAN] = 1 << NODE_TRUE,
      [VALUE_INTEGER] = TYPE_BIT_INTEGER, [VALUE_HUGE] = TYPE_BIT_INTEGER,
      [VALUE_REAL] = 1 << NODE_NUMBER,    [VALUE_STRING] = 1 << NODE_STRING,
      [VALUE_LIST] = 1 << NODE_ARRAY,     [VALUE_ROW] = 1 << NODE_OBJECT,
      [VALUE_SCHEMA] = 1 << NODE_OBJECT,
  };
  return value.kind == VALUE_JSON ? shape_bits_of_node(value.node) : by_kind[value.kind];
}

static bool is_object(Value value) {
  return value.kind == VALUE_JSON && value.node->type == NODE_OBJECT;
}

/* The first member of the type that `object` lacks or gets wrong, or NULL. */
static const TypeMember *unmet_member(Machine *machine, const Type *type, const JsonNode *object) {
  for (const TypeMember *member = type->members; member; member = member->next) {
    const JsonNode *node = indexes_member(machine, object, &member->key);
    if (node ? !shape_node_matches(machine, member->type, node) : !member->is_optional)
      return member;
  }
  return NULL;
}

/* The first member of `object` that the type does not list and does not allow, or NULL. */
static const JsonNode *unwelcome_member(Machine *machine, const Type *type,
                                        const JsonNode *object) {
  JSON_EACH (node, object) {
    Str key = json_decoded_key(node, &machine->scratch);
    if (!type_member(type, key) && !(type->inner && shape_node_matches(machine, type->inner, node)))
      return node;
  }
  return NULL;
}

static bool allows_anything_else(const Type *type) {
  return !type->is_closed && !type->inner;
}

/* Goes by the object's members, since a type may list many more than a message has. */
static bool object_matches(Machine *machine, const Type *type, const JsonNode *object) {
  if (object->flags & NODE_ODD_KEYS || object->count > UNINDEXED_MAX)
    return !unmet_member(machine, type, object) &&
           (allows_anything_else(type) || !unwelcome_member(machine, type, object));
  uint32_t required = 0;
  JSON_EACH (node, object) {
    bool is_listed = false;
    const TypeMember *member = type->buckets[node->key_hash % TYPE_BUCKETS];
    for (; member; member = member->next_in_bucket) {
      if (!json_has_key(node, &member->key))
        continue;
      if (!shape_node_matches(machine, member->type, node))
        return false;
      is_listed = true;
      required += !member->is_optional;
    }
    if (!is_listed &&
        (type->inner ? !shape_node_matches(machine, type->inner, node) : type->is_closed))
      return false;
  }
  return required == type->required_count;
}

/* Whether the object has a member that tells it from this type at a glance. */
static bool has_other_tag(const Type *type, const JsonNode *object) {
  const JsonNode *node = type->tag ? json_find(object, &type->tag->key) : NULL;
  return node && json_is_plain_string(node) &&
         !str_equal(json_raw_string(node), value_text(type->tag->type->expr->constant));
}

bool shape_node_matches_closely(Machine *machine, const Type *type, const JsonNode *node) {
  if (!machine_spend(machine, 1))
    return false;
  while (type->kind == TYPE_NAMED && !type->recurs_to)
    type = type->inner;
  switch (type->kind) {
  case TYPE_BASIC:
    return node->flags & NODE_FRACTION &&
           shape_matches(machine, type, machine_value_of(machine, node));
  case TYPE_OBJECT:
    return node->type == NODE_OBJECT && !has_other_tag(type, node) &&
           object_matches(machine, type, node);
  case TYPE_ARRAY:
    if (node->type != NODE_ARRAY)
      return false;
    JSON_EACH (item, node)
      if (!shape_node_matches(machine, type->inner, item))
        return false;
    return true;
  case TYPE_UNION:
    for (const Type *alternative = type->inner; alternative; alternative = alternative->next)
      if (shape_node_matches(machine, alternative, node))
        return true;
    return false;
  case TYPE_WHERE:
    if (type->is_range && json_is_count(node) && type->inner->sure_bits & TYPE_BIT_INTEGER) {
      int64_t count = (int64_t)json_digits(json_text(node));
      return count >= type->least && count <= type->most;
    }
    break;
  default:
    break;
  }
  return shape_matches(machine, type, machine_value_of(machine, node));
}

static bool find_unfit_item(Machine *machine, const Type *type, Value sequence, Value *item) {
  Iterator items = iterate(sequence);
  while (iterator_next(machine, &items, NULL, item))
    if (!shape_matches(machine, type, *item))
      return true;
  return false;
}

static bool holds_for(Machine *machine, const Expr *condition, Value value) {
  Subject outer = machine->subject;
  machine->subject.value = value;
  bool holds = eval_test(machine, condition);
  machine->subject = outer;
  return holds;
}

/* Each turn of a cycle goes deeper into the value, and may take as much of the C stack as the whole
 * shape is deep. */
OUT_OF_LINE static bool matches_again(Machine *machine, const Type *name, Value value) {
  int depth = name->recurs_to->effects.depth;
  machine->shape_depth += depth;
  if (machine->shape_depth > LIMIT_SHAPE_NESTING && !machine->limit)
    machine->limit = "a recursive shape is over the nesting limit of 10,000 types";
  bool matches = !machine->limit && shape_matches(machine, name->inner, value);
  machine->shape_depth -= depth;
  return matches;
}

bool shape_matches(Machine *machine, const Type *type, Value value) {
  if (type->sure_bits & bits_of(value))
    return true;
  Value unfit;
  switch (type->kind) {
  case TYPE_LITERAL:
    return values_equal(machine, value, type->expr->constant);
  case TYPE_NAMED:
    return machine_spend(machine, 1) &&
           (type->recurs_to ? matches_again(machine, type, value)
                            : shape_matches(machine, type->inner, value));
  case TYPE_ARRAY:
    return value_is_sequence(value) && !find_unfit_item(machine, type->inner, value, &unfit);
  case TYPE_OBJECT:
    return is_object(value) && object_matches(machine, type, value.node);
  case TYPE_UNION:
    for (const Type *alternative = type->inner; alternative; alternative = alternative->next)
      if (shape_matches(machine, alternative, value))
        return true;
    return false;
  case TYPE_WHERE:
    return shape_matches(machine, type->inner, value) && holds_for(machine, type->expr, value);
  case TYPE_SCHEMA:
    return schemas_shape_matches(machine, type->schema, value);
  default:
    return false;
  }
}

const Type *shape_of_method(const Expr *part, Value name, Value tested) {
  const Method *method = method_named(part->decl, name);
  bool is_left_out =
      method && part->slot == METHOD_PARAMS && method->may_lack_params && value_is_absent(tested);
  return is_left_out ? NULL : method_shape(method, part->slot);
}

const Type *shape_tested(Machine *machine, const Expr *test) {
  if (test->type)
    return test->type;
  Value name = eval(machine, test->right->left);
  return shape_of_method(test->right, name, eval(machine, test->left));
}

static bool is_enumeration(const Type *type) {
  if (type->kind == TYPE_LITERAL)
    return true;
  if (type->kind != TYPE_UNION && type->kind != TYPE_NAMED)
    return false;
  for (const Type *inner = type->inner; inner; inner = inner->next)
    if (!is_enumeration(inner))
      return false;
  return true;
}

/* A literal member that matches, such as a `kind`, outweighs any number of other members. What
 * those hold, to a depth of a few levels, and whether any is missing only break a tie. */
enum { TAG_WEIGHT = 1 << 24, MEMBER_WEIGHT = 1 << 8, TIE_WEIGHT_MAX = 15, LIKENESS_LEVELS = 3 };

static size_t likeness(Machine *machine, const Type *type, Value value, int levels);

static size_t object_likeness(Machine *machine, const Type *type, const JsonNode *object,
                              int levels) {
  size_t score = 1;
  bool is_complete = true;
  for (const TypeMember *member = type->members; member; member = member->next) {
    const JsonNode *node = json_find(object, &member->key);
    is_complete &= node || member->is_optional;
    if (node && is_enumeration(member->type)) {
      score += shape_node_matches(machine, member->type, node) ? TAG_WEIGHT : 0;
    } else if (node) {
      size_t tie = json_is_container(node) ? likeness(machine, member->type,
                                                      machine_value_of(machine, node), levels - 1) /
                                                 MEMBER_WEIGHT
                                           : shape_node_matches(machine, member->type, node);
      score += MEMBER_WEIGHT + MIN_OF(tie, (size_t)TIE_WEIGHT_MAX);
    }
  }
  return score + is_complete;
}

/* How likely it is that a container was meant to be of this type; 0 when it cannot have been. An
 * array goes by its first element. */
static size_t likeness(Machine *machine, const Type *type, Value value, int levels) {
  if (levels == 0 || !machine_spend(machine, 1))
    return 0;
  if (type->kind == TYPE_SCHEMA)
    return !value_is_absent(value);
  if (type->kind == TYPE_OBJECT)
    return is_object(value) ? object_likeness(machine, type, value.node, levels) : 0;
  if (type->kind == TYPE_ARRAY) {
    if (!value_is_sequence(value))
      return 0;
    Iterator items = iterate(value);
    Value first;
    bool has_first = iterator_next(machine, &items, NULL, &first);
    return 1 + (has_first ? likeness(machine, type->inner, first, levels - 1) : 0);
  }
  size_t score = 0;
  for (const Type *inner = type->inner; inner; inner = inner->next) {
    size_t inner_score = likeness(machine, inner, value, levels);
    score = MAX_OF(score, inner_score);
  }
  return score;
}

static const Type *likeliest(Machine *machine, const Type *alternatives, Value value) {
  const Type *best = NULL;
  size_t best_score = 0;
  for (const Type *type = alternatives; type; type = type->next) {
    size_t score = likeness(machine, type, value, LIKENESS_LEVELS);
    if (score > best_score) {
      best = type;
      best_score = score;
    }
  }
  return best;
}

static ShapeMismatch object_mismatch(Machine *machine, const Type *type, Value object) {
  const TypeMember *member = unmet_member(machine, type, object.node);
  if (member) {
    Value value = machine_value_of(machine, json_find(object.node, &member->key));
    return value_is_absent(value)
               ? (ShapeMismatch){MISMATCH_MISSING, object, type, member->key.name}
               : shape_mismatch(machine, member->type, value);
  }
  const JsonNode *extra =
      allows_anything_else(type) ? NULL : unwelcome_member(machine, type, object.node);
  Value value = machine_value_of(machine, extra);
  if (!extra || type->inner)
    return extra ? shape_mismatch(machine, type->inner, value)
                 : (ShapeMismatch){MISMATCH_TYPE, object, type};
  return (ShapeMismatch){MISMATCH_EXTRA, value, type, json_decoded_key(extra, &machine->scratch)};
}

/* Whether any object among the alternatives would take `node` as that member. */
static bool some_alternative_takes(Machine *machine, const Type *type, Str name,
                                   const JsonNode *node) {
  type = type_without_conditions(type);
  const TypeMember *member = type_member(type, name);
  if (member)
    return shape_node_matches(machine, member->type, node);
  for (const Type *inner = type->inner; inner && type->kind == TYPE_UNION; inner = inner->next)
    if (machine_spend(machine, 1) && some_alternative_takes(machine, inner, name, node))
      return true;
  return false;
}

/* A member such as `type` tells a union's objects apart. If its value fits none of them, that is
 * the fault, and the other members show nothing. NULL when there is no such member. */
static const TypeMember *unknown_tag(Machine *machine, const Type *alternatives, Value object) {
  const Type *likely = alternatives;
  while (likely && likely->kind == TYPE_UNION &&
         (likely = likeliest(machine, likely->inner, object)))
    likely = type_without_conditions(likely);
  for (const TypeMember *member = likely ? likely->members : NULL; member; member = member->next) {
    const JsonNode *node = json_find(object.node, &member->key);
    if (!node || member->is_optional || !is_enumeration(member->type))
      continue;
    return some_alternative_takes(machine, alternatives, member->key.name, node) ? NULL : member;
  }
  return NULL;
}

ShapeMismatch shape_mismatch(Machine *machine, const Type *type, Value value) {
  if (machine->limit)
    return (ShapeMismatch){MISMATCH_TYPE, value, type};
  if (type->kind == TYPE_SCHEMA)
    return schemas_shape_mismatch(machine, type, value);
  const TypeMember *tag =
      type->kind == TYPE_UNION && is_object(value) ? unknown_tag(machine, type, value) : NULL;
  if (tag)
    return (ShapeMismatch){MISMATCH_TAG,
                           machine_value_of(machine, json_find(value.node, &tag->key)), type,
                           tag->key.name};
  Value item;
  const Type *inner =
      type->kind == TYPE_UNION ? likeliest(machine, type->inner, value) : type->inner;
  if (type->kind == TYPE_OBJECT && is_object(value))
    return object_mismatch(machine, type, value);
  if (type->kind == TYPE_ARRAY && value_is_sequence(value) &&
      find_unfit_item(machine, inner, value, &item))
    return shape_mismatch(machine, inner, item);
  if (type->kind != TYPE_ARRAY && type->kind != TYPE_OBJECT && inner &&
      !shape_matches(machine, inner, value))
    return shape_mismatch(machine, inner, value);
  return (ShapeMismatch){MISMATCH_TYPE, value, type};
}
