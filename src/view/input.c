#include "view/input.h"

#include <sys/stat.h>

#include "base/io.h"
#include "view/output.h"

bool input_open(Input *input, const char *path, CheckOptions options, Failure *failure) {
  *input = (Input){.name = path, .options = options};
  input->options.accepts_unknown = true;
  input->options.reader.read_ahead = true;
  struct stat status;
  if (strcmp(path, "-") == 0) {
    input->is_held = true;
    return io_read_fd(STDIN_FILENO, path, &input->bytes, failure);
  }
  input->is_held = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
  return !input->is_held || io_read_file(path, &input->bytes, failure);
}

void input_close(Input *input) {
  buf_free(&input->bytes);
}

Input input_draft(const Input *input) {
  Input draft = {input->name, input->options, .is_held = true, .was_checked = true};
  draft.options.reader = (ReaderOptions){.http = input->options.reader.http};
  return draft;
}

Reader *input_reader(const Input *input, Failure *failure) {
  const ReaderOptions *options = &input->options.reader;
  return input->is_held ? reader_open_memory(input->name, buf_str(&input->bytes), options)
                        : reader_open(input->name, options, failure);
}

static void learn_protocol(Input *input, const CheckResult *result) {
  bool has_unknown = false;
  bool has_others = false;
  VEC_EACH (connection, &result->connections) {
    has_unknown |= connection->frames && !protocol_name(connection->protocol->program);
    has_others |= connection->frames && connection->protocol->program != result->program;
  }
  if (has_unknown && !input->options.protocol)
    output_notice("%s: no pack knows %s, so frames have no labels and no known ids; "
                  "--protocol or --rules names one",
                  input->name, has_others ? "the protocol of some connections" : "this protocol");
  if (!has_others)
    input->options.protocol = program_name(result->program);
}

void input_check(Input *input, Observer observer, CheckResult *result) {
  *result = (CheckResult){.status = CHECK_FAILED};
  Reader *reader = input_reader(input, &result->failure);
  if (!reader)
    return;
  CheckOptions options = input->options;
  options.observer = observer;
  check_reader(reader, input->name, &options, result);
  reader_close(reader);
  if (result->program && !input->was_checked)
    learn_protocol(input, result);
  input->was_checked = true;
}

bool input_was_read(const CheckResult *result, Failure *failure) {
  return result->status == CHECK_DONE || fail(failure, "%s", result->failure.message);
}
