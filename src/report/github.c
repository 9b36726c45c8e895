/* GitHub workflow commands. The runner shows ten of each level, so the gravest come first. */
#include <inttypes.h>

#include "base/text.h"
#include "engine/diagnostic.h"
#include "report/report.h"

typedef struct {
  Buf unchecked;
  Buf findings[SEVERITY_ERROR + 1];
} GithubState;

static void add_escaped(Buf *out, Str text, const char *special) {
  for (size_t i = 0; i < text.size; i++) {
    if (strchr(special, text.data[i]))
      buf_printf(out, "%%%02X", (unsigned char)text.data[i]);
    else
      buf_add_char(out, text.data[i]);
  }
}

static void add_property(Buf *out, const char *name, const char *value) {
  Buf safe = {0};
  text_add_safe(&safe, str_from(value));
  buf_printf(out, "%s=", name);
  add_escaped(out, buf_str(&safe), "%:,");
  buf_free(&safe);
}

static void open_command(Buf *out, Severity severity, const char *path) {
  buf_printf(out, "::%s ", severity == SEVERITY_NOTE ? "notice" : severity_name(severity));
  add_property(out, "file", strncmp(path, "./", 2) == 0 ? path + 2 : path);
}

/* `message` is safe already, but for its line breaks. */
static void close_command(Buf *out, Str message) {
  buf_add(out, STR("::"));
  add_escaped(out, message, "%\r\n");
  buf_add_char(out, '\n');
}

static void add_annotation(Buf *out, const char *path, const Finding *finding) {
  open_command(out, finding->severity, path);
  buf_printf(out, ",line=%" PRIu64 ",col=%" PRIu32, MAX_OF(finding->location.line, 1),
             MAX_OF(finding->location.column, 1));
  add_property(out, ",title", finding->rule->id);
  Page message = {0};
  diagnostic_add_sentence(&message, finding);
  for (size_t i = 0; i < finding->related_count; i++) {
    buf_add(&message.text, STR("\nnote: "));
    diagnostic_add_related(&message, &finding->related[i]);
  }
  close_command(out, buf_str(&message.text));
  buf_free(&message.text);
}

static void add_file(Report *report, const CheckedFile *file) {
  GithubState *state = report->state;
  for (size_t i = 0; i < file->result.findings.count; i++) {
    const Finding *finding = &file->result.findings.items[i];
    add_annotation(&state->findings[finding->severity], file->path, finding);
  }
  if (file->result.failure.message) {
    open_command(&state->unchecked, SEVERITY_ERROR, file->path);
    add_property(&state->unchecked, ",title", "could not be checked");
    close_command(&state->unchecked, str_from(file->result.failure.message));
  }
}

static void move_to_page(Report *report, Buf *commands) {
  buf_add(&report->page.text, buf_str(commands));
  buf_free(commands);
}

static void finish(Report *report) {
  GithubState *state = report->state;
  move_to_page(report, &state->unchecked);
  for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
    move_to_page(report, &state->findings[severity]);
  report_add_summary(report);
}

const ReportFormat report_github = {
    .name = "github", .state_size = sizeof(GithubState), .add_file = add_file, .finish = finish};
