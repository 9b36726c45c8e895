#include "lang/shortcuts.h"

/* Returns where to start, for running `block` and then `rest`. */
static Stmt *join(Stmt *block, Stmt *rest) {
  for (Stmt *stmt = block, *next; stmt; stmt = next) {
    next = stmt->next;
    Stmt *following = next ? next : rest;
    if (stmt->kind != STMT_IF) {
      stmt->next = following;
      shortcuts_add(stmt->body);
      continue;
    }
    bool is_negated = stmt->value->kind == EXPR_NOT;
    Stmt *body = join(stmt->body, following);
    Stmt *otherwise = join(stmt->otherwise, following);
    stmt->next = NULL;
    stmt->value = is_negated ? stmt->value->left : stmt->value;
    stmt->body = is_negated ? otherwise : body;
    stmt->otherwise = is_negated ? body : otherwise;
  }
  return block ? block : rest;
}

void shortcuts_add(Stmt *block) {
  join(block, NULL);
}
