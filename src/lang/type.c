/* Works out, once, what the matcher goes by. */
#include "lang/type.h"

#include "lang/syntax.h"

/* ---- Indexes. */

static TypeIndex *index_new(size_t count, Arena *arena) {
  size_t buckets = 2;
  while (buckets < 2 * count && buckets <= UINT16_MAX)
    buckets *= 2;
  TypeIndex *index = arena_zeroed(arena, sizeof *index + buckets * sizeof(TypeMember *));
  index->mask = (uint32_t)buckets - 1;
  return index;
}

static void index_add(TypeIndex *index, TypeMember *entry) {
  const TypeMember **bucket = &index->buckets[entry->key.hash & index->mask];
  entry->next_in_bucket = *bucket;
  *bucket = entry;
}

static void summarize_object(Type *object, Arena *arena) {
  size_t count = 0;
  for (const TypeMember *member = object->members; member; member = member->next)
    count++;
  TypeIndex *index = index_new(count, arena);
  for (TypeMember *member = object->members; member; member = member->next) {
    index_add(index, member);
    index->required_count += !member->is_optional;
    object->reads_context |= member->type->reads_context;
  }
  object->index = index;
}

/* ---- Unions. */

static bool is_string_literal(const Type *type) {
  return type->kind == TYPE_LITERAL && type->literal->kind == VALUE_STRING;
}

/* Whether the type is written as `"a"` or as `"a" | "b"`. */
static bool lists_strings(const Type *type) {
  if (type->kind != TYPE_UNION)
    return is_string_literal(type);
  const Type *inner = type->inner;
  while (inner && is_string_literal(inner))
    inner = inner->next;
  return !inner;
}

/* An alternative's members. Those of a shape that is still being resolved will do, since a tag is
 * known as soon as it is parsed. */
static const TypeMember *members_of(const Type *alternative) {
  const Type *core = alternative->core;
  return core ? type_members(core->kind == TYPE_NAMED ? core->inner : core) : NULL;
}

/* The first member, of any alternative, that must be one of certain strings. */
static const JsonKey *choose_tag(const Type *alternatives) {
  for (const Type *type = alternatives; type; type = type->next)
    for (const TypeMember *member = members_of(type); member; member = member->next)
      if (lists_strings(member->type))
        return &member->key;
  return NULL;
}

/* Starts the literals that pick the alternative: the values of its tag, or itself. May be NULL. */
static const Type *strings_of(const Type *alternative, const JsonKey *tag) {
  if (is_string_literal(alternative))
    return alternative;
  for (const TypeMember *member = members_of(alternative); tag && member; member = member->next)
    if (str_equal(member->key.name, tag->name) && lists_strings(member->type))
      return member->type->kind == TYPE_UNION ? member->type->inner : member->type;
  return NULL;
}

static void index_alternatives(Type *type, Arena *arena) {
  TypeMember *entries = NULL;
  size_t count = 0;
  type->tag = choose_tag(type->inner);
  for (Type *alternative = type->inner; alternative; alternative = alternative->next) {
    const Type *string = strings_of(alternative, type->tag);
    alternative->is_indexed = string;
    for (; string; string = string == alternative ? NULL : string->next, count++) {
      TypeMember entry = {json_key(value_text(*string->literal)), .type = alternative,
                          .next = entries};
      entries = arena_copy(arena, &entry, sizeof entry);
    }
  }
  /* The list runs backwards, so each bucket has its alternatives in the order of the pack. */
  TypeIndex *index = index_new(count, arena);
  for (TypeMember *entry = entries; entry; entry = entry->next)
    index_add(index, entry);
  for (const Type *alternative = type->inner; alternative; alternative = alternative->next)
    if (alternative->kind == TYPE_LITERAL && !alternative->is_tolerated)
      index->small_integers |= type_small_integer_bit(*alternative->literal);
  type->index = index;
}

static void take_in(Type *type, const Type *part, bool is_tolerated) {
  type->tolerated_bits |= part->tolerated_bits | part->sure_bits;
  if (is_tolerated)
    return;
  type->sure_bits |= part->sure_bits;
  type->sure_digits = MAX_OF(type->sure_digits, part->sure_digits);
}

static void summarize_union(Type *type, Arena *arena) {
  type->core = NULL;
  for (const Type *alternative = type->inner; alternative; alternative = alternative->next) {
    take_in(type, alternative, alternative->is_tolerated);
    if (alternative->core)
      type->core = type->core || alternative->is_tolerated ? type : alternative->core;
  }
  if (type->core == type)
    index_alternatives(type, arena);
}

/* ---- Conditions. */

