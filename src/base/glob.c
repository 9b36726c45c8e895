#include "base/glob.h"

#include <fnmatch.h>

#include "base/buf.h"
#include "base/path.h"

static bool is_anchored(const char *glob) {
  const char *slash = strchr(glob, '/');
  return slash && slash[1];
}

static bool part_matches(Str pattern, Str part, Buf *scratch) {
  scratch->size = 0;
  buf_printf(scratch, "%.*s%c%.*s", STR_ARG(pattern), '\0', STR_ARG(part));
  const char *both = buf_cstr(scratch);
  return fnmatch(both, both + pattern.size + 1, 0) == 0;
}

/* Only the latest `**` is ever tried again, which keeps the work to parts times parts. */
bool glob_matches_path(const char *glob, const char *path) {
  Str patterns = str_from(glob);
  Str parts = str_from(path);
  Str retry_patterns = patterns;
  Str retry_parts = is_anchored(glob) ? STR("") : parts;
  Buf scratch = {0};
  Str pattern;
  while ((pattern = path_next_part(&patterns)).size) {
    if (str_is(pattern, "**")) {
      retry_patterns = patterns;
      retry_parts = parts;
    } else if (!str_is(pattern, ".")) {
      Str part = path_next_part(&parts);
      if (part.size && part_matches(pattern, part, &scratch))
        continue;
      if (path_next_part(&retry_parts).size == 0)
        break;
      patterns = retry_patterns;
      parts = retry_parts;
    }
  }
  buf_free(&scratch);
  return pattern.size == 0;
}

const char *glob_root(Arena *arena, const char *glob) {
  if (!is_anchored(glob))
    return ".";
  glob += strspn(glob, "/");
  Str literal = {glob, strcspn(glob, "*?[\\")};
  return path_folder(arena, arena_str(arena, literal).data);
}

size_t glob_precision(const char *glob) {
  size_t precision = !strpbrk(glob, "*?[");
  for (; *glob; glob++)
    precision += *glob != '*';
  return precision;
}
