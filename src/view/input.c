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

static Reader *open_reader(const Input *input, Failure *failure) {
  return input->is_held ? reader_open_memory(input->name, buf_str(&input->bytes))
                        : reader_open(input->name, &input->options.reader, failure);
}

Records *input_records(const Input *input, Failure *failure) {
  return input->is_held ? records_open_memory(input->name, buf_str(&input->bytes))
                        : records_open(input->name, &input->options.reader, failure);
}

static void check_once(Input *input, CheckResult *result) {
  *result = (CheckResult){.status = CHECK_FAILED};
  Reader *reader = open_reader(input, &result->failure);
  if (!reader)
    return;
  input->facts = reader_facts(reader);
  check_reader(reader, input->name, &input->options, result);
  input->facts = NULL;
  reader_close(reader);
}

/* Shows the observer each item ahead of the first frame. True when the input ends there. */
static bool read_up_to_frame(const Input *input, Observer observer) {
  Failure failure = {0};
  Reader *reader = open_reader(input, &failure);
  ReadStatus status = READ_FAILED;
  Item item;
  while (reader && (status = reader_next(reader, &item, &failure)) == READ_OK &&
         item.kind != ITEM_FRAME)
    if (observer.on_item)
      observer.on_item(observer.context, &item);
  if (reader)
    reader_close(reader);
  failure_clear(&failure);
  return status == READ_END;
}

/* There is nothing to check when a backend dies before its first frame, but much to look at. */
static void read_without_frames(Input *input, Observer observer, CheckResult *result) {
  failure_clear(&result->failure);
  result->program = catalog_program(input->options.catalog, NEUTRAL_PACK, &result->failure);
  if (!result->program)
    return;
  result->status = CHECK_DONE;
  input->facts = &result->facts;
  if (observer.on_start)
    observer.on_start(observer.context, result->program);
  read_up_to_frame(input, observer);
  input->facts = NULL;
}

static bool is_recording(const CheckResult *result) {
  Form form = result->facts.form;
  return result->text_bytes && (form == FORM_TRACE || form == FORM_RECORDS || form == FORM_FIXTURE);
}

void input_check(Input *input, Observer observer, CheckResult *result) {
  input->options.observer = observer;
  check_once(input, result);
  if (result->program) {
    input->options.protocol = program_name(result->program);
  } else if (is_recording(result) && read_up_to_frame(input, (Observer){0})) {
    read_without_frames(input, observer, result);
  } else if (is_recording(result) && result->status == CHECK_UNRECOGNISED) {
    output_notice("%s: no pack knows this protocol, so frames have no labels and no known ids; "
                  "--protocol or --rules names one",
                  input->name);
    input->options.protocol = NEUTRAL_PACK;
    check_result_free(result);
    check_once(input, result);
  }
}

bool input_was_read(const CheckResult *result, Failure *failure) {
  return result->status == CHECK_DONE || fail(failure, "%s", result->failure.message);
}

const char *input_protocol(const CheckResult *result) {
  const char *name = program_name(result->program);
  return strcmp(name, NEUTRAL_PACK) == 0 ? NULL : name;
}
