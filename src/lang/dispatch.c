#include "lang/dispatch.h"

/* The strings that `condition` allows its left side to be, if it is that kind of comparison. */
static size_t compared_strings(const Expr *condition, const Value **strings) {
  if ((condition->kind != EXPR_EQUAL && condition->kind != EXPR_IN) ||
      (condition->left->kind != EXPR_PATH && condition->left->kind != EXPR_LOCAL) ||
      condition->right->kind != EXPR_CONSTANT)
    return 0;
  const Value *right = &condition->right->constant;
  if (condition->kind == EXPR_IN && right->kind != VALUE_LIST)
    return 0;
  size_t count = condition->kind == EXPR_IN ? right->size : 1;
  *strings = condition->kind == EXPR_IN ? right->items : right;
  for (size_t i = 0; i < count; i++)
    if ((*strings)[i].kind != VALUE_STRING)
      return 0;
  return count;
}

static Selector *selector_for(Dispatch *dispatch, const Expr *subject) {
  for (size_t i = 0; i < dispatch->selector_count; i++) {
    const Expr *known = dispatch->selectors[i].subject;
    if (known->kind == subject->kind && known->slot == subject->slot)
      return &dispatch->selectors[i];
  }
  if (dispatch->selector_count == SELECTORS_MAX)
    return NULL;
  dispatch->selectors[dispatch->selector_count].subject = subject;
  return &dispatch->selectors[dispatch->selector_count++];
}

static void add_to_set(uint64_t *set, size_t index) {
  set[index / 64] |= (uint64_t)1 << index % 64;
}

/* Moves one comparison out of `*guard` into a selector. The handler's own tree stays whole, since
 * the dispatch for each side starts from it. */
static bool select_by(Dispatch *dispatch, size_t index, const Expr **guard, Arena *arena) {
  if ((*guard)->kind == EXPR_AND) {
    const Expr *left = (*guard)->left;
    const Expr *right = (*guard)->right;
    if (!select_by(dispatch, index, &left, arena) && !select_by(dispatch, index, &right, arena))
      return false;
    Expr rest = {EXPR_AND, .left = (Expr *)left, .right = (Expr *)right};
    *guard = !left ? right : !right ? left : arena_copy(arena, &rest, sizeof rest);
    return true;
  }
  const Value *strings = NULL;
  size_t count = compared_strings(*guard, &strings);
  Selector *selector = count ? selector_for(dispatch, (*guard)->left) : NULL;
  if (!selector)
    return false;
  for (size_t i = 0; i < count; i++) {
    size_t set_size = dispatch->words * sizeof(uint64_t);
    add_to_set(map_block(map_obtain(&selector->handlers, value_text(strings[i]), set_size)), index);
  }
  *guard = NULL;
  return true;
}

static void build_for(Dispatch *dispatch, const Decl *event, From from, Arena *arena) {
  size_t count = 0;
  for (const Decl *handler = event->attached; handler; handler = handler->next_attached)
    count += handler->from == FROM_ANYONE || handler->from == from;
  dispatch->candidates = arena_alloc(arena, count * sizeof(Candidate));
  dispatch->words = (count + 63) / 64;
  dispatch->unselected = arena_zeroed(arena, dispatch->words * sizeof(uint64_t));

  size_t index = 0;
  for (const Decl *handler = event->attached; handler; handler = handler->next_attached) {
    if (handler->from != FROM_ANYONE && handler->from != from)
      continue;
    const Expr *guard = handler->expr;
    if (!guard || !select_by(dispatch, index, &guard, arena))
      add_to_set(dispatch->unselected, index);
    dispatch->candidates[index++] = (Candidate){handler, guard};
  }
}

void dispatch_build(Decl *event, Arena *arena) {
  event->dispatch = arena_zeroed(arena, FROM_COUNT * sizeof(Dispatch));
  for (From from = FROM_ANYONE; from < FROM_COUNT; from++)
    build_for(&event->dispatch[from], event, from, arena);
}

void dispatch_free(Decl *event) {
  for (From from = FROM_ANYONE; event->dispatch && from < FROM_COUNT; from++)
    for (size_t i = 0; i < event->dispatch[from].selector_count; i++)
      map_free(&event->dispatch[from].selectors[i].handlers);
}
