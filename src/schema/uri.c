#include "schema/uri.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/buf.h"

/* Each part keeps its punctuation, so that an empty one is one that is absent. */
typedef struct {
  Str scheme;    /* "https:" */
  Str authority; /* "//example.com" */
  Str path;
  Str query; /* "?a=b" */
} UriParts;

/* The offset of the first of `stops` at or after `from`, or the size if there is none. */
static size_t find_any(Str text, size_t from, const char *stops) {
  while (from < text.size && !(text.data[from] && strchr(stops, text.data[from])))
    from++;
  return from;
}

static Str take(Str *text, size_t size) {
  Str taken = {text->data, size};
  *text = str_after(*text, size);
  return taken;
}

UriReference uri_split_fragment(Str reference) {
  Str address = take(&reference, find_any(reference, 0, "#"));
  return (UriReference){address, str_after(reference, reference.size > 0)};
}

static UriParts split(Str uri) {
  UriParts parts = {0};
  size_t colon = find_any(uri, 0, ":/?");
  if (colon > 0 && colon < uri.size && uri.data[colon] == ':')
    parts.scheme = take(&uri, colon + 1);
  if (str_starts_with(uri, STR("//")))
    parts.authority = take(&uri, find_any(uri, 2, "/?"));
  parts.path = take(&uri, find_any(uri, 0, "?"));
  parts.query = uri;
  return parts;
}

/* Up to and with the last slash. */
static Str folder_of(Str path) {
  while (path.size && path.data[path.size - 1] != '/')
    path.size--;
  return path;
}

/* Appends segments to the path that starts at `root` in `out`, following "." and "..". */
static void add_segments(Buf *out, size_t root, Str path) {
  while (path.size) {
    size_t slash = find_any(path, 0, "/");
    Str name = {path.data, slash};
    Str segment = take(&path, slash + (slash < path.size));
    if (str_is(name, "..") && out->size > root + 1)
      out->size = root + folder_of((Str){out->data + root, out->size - root - 1}).size;
    else if (!str_is(name, "..") && !str_is(name, "."))
      buf_add(out, segment);
  }
}

Str uri_resolve(Arena *arena, Str base, Str address) {
  UriParts old = split(base);
  UriParts given = split(address);
  bool keeps_host = !given.scheme.size && !given.authority.size;
  bool keeps_path = keeps_host && !given.path.size;

  Buf out = {0};
  buf_add(&out, given.scheme.size ? given.scheme : old.scheme);
  buf_add(&out, keeps_host ? old.authority : given.authority);
  size_t root = out.size;
  if (keeps_path)
    buf_add(&out, old.path);
  else if (keeps_host && given.path.data[0] != '/')
    buf_add(&out, old.authority.size && !old.path.size ? STR("/") : folder_of(old.path));
  add_segments(&out, root, given.path);
  buf_add(&out, keeps_path && !given.query.size ? old.query : given.query);

  Str resolved = arena_str(arena, buf_str(&out));
  buf_free(&out);
  return resolved;
}

Str uri_percent_decode(Arena *arena, Str text) {
  char *decoded = arena_alloc(arena, text.size);
  size_t size = 0;
  for (size_t i = 0; i < text.size; i++) {
    const char *at = text.data + i;
    decoded[size] = *at;
    if (*at == '%' && i + 2 < text.size && isxdigit((unsigned char)at[1]) &&
        isxdigit((unsigned char)at[2])) {
      decoded[size] = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
      i += 2;
    }
    size++;
  }
  return (Str){decoded, size};
}
