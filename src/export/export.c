#include "export/export.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "export/copy.h"
#include "export/normalize.h"
#include "view/output.h"

/* Notes are left out: they may be about the container, which an export changes. */
static uint64_t times_found(const CheckResult *check, const Rule *rule) {
  const RuleTally *tally = result_tally(check, str_from(rule->id));
  return tally && rule->severity != SEVERITY_NOTE ? tally->found : 0;
}

/* Whether the draft can be read back. */
static bool remark_on_findings(Input *draft, const CheckResult *original, Failure *failure) {
  CheckResult check;
  input_check(draft, (Observer){0}, &check);
  bool is_read = input_was_read(&check, failure);
  VEC_EACH (tally, &original->tallies) {
    const Rule *rule = (*tally)->rule;
    if (is_read && times_found(original, rule) != times_found(&check, rule))
      output_notice("%s: findings of %s go from %" PRIu64 " to %" PRIu64 " in the export",
                    draft->name, rule->id, times_found(original, rule), times_found(&check, rule));
  }
  check_result_free(&check);
  return is_read;
}

/* A record to a line keeps each frame's own bytes, and makes a diff go frame by frame. */
static void wrap_as_fixture(Buf *lines) {
  Buf fixture = {0};
  buf_add(&fixture, STR("{\n  \"fixture_version\": 1,\n  \"frames\": [\n"));
  for (Str rest = buf_str(lines); rest.size;) {
    Str line = str_between(rest.data, str_find(rest, STR("\n")));
    rest = str_after(rest, line.size + 1);
    buf_add(&fixture, STR("    "));
    buf_add(&fixture, line);
    buf_add(&fixture, rest.size ? STR(",\n") : STR("\n"));
  }
  buf_add(&fixture, STR("  ]\n}\n"));
  buf_free(lines);
  *lines = fixture;
}

static bool identify(const char *path, int standard, struct stat *status) {
  return (path ? stat(path, status) : fstat(standard, status)) == 0;
}

bool export_verify_output(const Input *input, const char *path, Failure *failure) {
  const char *name = strcmp(input->name, "-") == 0 ? NULL : input->name;
  struct stat from;
  struct stat to;
  bool is_same = identify(name, STDIN_FILENO, &from) && identify(path, STDOUT_FILENO, &to) &&
                 S_ISREG(from.st_mode) && from.st_dev == to.st_dev && from.st_ino == to.st_ino;
  return !is_same || fail(failure, "%s: an export cannot replace its own input",
                          path ? path : "standard output");
}

static bool write_out(Buf *bytes, const char *path, Failure *failure) {
  if (path)
    return output_replace_file(path, buf_str(bytes), failure);
  if (!isatty(STDOUT_FILENO))
    return output_flush(bytes, failure);
  Buf safe = {0};
  output_add_recorded(&safe, buf_str(bytes), true);
  bool is_done = output_flush(&safe, failure);
  buf_free(&safe);
  return is_done;
}

bool export_save(Input *draft, const ExportOptions *options, const CheckResult *original,
                 Failure *failure) {
  if (options->normalizes && !export_normalize(draft, failure))
    return false;
  if (!options->is_jsonl)
    wrap_as_fixture(&draft->bytes);
  return remark_on_findings(draft, original, failure) &&
         write_out(&draft->bytes, options->path, failure);
}

bool export_run(Input *input, const ExportOptions *options, Failure *failure) {
  if (!export_verify_output(input, options->path, failure))
    return false;
  /* Each rule as its pack has it, so that masking a secret is not taken for losing a finding. */
  input->options.setting_for = NULL;
  CheckResult check;
  Buf lines = {0};
  bool is_read = export_copy(input, !options->keeps_secrets, &lines, &check, failure);
  Input draft = input_draft(input);
  draft.bytes = lines;
  bool is_done = is_read && export_save(&draft, options, &check, failure);
  input_close(&draft);
  check_result_free(&check);
  return is_done;
}
