#include "lang/names.h"

static Space space_of(const Decl *decl) {
  switch (decl->kind) {
  case DECL_RULE:
    return SPACE_RULE;
  case DECL_SHAPE:
    return SPACE_SHAPE;
  case DECL_FUNC:
  case DECL_PROC:
    return SPACE_CALLABLE;
  case DECL_EVENT:
    return SPACE_EVENT;
  case DECL_RECORD:
    return SPACE_RECORD;
  default:
    return SPACE_VALUE;
  }
}

/* Of all the program's declarations with one name, the one that this pack has in this space. */
static Decl *find_among(Decl *namesakes, const Pack *pack, Space space) {
  while (namesakes && !(namesakes->pack == pack && space_of(namesakes) == space))
    namesakes = namesakes->namesake;
  return namesakes;
}

void names_declare(Decl *decl, Diagnostics *diagnostics) {
  Decl **namesakes = MAP_PUT(decl->pack->names, decl->name.text, Decl *);
  const Decl *known = find_among(*namesakes, decl->pack, space_of(decl));
  if (known) {
    decl->is_used = true; /* nothing can use it, which is the same mistake */
    diagnose_error(diagnostics, decl->name, "'%.*s' is declared already, in %s",
                   STR_ARG(decl->name.text), known->name.file->name);
    return;
  }
  decl->namesake = *namesakes;
  *namesakes = decl;
}

bool names_is_offered(const Decl *decl) {
  return decl->is_exported || decl->kind == DECL_RULE || !decl->pack->has_exports;
}

static Decl *namesakes_of(const Pack *pack, Str name) {
  Decl **namesakes = map_get(pack->names, name);
  return namesakes ? *namesakes : NULL;
}

static Decl *find_qualified_rule(const Pack *pack, Str pack_name, Str name) {
  const Pack *owner = pack;
  for (Pack **used = pack->uses; owner && !str_is(pack_name, owner->name);)
    owner = *used++;
  return find_among(namesakes_of(pack, name), owner, SPACE_RULE);
}

Decl *names_find(const Pack *pack, Space space, Str name) {
  const char *slash = space == SPACE_RULE ? str_find(name, STR("/")) : NULL;
  if (slash)
    return find_qualified_rule(pack, str_between(name.data, slash),
                               str_between(slash + 1, name.data + name.size));
  Decl *namesakes = namesakes_of(pack, name);
  Decl *decl = find_among(namesakes, pack, space);
  if (decl || !namesakes)
    return decl;
  for (Pack **used = pack->uses; *used; used++) {
    Decl *found = find_among(namesakes, *used, space);
    if (found && names_is_offered(found))
      return found;
    decl = decl ? decl : found;
  }
  return decl;
}

static void offer_from(const Pack *pack, bool is_own, Space space, Nearest *nearest) {
  bool is_qualified = space == SPACE_RULE && str_find(nearest->wanted, STR("/"));
  for (const Decl *decl = pack->decls; decl; decl = decl->next)
    if (decl->kind >= DECL_RULE && space_of(decl) == space && (is_own || names_is_offered(decl)))
      nearest_offer(nearest, is_qualified ? str_from(decl->rule.id) : decl->name.text);
}

void names_offer(const Pack *pack, Space space, Nearest *nearest) {
  offer_from(pack, true, space, nearest);
  for (Pack **used = pack->uses; *used; used++)
    offer_from(*used, false, space, nearest);
}

void names_offer_builtins(const Builtin *table, Nearest *nearest) {
  for (; table->name; table++)
    nearest_offer(nearest, str_from(table->name));
}
