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

static Str key_for(Buf *key, Space space, Str name) {
  buf_add_char(key, (char)space);
  buf_add(key, name);
  return buf_str(key);
}

void names_declare(Decl *decl, Diagnostics *diagnostics) {
  Buf key = {0};
  Decl **known =
      MAP_PUT(&decl->pack->names, key_for(&key, space_of(decl), decl->name.text), Decl *);
  buf_free(&key);
  decl->is_used |= *known != NULL; /* nothing can use it, which is the same mistake */
  if (*known)
    diagnose_error(diagnostics, decl->name, "'%.*s' is declared already, in %s",
                   STR_ARG(decl->name.text), (*known)->name.file->name);
  else
    *known = decl;
}

bool names_is_offered(const Decl *decl) {
  return decl->is_exported || decl->kind == DECL_RULE || !decl->pack->has_exports;
}

static Decl *find_in(const Pack *pack, Space space, Str name) {
  Str pack_name = str_from(pack->name);
  if (str_starts_with(name, pack_name) &&
      str_starts_with(str_after(name, pack_name.size), STR("/")))
    name = str_after(name, pack_name.size + 1);
  Buf key = {0};
  Decl **found = map_get(&pack->names, key_for(&key, space, name));
  buf_free(&key);
  return found ? *found : NULL;
}

Decl *names_find(const Pack *pack, Space space, Str name) {
  Decl *decl = find_in(pack, space, name);
  if (decl)
    return decl;
  for (Pack **used = pack->uses; *used; used++) {
    Decl *found = find_in(*used, space, name);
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
