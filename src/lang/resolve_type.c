/* Resolves the types in shapes, and holds member names against the shapes that are in force. */
#include "lang/resolver.h"

static const struct {
  const char *name;
  uint8_t bits;
} basic_types[] = {
    {"any", UINT8_MAX},
    {"string", 1 << NODE_STRING},
    {"integer", TYPE_BIT_INTEGER},
    {"number", 1 << NODE_NUMBER | TYPE_BIT_INTEGER},
    {"boolean", 1 << NODE_TRUE | 1 << NODE_FALSE},
    {"object", 1 << NODE_OBJECT},
    {"array", 1 << NODE_ARRAY},
};

/* Shapes may lead back to one another. Of such a cycle, the shape that the resolver entered first
 * is its head: it is the last to be finished, and has the effects of them all. */
static Decl *head_of(Decl *shape) {
  while (shape->progress == RESOLVED && shape->cycle_head && shape->cycle_head != shape)
    shape = shape->cycle_head;
  return shape;
}

static void join_cycle(Decl *shape, Decl *head) {
  if (!shape->cycle_head || head->base_depth < shape->cycle_head->base_depth)
    shape->cycle_head = head;
}

/* False when the name closes a cycle through a condition, which need not go deeper into a value. */
static bool link_shape(Resolver *resolver, Type *name, Decl *shape) {
  if (shape->progress == RESOLVING)
    name->recurs_to = shape;
  else
    resolve_decl(resolver, shape, name->span);
  Decl *head = head_of(shape);
  if (head->progress == RESOLVING && head->base_depth >= resolver->where_depth) {
    join_cycle(resolver->decl, head);
    join_cycle(head, head);
    return true;
  }
  resolve_decl(resolver, head, name->span);
  return head->progress == RESOLVED;
}

static void resolve_named(Resolver *resolver, Type *type) {
  Decl *shape = resolver_look_up(resolver, SPACE_SHAPE, type->span.text, type->span);
  if (shape && link_shape(resolver, type, shape) && !shape->is_broken) {
    type->inner = shape->type;
    type->reads_context = head_of(shape)->type->reads_context;
    return;
  }
  /* After a mistake it stays a basic type that nothing matches. */
  type->kind = TYPE_BASIC;
  if (shape)
    return;
  Nearest nearest = {.wanted = type->span.text};
  for (size_t i = 0; i < COUNT_OF(basic_types); i++) {
    if (str_is(type->span.text, basic_types[i].name)) {
      type->sure_bits = basic_types[i].bits;
      return;
    }
  }
  for (size_t i = 0; i < COUNT_OF(basic_types); i++)
    nearest_offer(&nearest, str_from(basic_types[i].name));
  resolver_unknown(resolver, SPACE_SHAPE, type->span, "type", &nearest);
}

static void resolve_schema(Resolver *resolver, Type *type) {
  Program *program = resolver->program;
  Buf problem = {0};
  type->schema->shape = schema_files_load(&program->schema_files, &program->arena, type->span.file,
                                          type->schema->path, &problem);
  if (!type->schema->shape)
    diagnose_error(resolver->diagnostics, type->span, "%s", buf_cstr(&problem));
  buf_free(&problem);
}

/* In a condition `.` is another value, of which nothing is assumed. */
static void resolve_condition(Resolver *resolver, const TypeCondition *condition) {
  Scope scope = resolver->scope;
  int where_depth = resolver->where_depth;
  resolver->scope.assumptions = NULL;
  resolver->where_depth = resolver->depth;
  resolve_expr(resolver, condition->test);
  resolver->where_depth = where_depth;
  resolver->scope = scope;
}

static void resolve_parts(Resolver *resolver, Type *type) {
  for (TypeMember *member = type_members(type); member; member = member->next)
    resolve_type(resolver, member->type);
  for (Type *inner = type->inner; inner; inner = inner->next)
    resolve_type(resolver, inner);
  if (type->kind == TYPE_WHERE)
    resolve_condition(resolver, type->condition);
}

void resolve_type(Resolver *resolver, Type *type) {
  if (!resolver_descend(resolver, type->span))
    *type = (Type){.kind = TYPE_BASIC, .next = type->next, .span = type->span};
  else if (type->kind == TYPE_NAMED)
    resolve_named(resolver, type);
  else if (type->kind == TYPE_SCHEMA)
    resolve_schema(resolver, type);
  else
    resolve_parts(resolver, type);
  type_summarize(type, &resolver->program->arena);
  resolver->depth--;
}

