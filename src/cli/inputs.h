/* The files of one run, in a stable order, each with its settings. */
#pragma once

#include "base/map.h"
#include "cli/config.h"

typedef struct {
  const char *path;
  bool is_named; /* on the command line, rather than found in a folder */
  Settings settings;
  Baseline *baseline; /* NULL for none */
  Failure failure;    /* why it cannot be checked: a folder that cannot be listed, or its config */
} InputFile;

/* Zero it, then set `configs`. */
typedef struct {
  Configs *configs;
  VEC(InputFile) list;
  Paths folders;   /* the named ones */
  size_t excluded; /* files and folders that a config excludes */
  Map seen;        /* each input's size_t number, from 1, by absolute path */
  Arena arena;
} Inputs;

/* Adds a file, "-", or a folder's files by order of name. A file is added only once. */
void inputs_add(Inputs *inputs, const char *path);

/* Adds `path` as a file, whether or not it exists or is excluded. */
void inputs_add_file(Inputs *inputs, const char *path, bool is_named);

/* Only once all are added. */
void inputs_remove(Inputs *inputs, size_t index);

void inputs_free(Inputs *inputs);
