/* The little of RFC 3986 that `$id` and `$ref` need. URIs are only names here. */
#pragma once

#include "base/arena.h"

typedef struct {
  Str address;  /* all before the "#" */
  Str fragment; /* all after it */
} UriReference;

UriReference uri_split_fragment(Str reference);

/* Resolves `address` against `base`. Neither has a fragment. */
Str uri_resolve(Arena *arena, Str base, Str address);

/* A "%" that starts no escape stands for itself. */
Str uri_percent_decode(Arena *arena, Str text);
