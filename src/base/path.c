#include "base/path.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"

const char *path_join(Arena *arena, const char *folder, const char *path) {
  if (path[0] == '/' || strcmp(folder, ".") == 0)
    return arena_str(arena, str_from(path)).data;
  const char *slash = str_ends_with(str_from(folder), STR("/")) ? "" : "/";
  return arena_printf(arena, "%s%s%s", folder, slash, path);
}

Str path_next_part(Str *path) {
  while (path->size && path->data[0] == '/')
    *path = str_after(*path, 1);
  Str part = {path->data, 0};
  while (part.size < path->size && part.data[part.size] != '/')
    part.size++;
  *path = str_after(*path, part.size);
  return part;
}

static void add_parts(Buf *out, Str path) {
  for (Str part; (part = path_next_part(&path)).size;) {
    if (str_is(part, "..")) {
      while (out->size && out->data[--out->size] != '/')
        continue;
    } else if (!str_is(part, ".")) {
      buf_printf(out, "/%.*s", STR_ARG(part));
    }
  }
}

const char *path_absolute(Arena *arena, const char *path) {
  Buf out = {0};
  /* When the working folder is gone, no relative path can be opened either. */
  char *working = path[0] == '/' ? NULL : getcwd(NULL, 0);
  if (working)
    add_parts(&out, str_from(working));
  free(working);
  add_parts(&out, str_from(path));
  const char *absolute = out.size ? arena_str(arena, buf_str(&out)).data : "/";
  buf_free(&out);
  return absolute;
}

bool path_is_within(const char *path, const char *folder) {
  size_t size = strlen(folder);
  return strncmp(path, folder, size) == 0 && (size == 1 || path[size] == '/' || !path[size]);
}

const char *path_relative(Arena *arena, const char *folder, const char *path) {
  const char *up = "";
  for (; !path_is_within(path, folder); folder = path_folder(arena, folder))
    up = arena_printf(arena, "../%s", up);
  const char *down = path + strlen(folder);
  return arena_printf(arena, "%s%s", up, down + (down[0] == '/'));
}

const char *path_folder(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash)
    return ".";
  return slash == path ? "/" : arena_str(arena, str_between(path, slash)).data;
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}
