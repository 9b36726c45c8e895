/* Finds rules by what a user calls them, compiling as few packs as it can. */
#pragma once

#include "base/vec.h"
#include "lang/catalog.h"

typedef VEC(const Rule *) RuleList;

/* A pack's bare name matches all its rules. */
bool rule_glob_matches(const char *glob, const Rule *rule);

/* Appends the rules that match, by the name of their pack and then as the pack orders them. */
bool rules_matching(Catalog *catalog, const char *glob, RuleList *rules, Failure *failure);

/* These fail with a message that starts with `origin` and suggests the nearest name. */
const Rule *rule_require(Catalog *catalog, const char *id, const char *origin, Failure *failure);
bool rule_require_match(Catalog *catalog, const char *glob, const char *origin, Failure *failure);
bool rule_require_pack(Catalog *catalog, const char *name, const char *origin, Failure *failure);
