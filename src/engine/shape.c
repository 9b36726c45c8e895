#include "engine/shape.h"

#include "base/limits.h"
#include "engine/compare.h"
#include "engine/indexes.h"
#include "engine/schemas.h"

/* Each kind of core has a function. They are out of line so that choosing one is a mere jump. */
static Fit object_fit(Machine *machine, const Type *type, const JsonNode *object);
static ALWAYS_INLINE Fit core_fit(Machine *machine, const Type *core, Value value);

static ALWAYS_INLINE unsigned bit_of(Value value) {
  static const uint8_t by_kind[] = {
      [VALUE_NULL] = 1 << NODE_NULL,     [VALUE_INTEGER] = TYPE_BIT_INTEGER,
      [VALUE_HUGE] = TYPE_BIT_INTEGER,   [VALUE_REAL] = 1 << NODE_NUMBER,
      [VALUE_STRING] = 1 << NODE_STRING, [VALUE_LIST] = 1 << NODE_ARRAY,
      [VALUE_ROW] = 1 << NODE_OBJECT,    [VALUE_SCHEMA] = 1 << NODE_OBJECT,
  };
  return value.kind == VALUE_JSON      ? 1U << value.node->type
         : value.kind == VALUE_BOOLEAN ? 1U << (value.integer ? NODE_TRUE : NODE_FALSE)
                                       : by_kind[value.kind];
}

/* For a value of a kind that the type tolerates. It may still fit the core better. */
OUT_OF_LINE static Fit tolerated_fit(Machine *machine, const Type *core, Value value) {
  Fit fit = core ? core_fit(machine, core, value) : FIT_NONE;
  return MAX_OF(fit, FIT_TOLERATED);
}

Fit shape_fit(Machine *machine, const Type *type, Value value) {
  unsigned bit = bit_of(value);
  if (type->sure_bits & bit)
    return FIT_FULL;
  if (type->tolerated_bits & bit)
    return tolerated_fit(machine, type->core, value);
  return type->core ? core_fit(machine, type->core, value) : FIT_NONE;
}

bool shape_goes_by_kind(const Type *type, Value value) {
  return !type->core || type->sure_bits & bit_of(value);
}

/* Whether the node fits in full, as far as that shows without decoding it. */
static ALWAYS_INLINE bool is_sure_of(const Type *type, const JsonNode *node) {
  if (type->sure_bits >> node->type & 1)
    return true;
  return node->type == NODE_NUMBER && !(node->flags & NODE_FRACTION) &&
         (type->sure_bits & TYPE_BIT_INTEGER ||
          (node->size <= type->sure_digits && node->text[0] != '-'));
}

/* Lowers `*fit`, that of a container, to the fit of one of its parts. False when none is left. */
static ALWAYS_INLINE bool part_fits(Machine *machine, const Type *type, const JsonNode *part,
                                    Fit *fit) {
  if (is_sure_of(type, part))
    return true;
  Fit own = part->type == NODE_OBJECT && type->is_plain_object
                ? object_fit(machine, type->core, part)
                : shape_fit(machine, type, machine_value_of(machine, part));
  *fit = MIN_OF(*fit, own);
  return own != FIT_NONE;
}

/* For a member that the object's type does not list. */
static ALWAYS_INLINE bool other_member_fits(Machine *machine, const Type *type,
                                            const JsonNode *node, Fit *fit) {
  if (type->inner)
    return part_fits(machine, type->inner, node, fit);
  *fit = MIN_OF(*fit, FIT_STRICT);
  return !type->is_closed;
}

/* Goes by the type's members: for an object that is large, or whose keys are escaped or repeated.
 */
OUT_OF_LINE static Fit searched_object_fit(Machine *machine, const Type *type,
                                           const JsonNode *object) {
  Fit fit = FIT_FULL;
  for (const TypeMember *member = type->members; member; member = member->next) {
    const JsonNode *node = indexes_member(machine, object, &member->key);
    if (!machine_spend(machine, 1) ||
        (node ? !part_fits(machine, member->type, node, &fit) : !member->is_optional))
      return FIT_NONE;
  }
  if (!type->is_closed && !type->inner)
    return MIN_OF(fit, FIT_STRICT);
  JSON_EACH (node, object)
    if (!machine_spend(machine, 1) ||
        (!type_member(type, json_decoded_key(node, &machine->scratch)) &&
         !other_member_fits(machine, type, node, &fit)))
      return FIT_NONE;
  return fit;
}

/* Goes by the object's members, since a type may list many more than a message has. */
OUT_OF_LINE static Fit object_fit(Machine *machine, const Type *type, const JsonNode *object) {
  if (object->flags & NODE_ODD_KEYS || object->count > UNINDEXED_MAX)
    return searched_object_fit(machine, type, object);
  if (!machine_spend(machine, object->count))
    return FIT_NONE;
  Fit fit = FIT_FULL;
  uint32_t missing = type->index->required_count;
  JSON_EACH (node, object) {
    bool is_listed = false;
    const TypeMember *member = type_bucket(type->index, node->key_hash);
    for (; member; member = member->next_in_bucket) {
      if (!json_has_key(node, &member->key))
        continue;
      if (!part_fits(machine, member->type, node, &fit))
        return FIT_NONE;
      is_listed = true;
      missing -= !member->is_optional;
    }
    if (!is_listed && !other_member_fits(machine, type, node, &fit))
      return FIT_NONE;
  }
  return missing ? FIT_NONE : fit;
}