/* A call of a func and a loop are not looked into, and count as reading it. `expr` may be NULL. */
static bool reads_context(const Expr *expr) {
  if (!expr)
    return false;
  if (expr->kind == EXPR_LOCAL || expr->kind == EXPR_GLOBAL || expr->kind == EXPR_FACT ||
      expr->kind == EXPR_CALL || (expr->kind >= EXPR_MAP && expr->kind <= EXPR_FIRST) ||
      (expr->kind == EXPR_FUNCTION && builtin_functions[expr->slot].needs_check) ||
      (expr->kind == EXPR_IS && (!expr->type || expr->type->reads_context)))
    return true;
  for (const Expr *item = expr->items; item; item = item->next)
    if (reads_context(item))
      return true;
  return reads_context(expr->left) || reads_context(expr->right) || reads_context(expr->third);
}

static Measure measure_in(const Expr *expr) {
  if (expr_is_current_value(expr))
    return MEASURE_INTEGER;
  if (expr->kind != EXPR_FUNCTION || !expr->items || !expr_is_current_value(expr->items))
    return MEASURE_NONE;
  return expr->slot == FUNCTION_BYTES ? MEASURE_BYTES
         : expr->slot == FUNCTION_LEN ? MEASURE_LENGTH
                                      : MEASURE_NONE;
}

static bool narrow(TypeCondition *bounds, Measure measure, ExprKind comparison, int64_t bound) {
  if (!measure || (bounds->measure && bounds->measure != measure) || bound == INT64_MIN ||
      bound == INT64_MAX)
    return false;
  bounds->measure = measure;
  if (comparison != EXPR_GREATER && comparison != EXPR_GREATER_EQUAL)
    bounds->most = MIN_OF(bounds->most, bound - (comparison == EXPR_LESS));
  if (comparison != EXPR_LESS && comparison != EXPR_LESS_EQUAL)
    bounds->least = MAX_OF(bounds->least, bound + (comparison == EXPR_GREATER));
  return true;
}

/* False unless the test is made of ones such as `. >= 0` or `len(.) == 2`, joined by `and`. */
static bool read_bounds(TypeCondition *bounds, const Expr *test) {
  if (test->kind == EXPR_AND)
    return read_bounds(bounds, test->left) && read_bounds(bounds, test->right);
  if (test->kind < EXPR_EQUAL || test->kind > EXPR_GREATER_EQUAL ||
      test->right->kind != EXPR_CONSTANT)
    return false;
  Value bound = test->right->constant;
  if (test->kind == EXPR_NOT_EQUAL)
    return expr_is_current_value(test->left) && bound.kind == VALUE_STRING && bound.size == 0 &&
           narrow(bounds, MEASURE_BYTES, EXPR_GREATER, 0);
  return bound.kind == VALUE_INTEGER &&
         narrow(bounds, measure_in(test->left), test->kind, bound.integer);
}

static void summarize_condition(Type *type) {
  TypeCondition *condition = type->condition;
  type->reads_context |= reads_context(condition->test);
  condition->least = INT64_MIN;
  condition->most = INT64_MAX;
  if (!read_bounds(condition, condition->test))
    condition->measure = MEASURE_NONE;
  if (condition->measure != MEASURE_INTEGER || condition->least > 0)
    return;
  for (int64_t rest = condition->most; rest >= 10; rest /= 10)
    type->sure_digits++;
  if (!(type->inner->sure_bits & TYPE_BIT_INTEGER))
    type->sure_digits = MIN_OF(type->sure_digits, type->inner->sure_digits);
}

/* ---- Any type. */

static void summarize_literal(Type *type) {
  Value literal = *type->literal;
  if (literal.kind == VALUE_NULL)
    type->sure_bits = 1 << NODE_NULL;
  else if (literal.kind == VALUE_BOOLEAN)
    type->sure_bits = literal.integer ? 1 << NODE_TRUE : 1 << NODE_FALSE;
  type->core = type->sure_bits ? NULL : type;
}

void type_summarize(Type *type, Arena *arena) {
  type->core = type->kind == TYPE_BASIC ? NULL : type;
  for (const Type *inner = type->inner; inner; inner = inner->next)
    type->reads_context |= inner->reads_context;
  if (type->kind == TYPE_NAMED && type->inner && !type->recurs_to) {
    take_in(type, type->inner, false);
    type->core = type->inner->core;
  } else if (type->kind == TYPE_LITERAL) {
    summarize_literal(type);
  } else if (type->kind == TYPE_OBJECT) {
    summarize_object(type, arena);
  } else if (type->kind == TYPE_UNION) {
    summarize_union(type, arena);
  } else if (type->kind == TYPE_WHERE) {
    summarize_condition(type);
  }
  type->is_plain_object =
      type->core && type->core->kind == TYPE_OBJECT && !(type->tolerated_bits & 1 << NODE_OBJECT);
}
