#include "lang/shortcuts.h"

/* Returns where to start, for testing `condition` and going on at `yes` or at `no`. */
static Stmt *branch(Arena *arena, Expr *condition, Stmt *yes, Stmt *no) {
  switch (condition->kind) {
  case EXPR_NOT:
    return branch(arena, condition->left, no, yes);
  case EXPR_AND:
    return branch(arena, condition->left, branch(arena, condition->right, yes, no), no);
  case EXPR_OR:
    return branch(arena, condition->left, yes, branch(arena, condition->right, yes, no));
  default: {
    Stmt test = {.kind = STMT_IF, .value = condition, .body = yes, .otherwise = no};
    return arena_copy(arena, &test, sizeof test);
  }
  }
}

/* Returns where to start, for running `block` and then `rest`. */
static Stmt *join(Arena *arena, Stmt *block, Stmt *rest) {
  for (Stmt *stmt = block, *next; stmt; stmt = next) {
    next = stmt->next;
    Stmt *following = next ? next : rest;
    if (stmt->kind == STMT_IF) {
      Stmt *yes = join(arena, stmt->body, following);
      *stmt = *branch(arena, stmt->value, yes, join(arena, stmt->otherwise, following));
    } else {
      stmt->next = following;
      shortcuts_add(arena, stmt->body);
    }
  }
  return block ? block : rest;
}

void shortcuts_add(Arena *arena, Stmt *block) {
  join(arena, block, NULL);
}
