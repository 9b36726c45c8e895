/* Which declaration a name means within a pack. */
#pragma once

#include "lang/diagnostics.h"
#include "lang/syntax.h"

/* Each kind of name has a space of its own. */
typedef enum {
  SPACE_RULE,
  SPACE_VALUE,
  SPACE_SHAPE,
  SPACE_CALLABLE,
  SPACE_EVENT,
  SPACE_RECORD,
} Space;

/* Enters a declaration among the names of its pack. */
void names_declare(Decl *decl, Diagnostics *diagnostics);

/* Whether a pack that uses the declaration's own is meant to see it. */
bool names_is_offered(const Decl *decl);

/* Looks in `pack`, then at what the packs that it uses offer, then at their private names. A rule's
 * name may have "pack/" in front. */
Decl *names_find(const Pack *pack, Space space, Str name);

/* Offers every name of that space which `pack` can see. */
void names_offer(const Pack *pack, Space space, Nearest *nearest);
void names_offer_builtins(const Builtin *table, Nearest *nearest);
