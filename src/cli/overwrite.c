#include "cli/overwrite.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/job.h"

static bool refuse(Failure *failure, const char *path, const char *what) {
  return fail(failure, "%s is %s, and the report would overwrite it", path, what);
}

static bool is_same_file(const char *path, const struct stat *file) {
  struct stat status;
  return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
         status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

/* An empty file is what the shell leaves for a redirection. */
static bool is_old_report(const LintOptions *options, InputFile *input, const struct stat *file) {
  if (input->is_named || file->st_size == 0)
    return !input->is_named;
  Job job = {.options = options, .input = input};
  job_run(&job);
  bool is_skipped = job.is_skipped;
  job_clear(&job);
  return is_skipped;
}

/* By name, since an input that is followed need not exist yet. */
static bool guard_name(const char *path, Inputs *inputs, Failure *failure) {
  if (configs_is_config(inputs->configs, path))
    return refuse(failure, path, "a config");
  if (configs_is_baseline(inputs->configs, path))
    return refuse(failure, path, "a baseline");
  if (str_ends_with(str_from(path), STR(".rules")))
    return refuse(failure, path, "a rule file");
  if (str_ends_with(str_from(path), STR(".layout")))
    return refuse(failure, path, "a layout");
  const size_t *number = map_get(&inputs->seen, str_from(path_absolute(&inputs->arena, path)));
  return !number || !inputs->list.items[*number - 1].is_named || refuse(failure, path, "an input");
}

bool overwrite_guard(const LintOptions *options, Inputs *inputs, Failure *failure) {
  const char *path = options->output;
  if (path && !guard_name(path, inputs, failure))
    return false;
  struct stat file;
  if ((path ? stat(path, &file) : fstat(STDOUT_FILENO, &file)) != 0 || !S_ISREG(file.st_mode))
    return true;
  for (size_t i = inputs->list.count; i-- > 0;) {
    InputFile *input = &inputs->list.items[i];
    if (!is_same_file(input->path, &file))
      continue;
    if (!is_old_report(options, input, &file))
      return refuse(failure, input->path, "an input");
    inputs_remove(inputs, i);
  }
  return true;
}
