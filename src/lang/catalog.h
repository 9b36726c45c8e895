/* The rule language, from text to a program that the engine can run.
 *
 * A *pack* is one .rules file or a folder of them. The *catalog* knows all packs, the built-in ones
 * and the user's. A *program* is one pack compiled together with all that runs beside it, in these
 * steps: the parser (parse_*.c) builds the tree of syntax.h; the resolver (resolve_*.c) binds its
 * names; infer.c works out what each name can hold, which fields.c and operands.c use to find more
 * mistakes. The engine takes it from there.
 *
 * A built-in pack is compiled only when it is needed. Once the user's packs are in, any thread may
 * use the catalog, and all that it returns lasts until it is freed. */
#pragma once

#include "base/failure.h"
#include "base/http_terms.h"
#include "lang/rule.h"

typedef struct Catalog Catalog;

/* One pack compiled with all that runs beside it: what it uses, what extends it, and the packs
 * that are always on. */
typedef struct Program Program;

typedef struct {
  const char *name;
  const char *title;
  bool is_protocol; /* it has a `detect` */
  bool is_builtin;
} PackInfo;

Catalog *catalog_new(void);
void catalog_free(Catalog *catalog);

/* Makes its programs fit for tracing rules. Call it before any is compiled. */
void catalog_add_probes(Catalog *catalog);

/* Adds the pack in a .rules file or a folder of them. Add all, then call catalog_verify. */
bool catalog_add_path(Catalog *catalog, const char *path, Failure *failure);

/* Compiles the user's packs, so that their mistakes show before any input is read. Call it once.
 * The failure lists them all. */
bool catalog_verify(Catalog *catalog, Failure *failure);

/* What catalog_verify warned of in packs that did load, safe to print; or NULL. */
const char *catalog_warnings(const Catalog *catalog);

size_t catalog_count(const Catalog *catalog);
const PackInfo *catalog_pack(const Catalog *catalog, size_t index);

/* NULL for a mistake in a pack, or for an unknown name, when the message suggests the nearest. */
const Program *catalog_program(Catalog *catalog, const char *name, Failure *failure);

/* The `http` lines of all packs. */
const HttpTerms *catalog_http_terms(const Catalog *catalog);

/* For the engine: only the `detect` of a protocol pack, which is quick to compile. */
const Program *catalog_detector(Catalog *catalog, size_t index, Failure *failure);

/* Whether the first pack uses the second, directly or not. */
bool catalog_uses(const Catalog *catalog, size_t user, size_t used);

const char *program_name(const Program *program);

/* The rules of all its packs, in order of pack, file name and source. */
size_t program_rule_count(const Program *program);
const Rule *program_rule(const Program *program, size_t index);
