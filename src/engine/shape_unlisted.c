#include "engine/shape_unlisted.h"

typedef VEC(const JsonNode *) Members;

/* The first of those that the value fits best, or NULL. */
static const Type *best_alternative(Machine *machine, const Type *type, Value value) {
  const Type *best = NULL;
  Fit best_fit = FIT_NONE;
  for (const Type *other = type->inner; other && best_fit != FIT_FULL; other = other->next) {
    Fit fit = shape_fit(machine, other, value);
    fit = other->is_tolerated ? MIN_OF(fit, FIT_TOLERATED) : fit;
    if (fit > best_fit) {
      best = other;
      best_fit = fit;
    }
  }
  return best;
}

/* The array or object type by which the container matched. NULL when a wider one took it, such as
 * `object` or a JSON Schema. */
static const Type *matched_type(Machine *machine, const Type *type, const JsonNode *container) {
  while (type && (type = type_without_conditions(type))->kind == TYPE_UNION)
    type = best_alternative(machine, type, machine_value_of(machine, container));
  return type && type->kind == (container->type == NODE_ARRAY ? TYPE_ARRAY : TYPE_OBJECT) ? type
                                                                                          : NULL;
}

/* The scanner's limit on nesting bounds the recursion. */
static void gather(Machine *machine, const Type *type, const JsonNode *node, Members *found) {
  if (!json_is_container(node) || !(type = matched_type(machine, type, node)))
    return;
  JSON_EACH (part, node) {
    if (!machine_spend(machine, 1))
      return;
    const TypeMember *member = type->kind == TYPE_OBJECT
                                   ? type_member(type, json_decoded_key(part, &machine->scratch))
                                   : NULL;
    if (member || type->inner)
      gather(machine, member ? member->type : type->inner, part, found);
    else
      VEC_PUSH(found, part);
  }
}

Value shape_unlisted(Machine *machine, const Expr *test) {
  const Type *type = shape_tested(machine, test);
  Value value = eval(machine, test->left);
  if (!type || value.kind != VALUE_JSON)
    return ABSENT;
  Fit fit = shape_fit(machine, type, value);
  if (fit == FIT_NONE)
    return ABSENT;
  Members found = {0};
  if (fit != FIT_FULL)
    gather(machine, type, value.node, &found);
  Value names = machine_new_list(machine, found.count);
  for (size_t i = 0; i < MIN_OF(found.count, (size_t)names.size); i++) {
    names.items[i] = value_string(json_decoded_key(found.items[i], &machine->scratch));
    names.items[i].origin = machine_origin_of(machine, found.items[i]);
  }
  VEC_FREE(&found);
  return names;
}
