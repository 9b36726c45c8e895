#include "lang/catalog.h"

#include <pthread.h>

#include "base/embedded.h"
#include "lang/pack_files.h"
#include "lang/program.h"

/* Every pack uses this one. It and the other built-in packs with no `detect` are always on. */
static const char base_pack[] = "trace";

typedef struct {
  PackFiles files;
  Program *program, *detector; /* NULL until needed */
} Entry;

struct Catalog {
  Arena arena;
  VEC(Entry) entries;
  pthread_mutex_t lock; /* held while compiling */
  Failure broken;       /* a mistake in a built-in pack's heading */
  CompileMode mode;
  HttpTerms http_terms;
  char *warnings; /* from catalog_verify */
};

/* The packs of one program, as indexes of entries, each after those that it uses. */
typedef struct {
  VEC(size_t) order;
  enum { LEFT_OUT, ENTERED, INCLUDED } * progress;
} Lineup;

static Entry *find_entry(const Catalog *catalog, Str name) {
  VEC_EACH (entry, &catalog->entries)
    if (str_is(name, entry->files.info.name))
      return entry;
  return NULL;
}

static size_t index_of(const Catalog *catalog, const Entry *entry) {
  return (size_t)(entry - catalog->entries.items);
}

static Nearest nearest_pack(const Catalog *catalog, Str name) {
  Nearest nearest = {.wanted = name};
  VEC_EACH (entry, &catalog->entries)
    nearest_offer(&nearest, str_from(entry->files.info.name));
  return nearest;
}

static void collect_http_terms(Catalog *catalog) {
  catalog->http_terms.count = 0;
  VEC_EACH (entry, &catalog->entries)
    for (const Decl *decl = entry->files.decls; decl; decl = decl->next)
      if (decl->kind == DECL_HTTP)
        VEC_PUSH(&catalog->http_terms, decl->http);
}

const HttpTerms *catalog_http_terms(const Catalog *catalog) {
  return &catalog->http_terms;
}

Catalog *catalog_new(void) {
  Catalog *catalog = MEM_NEW(Catalog);
  catalog->mode = COMPILE_ALL;
  pthread_mutex_init(&catalog->lock, NULL);
  for (size_t next = 0; embedded_files[next].path;) {
    Entry entry = {0};
    if (!str_starts_with(str_from(embedded_files[next].path), STR("rules/")))
      next++;
    else if (pack_files_embedded(&entry.files, &next, &catalog->arena, &catalog->broken))
      VEC_PUSH(&catalog->entries, entry);
  }
  collect_http_terms(catalog);
  return catalog;
}

void catalog_free(Catalog *catalog) {
  if (!catalog)
    return;
  VEC_EACH (entry, &catalog->entries) {
    program_free(entry->program);
    program_free(entry->detector);
  }
  VEC_FREE(&catalog->entries);
  VEC_FREE(&catalog->http_terms);
  failure_clear(&catalog->broken);
  free(catalog->warnings);
  arena_free(&catalog->arena);
  pthread_mutex_destroy(&catalog->lock);
  free(catalog);
}

void catalog_add_probes(Catalog *catalog) {
  catalog->mode = COMPILE_WITH_PROBES;
}

/* A user's pack takes the place of a built-in one of its name, so that one can be worked on. */
static bool add_entry(Catalog *catalog, const PackFiles *files, Failure *failure) {
  Entry *known = find_entry(catalog, str_from(files->info.name));
  if (!known)
    VEC_PUSH(&catalog->entries, (Entry){.files = *files});
  else if (known->files.info.is_builtin)
    known->files = *files;
  else if (!str_equal(known->files.heading->text, files->heading->text))
    return fail(failure, "%s: pack '%s' was loaded already, from %s", files->heading->name,
                files->info.name, known->files.heading->name);
  collect_http_terms(catalog);
  return true;
}

