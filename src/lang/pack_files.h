/* The files of one pack, and what its heading says: its name and the packs that it uses. */
#pragma once

#include "base/vec.h"
#include "lang/catalog.h"
#include "lang/syntax.h"

typedef struct {
  PackInfo info;
  const SourceFile *files; /* by name */
  size_t file_count;
  const SourceFile *heading; /* the one that has the `pack` line */
  Decl *decls;               /* of that file, as parsed; the detector is made from them */
} PackFiles;

/* Each allocates in `arena`. */

/* The built-in pack whose first file is `embedded_files[*next]`, which is moved past its last. */
bool pack_files_embedded(PackFiles *pack, size_t *next, Arena *arena, Failure *failure);

/* A .rules file, or a folder of them. */
bool pack_files_read(PackFiles *pack, const char *path, Arena *arena, Failure *failure);