OUT_OF_LINE static Fit array_fit(Machine *machine, const Type *element, Value array) {
  if (!value_is_sequence(array) || !machine_spend(machine, value_count(array)))
    return FIT_NONE;
  Fit fit = FIT_FULL;
  if (array.kind == VALUE_JSON) {
    JSON_EACH (item, array.node)
      if (!part_fits(machine, element, item, &fit))
        return FIT_NONE;
    return fit;
  }
  for (size_t i = 0; i < array.size && fit != FIT_NONE; i++) {
    Fit own = shape_fit(machine, element, state_live(&array.items[i]));
    fit = MIN_OF(fit, own);
  }
  return fit;
}

/* Raises `*fit`, that of a union, to the fit of an alternative. True once that is strict. The
 * bits of the alternatives are the union's too, and have been tried. */
static bool settles_union(Machine *machine, const Type *alternative, Value value, Fit *fit) {
  Fit own = alternative->core ? core_fit(machine, alternative->core, value) : FIT_NONE;
  *fit = MAX_OF(*fit, alternative->is_tolerated ? MIN_OF(own, FIT_TOLERATED) : own);
  return *fit >= FIT_STRICT;
}

/* What to look up in a union's index: a string itself, or the tag of an object. */
static Value tag_of(Machine *machine, const Type *type, Value value) {
  return value.kind == VALUE_JSON && type->tag
             ? machine_value_of(machine, indexes_member(machine, value.node, type->tag))
             : value;
}

OUT_OF_LINE static Fit union_fit(Machine *machine, const Type *type, Value value) {
  if (type->index->small_integers & type_small_integer_bit(value))
    return FIT_FULL;
  Fit fit = FIT_NONE;
  Value tag = tag_of(machine, type, value);
  if (tag.kind == VALUE_STRING) {
    const TypeMember *entry = type_bucket(type->index, json_key_hash(value_text(tag)));
    for (; entry && machine_spend(machine, 1); entry = entry->next_in_bucket)
      if (str_equal(entry->key.name, value_text(tag)) &&
          settles_union(machine, entry->type, value, &fit))
        return fit;
  }
  for (const Type *other = type->inner; other && machine_spend(machine, 1); other = other->next)
    if (!(other->is_indexed && tag.kind == VALUE_STRING) &&
        settles_union(machine, other, value, &fit))
      break;
  return fit;
}

/* False when the value has no such measure, or none that is known without reading it. */
static bool take_measure(Measure measure, Value value, int64_t *size) {
  if (measure == MEASURE_INTEGER && value.kind == VALUE_INTEGER)
    *size = value.integer;
  else if (measure == MEASURE_BYTES && value.kind == VALUE_STRING)
    *size = value.size;
  else if (measure == MEASURE_LENGTH && value.kind == VALUE_JSON)
    *size = value.node->count;
  else
    return false;
  return true;
}

static bool holds_for(Machine *machine, const TypeCondition *condition, Value value) {
  int64_t size;
  if (take_measure(condition->measure, value, &size))
    return size >= condition->least && size <= condition->most;
  Value outer = machine->subject.value;
  machine->subject.value = value;
  bool holds = machine_spend(machine, 1) && eval_test(machine, condition->test);
  machine->subject.value = outer;
  return holds;
}

OUT_OF_LINE static Fit conditional_fit(Machine *machine, const Type *type, Value value) {
  Fit fit = shape_fit(machine, type->inner, value);
  return fit != FIT_NONE && holds_for(machine, type->condition, value) ? fit : FIT_NONE;
}

/* Each turn of a cycle goes deeper into the value, and may take as much of the C stack as the whole
 * shape is deep. */
OUT_OF_LINE static Fit recurring_fit(Machine *machine, const Type *name, Value value) {
  int depth = name->recurs_to->effects.depth;
  machine->shape_depth += depth;
  if (machine->shape_depth > LIMIT_SHAPE_NESTING && !machine->limit)
    machine->limit = "a recursive shape is over the nesting limit of 10,000 types";
  Fit fit = machine->limit ? FIT_NONE : shape_fit(machine, name->inner, value);
  machine->shape_depth -= depth;
  return fit;
}

OUT_OF_LINE static Fit literal_fit(Machine *machine, const Type *type, Value value) {
  return values_equal(machine, value, *type->literal) ? FIT_FULL : FIT_NONE;
}

OUT_OF_LINE static Fit schema_fit(Machine *machine, const Type *type, Value value) {
  return schemas_shape_matches(machine, type->schema->shape, value) ? FIT_FULL : FIT_NONE;
}

static ALWAYS_INLINE Fit core_fit(Machine *machine, const Type *core, Value value) {
  switch (core->kind) {
  case TYPE_OBJECT:
    return value_is_json_object(value) ? object_fit(machine, core, value.node) : FIT_NONE;
  case TYPE_LITERAL:
    return literal_fit(machine, core, value);
  case TYPE_ARRAY:
    return array_fit(machine, core->inner, value);
  case TYPE_UNION:
    return union_fit(machine, core, value);
  case TYPE_WHERE:
    return conditional_fit(machine, core, value);
  case TYPE_NAMED:
    return recurring_fit(machine, core, value);
  case TYPE_SCHEMA:
    return schema_fit(machine, core, value);
  default:
    return FIT_NONE;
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