/* Whether testing a value against `type` may test that same value against `goal`. */
static bool stays_until(const Type *type, const Type *goal, Map *visited) {
  if (type->kind == TYPE_ARRAY || type->kind == TYPE_OBJECT)
    return false;
  bool *is_visited = MAP_PUT(visited, ((Str){(const char *)&type, sizeof(const Type *)}), bool);
  if (*is_visited)
    return false;
  *is_visited = true;
  for (const Type *inner = type->inner; inner; inner = inner->next)
    if (inner == goal || stays_until(inner, goal, visited))
      return true;
  return false;
}

void resolve_shape(Resolver *resolver, Decl *shape) {
  resolve_type(resolver, shape->type);
  Map visited = {0};
  bool is_endless = shape->cycle_head && stays_until(shape->type, shape->type, &visited);
  map_free(&visited);
  if (!is_endless)
    return;
  diagnose_error(
      resolver->diagnostics, shape->name,
      "'%.*s' leads back to itself; a shape can do so only inside a member or an element",
      STR_ARG(shape->name.text));
  *shape->type = (Type){.kind = TYPE_BASIC, .span = shape->type->span};
}

bool resolve_unlisted(Resolver *resolver, Expr *call) {
  Expr *shape = call->items ? call->items->next : NULL;
  if (!shape || shape->next || (shape->kind != EXPR_NAME && shape->kind != EXPR_MEMBER)) {
    diagnose_error(resolver->diagnostics, call->span,
                   "this takes a value, and then the name of a shape, or the params or result in a "
                   "'methods' table");
    return false;
  }
  Arena *arena = &resolver->program->arena;
  Expr test = {.kind = EXPR_IS, .slot = FIT_TOLERATED, .left = call->items, .span = call->span};
  if (shape->kind == EXPR_NAME)
    test.type = arena_copy(arena, &(Type){TYPE_NAMED, .span = shape->span}, sizeof(Type));
  else
    test.right = shape;
  test.left->next = NULL;
  call->items = arena_copy(arena, &test, sizeof test);
  resolve_expr(resolver, call->items);
  return !call->items->is_broken;
}

void assume_shapes(Resolver *resolver, const Expr *condition) {
  if (condition && condition->kind == EXPR_AND) {
    assume_shapes(resolver, condition->left);
    assume_shapes(resolver, condition->right);
  } else if (condition && condition->kind == EXPR_IS && condition->type) {
    Assumption assumption = {condition, resolver->scope.assumptions};
    resolver->scope.assumptions =
        arena_copy(&resolver->program->arena, &assumption, sizeof assumption);
  }
}

static bool is_member(const Expr *expr) {
  return expr->kind == EXPR_MEMBER || (expr->kind == EXPR_PATH && expr->left);
}

static bool is_same_value(const Expr *a, const Expr *b) {
  if (a->kind != b->kind || a->is_broken || b->is_broken)
    return false;
  if (a->kind == EXPR_MEMBER)
    return a->field == b->field && is_same_value(a->left, b->left);
  return (a->kind == EXPR_PATH || a->kind == EXPR_LOCAL) && a->slot == b->slot;
}

/* The type that `test` gives `expr`, which is the tested value or lies within it. Else NULL. */
static const Type *type_under(const Expr *test, const Expr *expr) {
  if (is_same_value(test->left, expr))
    return type_without_conditions(test->type);
  const Type *base = is_member(expr) ? type_under(test, expr->left) : NULL;
  const TypeMember *member = base ? type_member(base, expr->field->key.name) : NULL;
  return member ? type_without_conditions(member->type) : NULL;
}

static bool is_closed_to(const Type *type, Nearest *nearest) {
  if (!type->is_closed || type->inner || type_member(type, nearest->wanted))
    return false;
  for (const TypeMember *member = type->members; member; member = member->next)
    nearest_offer(nearest, member->key.name);
  return true;
}

/* Of a union, every alternative that is an object must be closed to the member. */
static bool rules_out(const Type *type, Nearest *nearest) {
  if (type->kind != TYPE_UNION)
    return is_closed_to(type, nearest);
  bool is_ruled_out = false;
  for (const Type *inner = type->inner; inner; inner = inner->next) {
    const Type *alternative = type_without_conditions(inner);
    if (is_closed_to(alternative, nearest))
      is_ruled_out = true;
    else if (alternative->kind != TYPE_LITERAL)
      return false;
  }
  return is_ruled_out;
}

void check_against_shapes(Resolver *resolver, const Expr *access) {
  for (const Assumption *known = resolver->scope.assumptions; known; known = known->outer) {
    const Type *type = type_under(known->test, access->left);
    Nearest nearest = {.wanted = access->field->key.name};
    if (type && rules_out(type, &nearest)) {
      diagnose_warning(resolver->diagnostics, access->span,
                       "the closed shape that this value was tested for has no member '%.*s'%s",
                       STR_ARG(nearest.wanted),
                       diagnose_suggestion(&nearest, &resolver->program->arena));
      return;
    }
  }
}
