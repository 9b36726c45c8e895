#include "base/embedded.h"

#include <stdlib.h>

Str embedded_text(const char *path) {
  for (const EmbeddedFile *file = embedded_files; file->path; file++)
    if (strcmp(file->path, path) == 0)
      return file->text;
  abort();
}
