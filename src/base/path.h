/* File paths, worked out from their text: no symbolic link is followed. */
#pragma once

#include "base/arena.h"

/* `path` itself when it is absolute. */
const char *path_join(Arena *arena, const char *folder, const char *path);

/* Absolute, with no "." or ".." and no doubled or trailing slash. */
const char *path_absolute(Arena *arena, const char *path);

/* The way from one path_absolute result to another: "a/b", "../c", or "" when they are equal. */
const char *path_relative(Arena *arena, const char *folder, const char *path);

/* Whether `path` is `folder` or lies below it. Both are path_absolute results. */
bool path_is_within(const char *path, const char *folder);

/* What comes before the last slash: "." when there is none, and "/" for the root. */
const char *path_folder(Arena *arena, const char *path);

/* What comes after it. */
const char *path_name(const char *path);

/* Takes the next part between slashes off `path`. Empty when there is none left. */
Str path_next_part(Str *path);
