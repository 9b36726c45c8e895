/* One .magilint.json, read and checked for form. Whether its rule names exist is for config.h. */
#pragma once

#include "cli/settings.h"

typedef VEC(const char *) Globs;

typedef struct {
  Globs files;
  Settings settings;
  const char *origin; /* its place in the file */
  bool has_matched;
} Override;

typedef struct {
  Settings settings;
  Globs exclude;
  VEC(Override) overrides;
} ConfigFile;

/* Texts go into `arena`. Free the config whatever the outcome. */
bool config_file_read(ConfigFile *config, const char *path, Arena *arena, Failure *failure);
void config_file_free(ConfigFile *config);
