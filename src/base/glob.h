/* Patterns for paths, as in a .gitignore file but without negation. */
#pragma once

#include "base/arena.h"

/* Whether `glob` matches the relative `path` or a folder that it lies in. `*`, `?` and `[...]` stay
 * within one part, and `**` stands for any number of parts. A glob with no slash before its end
 * matches at any depth. */
bool glob_matches_path(const char *glob, const char *path);

/* The relative folder that holds all that `glob` can match. */
const char *glob_root(Arena *arena, const char *glob);

/* Ranks globs by how much they say: their characters other than `*`, and one more if they have no
 * wildcard at all. */
size_t glob_precision(const char *glob);
