#include "lang/pack_files.h"

#include <dirent.h>
#include <errno.h>

#include "base/embedded.h"
#include "base/io.h"
#include "lang/parser.h"

static bool is_rule_file(const char *name) {
  return name[0] != '.' && str_ends_with(str_from(name), STR(".rules"));
}

/* Parses one file, and takes it as the heading if it has the `pack` line. */
static void look_for_heading(PackFiles *pack, const SourceFile *file, Arena *arena,
                             Diagnostics *syntax, Diagnostics *misplaced) {
  Decl *decls = parse_file(file, arena, syntax);
  for (const Decl *decl = decls; decl; decl = decl->next) {
    if (decl->kind == DECL_PACK && pack->heading) {
      diagnose_error(misplaced, decl->name, "this is pack '%s' already; give each its own folder",
                     pack->info.name);
    } else if (decl->kind == DECL_PACK) {
      pack->heading = file;
      pack->decls = decls;
      pack->info.name = arena_str(arena, decl->name.text).data;
      pack->info.title = decl->rule.title;
    }
  }
  for (const Decl *decl = decls; decl; decl = decl->next) {
    if (decl->kind >= DECL_USE && decl->kind <= DECL_HTTP && pack->heading != file)
      diagnose_error(misplaced, decl->name, "this belongs in the file that has the 'pack' line");
    pack->info.is_protocol |= decl->kind == DECL_DETECT;
  }
}

/* Mistakes of syntax are left for the compiler to report with all the others, unless they may be
 * why there is no heading. */
static bool find_heading(PackFiles *pack, const char *path, Arena *arena, Failure *failure) {
  Diagnostics syntax = {0};
  Diagnostics misplaced = {0};
  for (size_t i = 0; i < pack->file_count; i++) {
    const SourceFile *file = &pack->files[i];
    if (!pack->info.is_builtin || str_ends_with(str_from(file->name), STR("/pack.rules")))
      look_for_heading(pack, file, arena, &syntax, &misplaced);
  }
  bool is_found = (pack->heading || diagnostics_pass(&syntax, failure)) &&
                  diagnostics_pass(&misplaced, failure) &&
                  (pack->heading || fail(failure, "%s: no line says pack NAME \"title\"", path));
  free(diagnostics_take(&syntax));
  free(diagnostics_take(&misplaced));
  return is_found;
}

bool pack_files_embedded(PackFiles *pack, size_t *next, Arena *arena, Failure *failure) {
  const EmbeddedFile *first = &embedded_files[*next];
  Str folder = str_between(first->path, strrchr(first->path, '/') + 1);
  size_t count = 0;
  while (first[count].path && str_starts_with(str_from(first[count].path), folder))
    count++;
  *next += count;

  SourceFile *files = arena_alloc(arena, count * sizeof *files);
  *pack = (PackFiles){.info.is_builtin = true, .files = files};
  for (size_t i = 0; i < count; i++)
    if (is_rule_file(first[i].path))
      files[pack->file_count++] = (SourceFile){first[i].path, first[i].text};
  return find_heading(pack, first->path, arena, failure);
}

static bool read_source(SourceFile *file, const char *path, Arena *arena, Failure *failure) {
  Buf text = {0};
  bool is_read = io_read_file(path, &text, failure);
  *file = (SourceFile){arena_str(arena, str_from(path)).data, arena_str(arena, buf_str(&text))};
  buf_free(&text);
  return is_read;
}

static int select_rule_file(const struct dirent *entry) {
  return is_rule_file(entry->d_name);
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

bool pack_files_read(PackFiles *pack, const char *path, Arena *arena, Failure *failure) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, select_rule_file, compare_names);
  if (count < 0 && errno != ENOTDIR)
    return fail(failure, "%s: %s", path, strerror(errno));

  *pack = (PackFiles){.file_count = count < 0 ? 1 : (size_t)count};
  SourceFile *files = arena_alloc(arena, pack->file_count * sizeof *files);
  pack->files = files;
  bool is_read = count < 0 ? read_source(files, path, arena, failure)
                           : count > 0 || fail(failure, "%s: the folder has no .rules file", path);
  const char *slash = str_ends_with(str_from(path), STR("/")) ? "" : "/";
  for (int i = 0; i < count; i++) {
    const char *name = arena_printf(arena, "%s%s%s", path, slash, entries[i]->d_name);
    is_read = is_read && read_source(&files[i], name, arena, failure);
    free(entries[i]);
  }
  free(entries);
  return is_read && find_heading(pack, path, arena, failure);
}