bool catalog_add_path(Catalog *catalog, const char *path, Failure *failure) {
  PackFiles files;
  return pack_files_read(&files, path, &catalog->arena, failure) &&
         add_entry(catalog, &files, failure);
}

size_t catalog_count(const Catalog *catalog) {
  return catalog->entries.count;
}

const PackInfo *catalog_pack(const Catalog *catalog, size_t index) {
  return &catalog->entries.items[index].files.info;
}

static Lineup lineup_new(const Catalog *catalog) {
  Lineup lineup = {0};
  lineup.progress = mem_zeroed(catalog->entries.count, sizeof *lineup.progress);
  return lineup;
}

static void lineup_free(Lineup *lineup) {
  VEC_FREE(&lineup->order);
  free(lineup->progress);
}

/* Adds a pack after all that it uses. */
static bool include(const Catalog *catalog, Lineup *lineup, size_t index,
                    Diagnostics *diagnostics) {
  if (lineup->progress[index] != LEFT_OUT)
    return true;
  lineup->progress[index] = ENTERED;
  for (const Decl *use = catalog->entries.items[index].files.decls; use; use = use->next) {
    if (use->kind != DECL_USE)
      continue;
    const Entry *used = find_entry(catalog, use->name.text);
    if (!used) {
      Nearest nearest = nearest_pack(catalog, use->name.text);
      diagnose_unknown(diagnostics, use->name, "pack", &nearest);
      return false;
    }
    if (lineup->progress[index_of(catalog, used)] == ENTERED) {
      diagnose_error(diagnostics, use->name, "packs cannot use each other in a circle");
      return false;
    }
    if (!include(catalog, lineup, index_of(catalog, used), diagnostics))
      return false;
  }
  lineup->progress[index] = INCLUDED;
  VEC_PUSH(&lineup->order, index);
  return true;
}

bool catalog_uses(const Catalog *catalog, size_t user, size_t used) {
  Lineup lineup = lineup_new(catalog);
  Diagnostics left_for_compiling = {0};
  include(catalog, &lineup, user, &left_for_compiling);
  free(diagnostics_take(&left_for_compiling));
  bool is_used = user != used && lineup.progress[used] == INCLUDED;
  lineup_free(&lineup);
  return is_used;
}

/* A pack with no `detect` joins every program that has all the protocols which it uses, unless it
 * uses none and is only there for another pack to use. */
static bool joins(const Catalog *catalog, const Lineup *lineup, size_t index) {
  if (catalog_pack(catalog, index)->is_protocol)
    return false;
  bool extends = false;
  bool is_library = false;
  for (size_t other = 0; other < catalog->entries.count; other++) {
    if (catalog_pack(catalog, other)->is_protocol && catalog_uses(catalog, index, other)) {
      if (lineup->progress[other] != INCLUDED)
        return false;
      extends = true;
    }
    is_library |= catalog_uses(catalog, other, index);
  }
  return extends || !is_library;
}

static bool line_up(const Catalog *catalog, Lineup *lineup, size_t index,
                    Diagnostics *diagnostics) {
  bool is_sound = include(catalog, lineup,
                          index_of(catalog, find_entry(catalog, str_from(base_pack))), diagnostics);
  for (size_t i = 0; i < catalog->entries.count && is_sound; i++)
    if (catalog_pack(catalog, i)->is_builtin && !catalog_pack(catalog, i)->is_protocol)
      is_sound = include(catalog, lineup, i, diagnostics);
  is_sound = is_sound && include(catalog, lineup, index, diagnostics);
  for (size_t i = 0; i < catalog->entries.count && is_sound; i++)
    if (lineup->progress[i] == LEFT_OUT && joins(catalog, lineup, i))
      is_sound = include(catalog, lineup, i, diagnostics);
  return is_sound;
}

