#include "lang/schema_file.h"

#include <sys/stat.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "schema/uri.h"
#include "json/compact.h"

enum { QUOTED_WIDTH = 72 };

/* Appends "FILE:LINE:COLUMN: ". */
static void add_place(Buf *out, const SourceFile *source, const char *at) {
  Str before = str_between(source->text.data, at);
  buf_printf(out, "%s:%zu:%zu: ", source->name, 1 + str_count_newlines(before),
             1 + utf8_count(str_last_line(before)));
}

static bool read_text(SourceFile *source, Arena *arena, Buf *problem) {
  struct stat status;
  if (stat(source->name, &status) == 0 && !S_ISREG(status.st_mode)) {
    buf_printf(problem, "%s: not a regular file", source->name);
    return false;
  }
  Buf bytes = {0};
  Failure failure = {0};
  bool is_read = io_read_file(source->name, &bytes, &failure);
  Str text = arena_str(arena, buf_str(&bytes));
  if (is_read && (str_starts_with(text, STR("\xFF\xFE")) || str_starts_with(text, STR("\xFE\xFF"))))
    is_read = fail(&failure, "%s: the file is in UTF-16; save it as UTF-8", source->name);
  if (!is_read)
    buf_add(problem, str_from(failure.message));
  source->text = str_starts_with(text, STR(UTF8_BOM)) ? str_after(text, strlen(UTF8_BOM)) : text;
  failure_clear(&failure);
  buf_free(&bytes);
  return is_read;
}

static const SchemaFile *obtain_file(SchemaFiles *files, Arena *arena, const char *path,
                                     Buf *problem) {
  for (const SchemaFile *file = files->files; file; file = file->next)
    if (strcmp(file->source.name, path) == 0)
      return file;
  SchemaFile file = {.source.name = path, .next = files->files};
  if (!read_text(&file.source, arena, problem))
    return NULL;
  if (json_scan(&file.doc, file.source.text) != SCAN_OK) {
    add_place(problem, &file.source, file.doc.problem_at);
    buf_add(problem, str_from(file.doc.problem));
    json_doc_free(&file.doc);
    return NULL;
  }
  return files->files = arena_copy(arena, &file, sizeof file);
}

static void quote(__attribute__((unused)) void *context, Buf *out, const JsonNode *value) {
  Buf whole = {0};
  json_add_compact(&whole, value);
  text_add_clipped(out, buf_str(&whole), QUOTED_WIDTH);
  buf_free(&whole);
}

static void add_problem(Buf *out, const SchemaFile *file, const Schema *schema) {
  Buf words = {0};
  const JsonNode *node = schema_explain_status(schema, &(SchemaQuoter){quote}, &words);
  if (node)
    add_place(out, &file->source, node->text);
  else
    buf_printf(out, "%s: ", file->source.name);
  buf_add(out, buf_str(&words));
  buf_free(&words);
}

const SchemaShape *schema_files_load(SchemaFiles *files, Arena *arena, const SourceFile *rule_file,
                                     Str reference, Buf *problem) {
  UriReference parts = uri_split_fragment(reference);
  const char *path = arena_str(arena, parts.address).data;
  if (strchr(rule_file->name, '/'))
    path = path_join(arena, path_folder(arena, rule_file->name), path);
  const SchemaFile *file = obtain_file(files, arena, path, problem);
  if (!file)
    return NULL;

  Schema *schema = schema_compile(file->doc.nodes, parts.fragment, SCHEMA_DRAFT_UNSTATED);
  if (schema_status(schema) != SCHEMA_USABLE) {
    add_problem(problem, file, schema);
    schema_free(schema);
    return NULL;
  }
  SchemaShape shape = {file, schema, files->shapes};
  return files->shapes = arena_copy(arena, &shape, sizeof shape);
}

void schema_files_free(SchemaFiles *files) {
  for (SchemaShape *shape = files->shapes; shape; shape = shape->next)
    schema_free(shape->schema);
  for (SchemaFile *file = files->files; file; file = file->next)
    json_doc_free(&file->doc);
}
