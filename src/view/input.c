#include "view/input.h"

#include <sys/stat.h>

#include "base/io.h"
#include "view/output.h"

/* Every pack uses this one, and it asks nothing of a frame. */
#define NEUTRAL_PACK "trace"

bool input_open(Input *input, const char *path, CheckOptions options, Failure *failure) {
  *input = (Input){.name = path, .options = options};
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

static void check_once(Input *input, CheckResult *result) {
  *result = (CheckResult){.status = CHECK_FAILED};
  Reader *reader = input->is_held
                       ? reader_open_memory(input->name, buf_str(&input->bytes))
                       : reader_open(input->name, &input->options.reader, &result->failure);
  if (!reader)
    return;
  input->facts = reader_facts(reader);
  check_reader(reader, input->name, &input->options, result);
  input->facts = NULL;
  reader_close(reader);
}

static bool is_recording(const CheckResult *result) {
  Form form = result->facts.form;
  return form == FORM_TRACE || form == FORM_RECORDS || form == FORM_FIXTURE;
}

void input_check(Input *input, Observer observer, CheckResult *result) {
  input->options.observer = observer;
  check_once(input, result);
  if (result->status != CHECK_UNRECOGNISED || !is_recording(result))
    return;
  if (!result->program) {
    check_result_free(result);
    output_remark("%s: no pack knows this protocol, so frames have no labels and no known ids; "
                  "--protocol or --rules names one",
                  input->name);
    input->options.protocol = NEUTRAL_PACK;
    check_once(input, result);
  }
  /* A backend that died before its first frame still left something to look at. */
  if (result->status == CHECK_UNRECOGNISED && result->program) {
    result->status = CHECK_DONE;
    failure_clear(&result->failure);
  }
}

bool input_was_read(const CheckResult *result, Failure *failure) {
  return result->status == CHECK_DONE || fail(failure, "%s", result->failure.message);
}
