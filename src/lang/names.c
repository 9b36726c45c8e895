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
  default:
    return SPACE_VALUE;
  }
}

static Str key_for(Buf *key, Space space, Str name) {
  buf_add_char(key, (char)space);
  buf_add(key, name);
  return buf_str(key);
}

bool names_declare(Decl *decl, Failure *failure) {
  Buf key = {0};
  Decl **known =
      MAP_PUT(&decl->pack->names, key_for(&key, space_of(decl), decl->name.text), Decl *);
  buf_free(&key);
  if (*known)
    return fail_at(failure, decl->name, "'%.*s' is declared already, in %s",
                   STR_ARG(decl->name.text), (*known)->name.file->name);
  *known = decl;
  return true;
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
  for (Pack **used = pack->uses; !decl && *used; used++)
    decl = find_in(*used, space, name);
  return decl;
}

static void offer_own(const Pack *pack, Space space, Nearest *nearest) {
  bool is_qualified = space == SPACE_RULE && str_find(nearest->wanted, STR("/"));
  for (const Decl *decl = pack->decls; decl; decl = decl->next)
    if (decl->kind >= DECL_RULE && space_of(decl) == space)
      nearest_offer(nearest, is_qualified ? str_from(decl->rule.id) : decl->name.text);
}

void names_offer(const Pack *pack, Space space, Nearest *nearest) {
  offer_own(pack, space, nearest);
  for (Pack **used = pack->uses; *used; used++)
    offer_own(*used, space, nearest);
}

void names_offer_builtins(const Builtin *table, Nearest *nearest) {
  for (; table->name; table++)
    nearest_offer(nearest, str_from(table->name));
}

bool names_fail_unknown(Failure *failure, Span span, const char *what, const Nearest *nearest) {
  if (nearest->best.size == 0)
    return fail_at(failure, span, "unknown %s '%.*s'", what, STR_ARG(nearest->wanted));
  return fail_at(failure, span, "unknown %s '%.*s'; did you mean '%.*s'?", what,
                 STR_ARG(nearest->wanted), STR_ARG(nearest->best));
}
