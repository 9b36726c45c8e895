/* Shapes that a pack takes from JSON Schema files. */
#pragma once

#include "lang/source.h"
#include "schema/schema.h"
#include "json/scan.h"

/* A file is read once, however many shapes point into it. */
typedef struct SchemaFile {
  SourceFile source; /* without a byte order mark */
  JsonDoc doc;
  struct SchemaFile *next;
} SchemaFile;

typedef struct SchemaShape {
  const SchemaFile *file;
  Schema *schema; /* usable */
  struct SchemaShape *next;
} SchemaShape;

/* Those of one program. A zeroed one is empty. */
typedef struct {
  SchemaFile *files;
  SchemaShape *shapes;
} SchemaFiles;

/* `reference` is a path from the folder of `rule_file`, and may end in "#" and a fragment. NULL
 * when the file cannot be read or used: `problem` then gets its name, the place and the cause. */
const SchemaShape *schema_files_load(SchemaFiles *files, Arena *arena, const SourceFile *rule_file,
                                     Str reference, Buf *problem);
void schema_files_free(SchemaFiles *files);
