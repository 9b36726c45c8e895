/* Completes the syntax tree: names become slots and declarations, constants are folded, patterns
 * compiled. A declaration is resolved when it is first used, which is how cycles show. A mistake is
 * recorded and the work goes on, so that one load reports them all. */
#pragma once

#include "lang/fields.h"
#include "lang/infer.h"
#include "lang/names.h"
#include "lang/program.h"

/* That a value has a shape, for as long as the code in hand may take it so. */
typedef struct Assumption {
  const Expr *test; /* an EXPR_IS with a type */
  const struct Assumption *outer;
} Assumption;

/* What the code in hand can see. It is saved before a block, and put back after it. */
typedef struct {
  Local *locals; /* the innermost one */
  const Assumption *assumptions;
} Scope;

typedef struct {
  Program *program;
  Diagnostics *diagnostics;
  Inference inference;
  FieldUses field_uses;
  Map paths;     /* a parent's slot and a field's id, to a slot */
  bool has_gaps; /* a mistake hid some code, so what seems unused may not be */

  Pack *pack;
  Scope scope;
  Decl *decl;      /* the one in hand, which collects the effects of what it contains */
  int depth;       /* of nesting, through all the declarations that are being resolved */
  int where_depth; /* at which the innermost `where` in hand began, or 0 */
} Resolver;

/* `use` is where it is needed, for reporting a cycle. */
void resolve_decl(Resolver *resolver, Decl *decl, Span use);

/* The same, for one that must see the frame alone. `what` names it in the error. */
void resolve_stateless(Resolver *resolver, Decl *decl, const char *what);

/* The declaration that `name` means, or NULL. Warns when it is another pack's private one. */
Decl *resolver_look_up(Resolver *resolver, Space space, Str name, Span span);

/* The same, but reports a missing one as an unknown `what`. */
Decl *resolver_find(Resolver *resolver, Space space, Str name, Span span, const char *what);

/* Reports `name` as an unknown `what`. `nearest` has been offered any names beside the space's. */
void resolver_unknown(Resolver *resolver, Space space, Span span, const char *what,
                      Nearest *nearest);

/* Counts one more level of nesting, which the caller takes off `depth` again. False when that is
 * too deep to go on. */
bool resolver_descend(Resolver *resolver, Span span);

void resolver_declare(Resolver *resolver, Local *local);
Local *resolver_local(const Resolver *resolver, Str name);
void resolver_needs_check(Resolver *resolver, Span span);
void resolver_describes(Resolver *resolver, Span span);
FieldName *resolver_field_name(Resolver *resolver, Str name);

/* Adds a string, or those of a list, to Program.strings. */
void resolver_note_strings(Resolver *resolver, Value constant);

/* The first word of a call. */
Span call_name_span(const Expr *call);

/* Either may be NULL. An expression with a mistake becomes `.`, about which nothing is assumed. */
/* Reports `advice` if `expr` is a constant that is not among `allowed`, which ends with NULL. */
void check_word(Resolver *resolver, const Expr *expr, const char *const *allowed,
                const char *advice);

void resolve_expr(Resolver *resolver, Expr *expr);
void resolve_block(Resolver *resolver, Stmt *block);

/* For an expression that must be a constant. False if it is not. */
bool resolve_constant(Resolver *resolver, Expr *expr);

void resolve_type(Resolver *resolver, Type *type);
void resolve_shape(Resolver *resolver, Decl *shape);

/* Resolves the source, and brings the loop's names into scope. */
void resolve_loop(Resolver *resolver, Loop *loop);

/* Resolves a call of a func or a proc, or an `emit`. If `decl` is NULL, only the arguments. */
void resolve_call(Resolver *resolver, Expr *call);

/* Resolves a call of `table[call->slot]`. False when the number of arguments is wrong. */
bool resolve_builtin_call(Resolver *resolver, Expr *call, const Builtin *table);

/* In resolve_type.c. */

/* Resolves `unlisted(x, SHAPE)`, whose arguments become the one test `x is SHAPE`. */
bool resolve_unlisted(Resolver *resolver, Expr *call);

/* Takes the shape tests among the `and`s of a resolved condition as met, from here on. */
void assume_shapes(Resolver *resolver, const Expr *condition);

/* Warns if a closed shape that is assumed for its base lacks this EXPR_PATH or EXPR_MEMBER. */
void check_against_shapes(Resolver *resolver, const Expr *access);

/* In resolve_methods.c. */

void resolve_methods(Resolver *resolver, Decl *table);
void resolve_method_shapes(Resolver *resolver, const Decl *shapes);

/* The table, if the unresolved `expr` is `TABLE[name]` for a `methods` table. Else NULL. */
Decl *methods_subscripted(Resolver *resolver, const Expr *expr);

/* Turns `TABLE[name].part` into an EXPR_METHOD. Only `is` may ask for a shape. */
bool resolve_method_part(Resolver *resolver, Expr *expr, bool wants_shape);

/* The list that a call of `method_names` stands for, or absent after a mistake. */
Value methods_select(Resolver *resolver, Expr *call);
