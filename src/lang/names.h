/* Which declaration a name means within a pack. */
#pragma once

#include "base/nearest.h"
#include "lang/syntax.h"

/* Each kind of name has a space of its own. */
typedef enum {
  SPACE_RULE = 'r',
  SPACE_VALUE = 'v',
  SPACE_SHAPE = 's',
  SPACE_CALLABLE = 'c',
  SPACE_EVENT = 'e',
} Space;

/* Enters a declaration among the names of its pack. */
bool names_declare(Decl *decl, Failure *failure);

/* Looks in `pack`, then in those that it uses. A rule's name may have "pack/" in front. */
Decl *names_find(const Pack *pack, Space space, Str name);

/* Offers every name of that space which `pack` can see. */
void names_offer(const Pack *pack, Space space, Nearest *nearest);
void names_offer_builtins(const Builtin *table, Nearest *nearest);

/* Records "unknown WHAT 'name'", with the suggestion if there is one. Returns false. */
bool names_fail_unknown(Failure *failure, Span span, const char *what, const Nearest *nearest);
