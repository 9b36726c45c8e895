/* Adds a pack to a catalog from text, by way of a file that is removed again. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lang/catalog.h"

/* Messages give the file's whole path, which ends in `name`. */
static inline bool add_pack_text(Catalog *catalog, const char *name, Str text, Failure *failure) {
  char folder[] = "/tmp/pack-XXXXXX";
  char path[64];
  if (!mkdtemp(folder) || snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
    abort();
  FILE *file = fopen(path, "wb");
  if (!file || (text.size && fwrite(text.data, text.size, 1, file) != 1) || fclose(file) != 0)
    abort();
  bool is_added = catalog_add_path(catalog, path, failure);
  unlink(path);
  rmdir(folder);
  return is_added;
}
