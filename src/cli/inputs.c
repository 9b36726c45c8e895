#include "cli/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/path.h"

/* Large, never the user's own, and full of JSON. They are searched only when named. */
static const char *const foreign_folders[] = {".git", ".hg", ".svn", ".venv", "node_modules"};

void inputs_add_file(Inputs *inputs, const char *path, bool is_named) {
  Str key = str_from(strcmp(path, "-") == 0 ? path : path_absolute(&inputs->arena, path));
  size_t *number = MAP_PUT(&inputs->seen, key, size_t);
  if (*number) {
    inputs->list.items[*number - 1].is_named |= is_named;
    return;
  }
  InputFile input = {.path = path, .is_named = is_named};
  if (configs_resolve(inputs->configs, path, &input.settings, &input.failure))
    configs_find_baseline(inputs->configs, &input.settings, &input.baseline, &input.failure);
  VEC_PUSH(&inputs->list, input);
  *number = inputs->list.count;
}

static bool is_left_out(Inputs *inputs, const char *path) {
  bool is_excluded = configs_exclude(inputs->configs, path);
  inputs->excluded += is_excluded;
  return is_excluded || configs_is_config(inputs->configs, path) ||
         configs_is_baseline(inputs->configs, path);
}

static int is_worth_a_look(const struct dirent *entry) {
  for (size_t i = 0; i < COUNT_OF(foreign_folders); i++) {
    if (strcmp(entry->d_name, foreign_folders[i]) == 0)
      return false;
  }
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

static void add_folder(Inputs *inputs, const char *folder);

/* A link to a folder could make a loop, and a pipe or a device could keep us waiting for ever.
 * Editors mark a file as open with a link to nothing. */
static void add_entry(Inputs *inputs, const char *path) {
  struct stat status;
  if (is_left_out(inputs, path))
    return;
  if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
    add_folder(inputs, path);
  else if (stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno != ENOENT)
    inputs_add_file(inputs, path, false);
}

static void add_folder(Inputs *inputs, const char *folder) {
  struct dirent **entries;
  int count = scandir(folder, &entries, is_worth_a_look, compare_entries);
  if (count < 0) {
    InputFile input = {.path = folder};
    fail(&input.failure, "%s: %s", folder, strerror(errno));
    VEC_PUSH(&inputs->list, input);
    return;
  }
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    bool is_here = strcmp(folder, ".") == 0 && strcmp(name, "-") != 0;
    add_entry(inputs, is_here ? arena_str(&inputs->arena, str_from(name)).data
                              : path_join(&inputs->arena, folder, name));
    free(entries[i]);
  }
  free((void *)entries);
}

void inputs_add(Inputs *inputs, const char *path) {
  struct stat status;
  bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
  if (exists && S_ISDIR(status.st_mode)) {
    VEC_PUSH(&inputs->folders, path);
    add_folder(inputs, path);
  } else if (!exists || !is_left_out(inputs, path)) {
    inputs_add_file(inputs, path, true);
  }
}

void inputs_remove(Inputs *inputs, size_t index) {
  InputFile *input = &inputs->list.items[index];
  settings_free(&input->settings);
  failure_clear(&input->failure);
  memmove(input, input + 1, (--inputs->list.count - index) * sizeof *input);
}

void inputs_free(Inputs *inputs) {
  while (inputs->list.count)
    inputs_remove(inputs, inputs->list.count - 1);
  VEC_FREE(&inputs->list);
  VEC_FREE(&inputs->folders);
  map_free(&inputs->seen);
  arena_free(&inputs->arena);
}
