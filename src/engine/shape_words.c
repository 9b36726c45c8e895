#include "engine/shape_words.h"

#include <inttypes.h>

#include "base/vec.h"
#include "lang/diagnostics.h"
#include "json/escape.h"

typedef VEC(const Type *) TypeList;

static void add_constant(Buf *out, const Expr *constant) {
  if (constant->constant.kind == VALUE_INTEGER)
    buf_printf(out, "%" PRId64, constant->constant.integer);
  else if (constant->constant.kind == VALUE_STRING)
    json_add_string(out, value_text(constant->constant));
  else
    span_add_text(out, constant->span);
}

/* `. != ""`, `len(.) > 0` or `bytes(.) > 0`. */
static bool says_not_empty(const Expr *test) {
  const Expr *left = test->left;
  Value right = test->right->constant;
  if (test->kind == EXPR_NOT_EQUAL)
    return expr_is_current_value(left) && right.kind == VALUE_STRING && right.size == 0;
  return test->kind == EXPR_GREATER && right.kind == VALUE_INTEGER && right.integer == 0 &&
         left->kind == EXPR_FUNCTION && expr_is_current_value(left->items) &&
         (left->slot == FUNCTION_LEN || left->slot == FUNCTION_BYTES);
}

/* Appends a clause such as "is at least 0". False for a condition that is not as plain as that. */
static bool add_clause(Buf *out, const Expr *test) {
  static const char *const verbs[EXPR_KIND_COUNT] = {
      [EXPR_EQUAL] = "is",
      [EXPR_NOT_EQUAL] = "is not",
      [EXPR_LESS] = "is less than",
      [EXPR_LESS_EQUAL] = "is at most",
      [EXPR_GREATER] = "is more than",
      [EXPR_GREATER_EQUAL] = "is at least",
      [EXPR_IN] = "is one of",
      [EXPR_MATCH] = "matches the pattern",
  };
  if (test->kind == EXPR_AND) {
    bool is_plain = add_clause(out, test->left);
    buf_add(out, STR(" and "));
    return is_plain && add_clause(out, test->right);
  }
  bool is_negated = test->kind == EXPR_NOT && test->left->kind == EXPR_IN;
  if (is_negated)
    test = test->left;
  if (!expr_is_comparison(test) || test->right->kind != EXPR_CONSTANT)
    return false;
  if (says_not_empty(test)) {
    buf_add(out, STR("is not empty"));
    return true;
  }
  buf_printf(out, "%s ", is_negated ? "is none of" : verbs[test->kind]);
  add_constant(out, test->right);
  return expr_is_current_value(test->left);
}

static void add_condition_words(Buf *out, const Type *type) {
  if (type->condition->words.size) {
    buf_add(out, type->condition->words);
    return;
  }
  shape_add_words(out, type->inner);
  buf_add(out, type_unnamed(type->inner)->kind == TYPE_WHERE ? STR(" and ") : STR(" that "));
  size_t start = out->size;
  if (add_clause(out, type->condition->test))
    return;
  out->size = start;
  buf_add(out, STR("meets the rule pack's condition `"));
  span_add_text(out, type->condition->test->span);
  buf_add_char(out, '`');
}

static void add_one(Buf *out, const Type *type) {
  Str source = type->span.text;
  if (type->kind == TYPE_BASIC)
    buf_printf(out, "%s %.*s", strchr("aio", source.data[0]) ? "an" : "a", STR_ARG(source));
  else if (type->kind == TYPE_LITERAL)
    buf_add(out, source);
  else if (type->kind == TYPE_WHERE)
    add_condition_words(out, type);
  else if (type->kind == TYPE_SCHEMA)
    buf_printf(out, "a value that matches %.*s", STR_ARG(type->schema->path));
  else
    buf_add(out, type->kind == TYPE_ARRAY ? STR("an array") : STR("an object"));
}

/* Appends the alternatives of `type` that are no unions themselves. A finding offers none that is
 * only tolerated. */
static void flatten(const Type *type, TypeList *list) {
  enum { ALTERNATIVES_MAX = 256 };
  type = type_unnamed(type);
  if (type->kind != TYPE_UNION)
    VEC_PUSH(list, type);
  else
    for (const Type *inner = type->inner; inner && list->count < ALTERNATIVES_MAX;
         inner = inner->next)
      if (!inner->is_tolerated)
        flatten(inner, list);
}

/* As "A, B or C". Alternatives that read the same, such as two kinds of object, are named once. */
static void add_list(Buf *out, const TypeList *list) {
  Map phrases = {0};
  VEC_EACH (type, list) {
    if ((*type)->kind == TYPE_WHERE && (*type)->condition->is_unspoken && list->count > 1)
      continue;
    Buf phrase = {0};
    add_one(&phrase, *type);
    map_obtain(&phrases, buf_str(&phrase), 0);
    buf_free(&phrase);
  }
  for (const MapEntry *phrase = phrases.oldest; phrase; phrase = phrase->newer) {
    buf_add(out, !phrase->older ? STR("") : phrase->newer ? STR(", ") : STR(" or "));
    buf_add(out, map_key(phrase));
  }
  map_free(&phrases);
}

void shape_add_words(Buf *out, const Type *type) {
  TypeList alternatives = {0};
  flatten(type, &alternatives);
  add_list(out, &alternatives);
  VEC_FREE(&alternatives);
}

void shape_add_tag_words(Buf *out, const Type *alternatives, Str member) {
  TypeList objects = {0};
  TypeList tags = {0};
  flatten(alternatives, &objects);
  VEC_EACH (object, &objects) {
    const TypeMember *tag = type_member(type_without_conditions(*object), member);
    if (tag)
      flatten(tag->type, &tags);
  }
  add_list(out, &tags);
  VEC_FREE(&objects);
  VEC_FREE(&tags);
}
