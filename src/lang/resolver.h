/* Completes the syntax tree: names become slots and declarations, constants are folded, patterns
 * compiled. A declaration is resolved when it is first used, which is how cycles show. Every
 * function that returns bool returns false after recording a mistake. */
#pragma once

#include "lang/flow.h"
#include "lang/names.h"
#include "lang/program.h"

typedef struct {
  Program *program;
  Failure *failure;
  Flows flows;
  Map paths; /* a parent's slot and a field's id, to a slot */

  const Pack *pack;
  Local *scope;     /* the innermost local name */
  Effects *effects; /* of the declaration in hand */
  int depth;        /* of nesting, through all the declarations that are being resolved */
  int base_depth;   /* at which the declaration in hand began */
} Resolver;

/* `use` is where it is needed, for reporting a cycle. */
bool resolve_decl(Resolver *resolver, Decl *decl, Span use);

/* Finds the declaration that `name` means, or reports it as an unknown `what`. */
Decl *resolver_find(Resolver *resolver, Space space, Span name, const char *what);

/* Counts one more level of nesting. On true, the caller takes it off `depth` again. */
bool resolver_descend(Resolver *resolver, Span span);

void resolver_declare(Resolver *resolver, Local *local);
void resolver_needs_check(Resolver *resolver, Span span);

/* Either may be NULL. */
bool resolve_expr(Resolver *resolver, Expr *expr);
bool resolve_block(Resolver *resolver, Stmt *block);

bool resolve_type(Resolver *resolver, Type *type);

/* Resolves the source, and brings the loop's names into scope. */
bool resolve_loop(Resolver *resolver, Loop *loop);

/* Resolves a call of a func or a proc, or an `emit`, whose `decl` is set. */
bool resolve_call(Resolver *resolver, Expr *call);

/* Resolves a call of `table[call->slot]`. */
bool resolve_builtin_call(Resolver *resolver, Expr *call, const Builtin *table);
