/* A compiled program, as the engine sees it. It does not change once it is built. */
#pragma once

#include "base/vec.h"
#include "lang/catalog.h"
#include "lang/diagnostics.h"
#include "lang/syntax.h"

struct Program {
  Arena arena;
  const char *name;
  VEC(Pack *) packs; /* in the order in which they run, the prelude first */
  VEC(Decl *) rules;
  VEC(Decl *) globals;
  VEC(Expr *) detects;
  VEC(Expr *) senders;
  Expr *state_key; /* of `state per`, or NULL */
  Decl *events[EVENT_COUNT];
  uint32_t local_count; /* slot 0 is never used */
  uint32_t field_count; /* of slots, the engine's own included */
  uint32_t path_count;  /* slot 0 is `.` */
  Map names;            /* to the latest Decl of that name, in whichever pack */
  Map field_names;      /* to FieldName */
  Map strings; /* those that it compares with, and its methods' names: each to itself as a Value */
  VEC(Pattern *) patterns;
  SchemaFiles schema_files;
  bool has_probes; /* then it is run by the plain evaluator alone */
  const struct Site *sites;
};

typedef struct {
  const char *name;
  const SourceFile *files;
  size_t file_count;
  const bool *uses; /* by index among the packs that are compiled together */
  Decl *parsed;     /* unless NULL, what the files hold; the program takes them over */
} PackSource;

typedef enum {
  COMPILE_DETECT, /* nothing but the `detect` lines is compiled or checked */
  COMPILE_ALL,
  COMPILE_WITH_PROBES,
} CompileMode;

/* Compiles `packs`, each after those that it uses; the sources must outlast the program.
 * NULL after an error. */
Program *program_compile(const char *name, const PackSource *packs, size_t count, CompileMode mode,
                         Diagnostics *diagnostics);
void program_free(Program *program);
