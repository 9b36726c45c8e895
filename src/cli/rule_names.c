#include "cli/rule_names.h"

#include <fnmatch.h>

#include "base/arena.h"
#include "base/nearest.h"

bool rule_glob_matches(const char *glob, const Rule *rule) {
  return strcmp(glob, rule->pack) == 0 || fnmatch(glob, rule->id, 0) == 0;
}

static const PackInfo *find_pack(const Catalog *catalog, Str name) {
  for (size_t i = 0; i < catalog_count(catalog); i++) {
    if (str_is(name, catalog_pack(catalog, i)->name))
      return catalog_pack(catalog, i);
  }
  return NULL;
}

/* The pack that a glob names outright, or NULL. */
static const PackInfo *pack_of_glob(const Catalog *catalog, const char *glob) {
  return find_pack(catalog, (Str){glob, strcspn(glob, "/")});
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool add_matching(Catalog *catalog, const char *pack, const char *glob, RuleList *rules,
                         Failure *failure) {
  const Program *program = catalog_program(catalog, pack, failure);
  for (size_t i = 0; program && i < program_rule_count(program); i++) {
    const Rule *rule = program_rule(program, i);
    if (strcmp(rule->pack, pack) == 0 && rule_glob_matches(glob, rule))
      VEC_PUSH(rules, rule);
  }
  return program;
}

bool rules_matching(Catalog *catalog, const char *glob, RuleList *rules, Failure *failure) {
  const PackInfo *named = pack_of_glob(catalog, glob);
  if (named)
    return add_matching(catalog, named->name, glob, rules, failure);

  size_t count = catalog_count(catalog);
  const char **names = (const char **)mem_zeroed(count, sizeof(const char *));
  for (size_t i = 0; i < count; i++)
    names[i] = catalog_pack(catalog, i)->name;
  qsort((void *)names, count, sizeof(const char *), compare_names);
  bool is_ok = true;
  for (size_t i = 0; is_ok && i < count; i++)
    is_ok = add_matching(catalog, names[i], glob, rules, failure);
  free((void *)names);
  return is_ok;
}

static bool fail_with_nearest(const Nearest *nearest, const char *origin, const char *problem,
                              Failure *failure) {
  if (nearest->best.size == 0)
    return fail(failure, "%s: %s \"%.*s\"; magilint --list-rules shows them all", origin, problem,
                STR_ARG(nearest->wanted));
  return fail(failure, "%s: %s \"%.*s\"; did you mean \"%.*s\"?", origin, problem,
              STR_ARG(nearest->wanted), STR_ARG(nearest->best));
}

static bool fail_unknown_rule(Catalog *catalog, const char *wanted, bool is_glob,
                              const char *origin, Failure *failure) {
  Nearest nearest = {.wanted = str_from(wanted)};
  Arena arena = {0};
  RuleList all = {0};
  rules_matching(catalog, "*", &all, failure);
  for (size_t i = 0; is_glob && i < catalog_count(catalog); i++) {
    const char *pack = catalog_pack(catalog, i)->name;
    nearest_offer(&nearest,
                  str_from(strchr(wanted, '/') ? arena_printf(&arena, "%s/*", pack) : pack));
  }
  VEC_EACH (rule, &all)
    nearest_offer(&nearest, str_from((*rule)->id));
  fail_with_nearest(&nearest, origin, is_glob ? "no rule matches" : "there is no rule", failure);
  VEC_FREE(&all);
  arena_free(&arena);
  return false;
}

const Rule *rule_require(Catalog *catalog, const char *id, const char *origin, Failure *failure) {
  RuleList rules = {0};
  rules_matching(catalog, id, &rules, failure);
  const Rule *rule = rules.count && strcmp(rules.items[0]->id, id) == 0 ? rules.items[0] : NULL;
  VEC_FREE(&rules);
  if (!rule)
    fail_unknown_rule(catalog, id, false, origin, failure);
  return rule;
}

bool rule_require_match(Catalog *catalog, const char *glob, const char *origin, Failure *failure) {
  const char *rest = glob + strcspn(glob, "/");
  bool is_whole_pack = pack_of_glob(catalog, glob) && (!*rest || strcmp(rest, "/*") == 0);
  if (is_whole_pack || strcmp(glob, "*") == 0)
    return true;
  RuleList rules = {0};
  bool is_found = rules_matching(catalog, glob, &rules, failure) && rules.count;
  VEC_FREE(&rules);
  return is_found || fail_unknown_rule(catalog, glob, true, origin, failure);
}

bool rule_require_pack(Catalog *catalog, const char *name, const char *origin, Failure *failure) {
  Nearest nearest = {.wanted = str_from(name)};
  if (find_pack(catalog, nearest.wanted))
    return true;
  for (size_t i = 0; i < catalog_count(catalog); i++)
    nearest_offer(&nearest, str_from(catalog_pack(catalog, i)->name));
  return fail_with_nearest(&nearest, origin, "there is no pack", failure);
}