static Program *compile_lineup(const Catalog *catalog, const Lineup *lineup, const char *name,
                               Diagnostics *diagnostics) {
  Arena scratch = {0};
  const size_t *order = lineup->order.items;
  PackSource *sources = arena_alloc(&scratch, lineup->order.count * sizeof *sources);
  for (size_t i = 0; i < lineup->order.count; i++) {
    bool *uses = arena_alloc(&scratch, i);
    for (size_t earlier = 0; earlier < i; earlier++)
      uses[earlier] = earlier == 0 || catalog_uses(catalog, order[i], order[earlier]);
    const PackFiles *files = &catalog->entries.items[order[i]].files;
    sources[i] = (PackSource){files->info.name, files->files, files->file_count, uses};
  }
  Program *program =
      program_compile(name, sources, lineup->order.count, catalog->mode, diagnostics);
  arena_free(&scratch);
  return program;
}

static bool is_whole(const Catalog *catalog, Failure *failure) {
  if (catalog->broken.message && !failure->message)
    failure->message = mem_strdup(catalog->broken.message);
  return !catalog->broken.message;
}

static const Program *compile_entry(Catalog *catalog, Entry *entry, Diagnostics *diagnostics) {
  pthread_mutex_lock(&catalog->lock);
  if (!entry->program) {
    Lineup lineup = lineup_new(catalog);
    if (line_up(catalog, &lineup, index_of(catalog, entry), diagnostics))
      entry->program = compile_lineup(catalog, &lineup, entry->files.info.name, diagnostics);
    lineup_free(&lineup);
  }
  const Program *program = entry->program;
  pthread_mutex_unlock(&catalog->lock);
  return program;
}

static const Program *compile_detector(Catalog *catalog, Entry *entry, Diagnostics *diagnostics) {
  pthread_mutex_lock(&catalog->lock);
  if (!entry->detector) {
    PackSource heading = {entry->files.info.name, entry->files.heading, 1, NULL};
    /* A user's pack may fail here, and then be tried again. */
    heading.parsed = entry->files.info.is_builtin ? entry->files.decls : NULL;
    entry->detector = program_compile(heading.name, &heading, 1, COMPILE_DETECT, diagnostics);
  }
  const Program *detector = entry->detector;
  pthread_mutex_unlock(&catalog->lock);
  return detector;
}

/* Any warnings were given by catalog_verify. */
static const Program *unless_failed(const Program *program, Diagnostics *diagnostics,
                                    Failure *failure) {
  diagnostics_pass(diagnostics, failure);
  free(diagnostics_take(diagnostics));
  return program;
}

const Program *catalog_program(Catalog *catalog, const char *name, Failure *failure) {
  if (!is_whole(catalog, failure))
    return NULL;
  Entry *entry = find_entry(catalog, str_from(name));
  if (!entry) {
    Str best = nearest_pack(catalog, str_from(name)).best;
    fail(failure, "unknown pack '%s'%s%.*s%s", name, best.size ? "; did you mean '" : "",
         STR_ARG(best), best.size ? "'?" : "");
    return NULL;
  }
  Diagnostics diagnostics = {0};
  return unless_failed(compile_entry(catalog, entry, &diagnostics), &diagnostics, failure);
}

const Program *catalog_detector(Catalog *catalog, size_t index, Failure *failure) {
  Diagnostics diagnostics = {0};
  return unless_failed(compile_detector(catalog, &catalog->entries.items[index], &diagnostics),
                       &diagnostics, failure);
}

bool catalog_verify(Catalog *catalog, Failure *failure) {
  Diagnostics diagnostics = {0};
  VEC_EACH (entry, &catalog->entries)
    if (!entry->files.info.is_builtin && compile_entry(catalog, entry, &diagnostics))
      compile_detector(catalog, entry, &diagnostics);
  if (!diagnostics_pass(&diagnostics, failure))
    return false;
  catalog->warnings = diagnostics_take(&diagnostics);
  return is_whole(catalog, failure);
}

const char *catalog_warnings(const Catalog *catalog) {
  return catalog->warnings;
}
