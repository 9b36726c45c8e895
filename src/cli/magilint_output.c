#include "cli/magilint_output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

static bool fail_to_write(const Output *output, Failure *failure) {
  return fail(failure, "cannot write to %s: %s", output->path ? output->path : "standard output",
              strerror(errno));
}

bool output_open(Output *output, const char *path, Failure *failure) {
  *output = (Output){path, STDOUT_FILENO};
  if (path)
    output->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  /* A file size limit is then a failed write like any other. */
  (void)signal(SIGXFSZ, SIG_IGN);
  return output->fd >= 0 || fail_to_write(output, failure);
}

bool output_send(const Output *output, Page *page, Failure *failure) {
  bool is_sent = io_write_all(output->fd, buf_str(&page->text));
  page->text.size = 0;
  /* Whoever started us may have had the signal ignored. */
  if (!is_sent && errno == EPIPE && !output->path) {
    (void)signal(SIGPIPE, SIG_DFL);
    (void)raise(SIGPIPE);
  }
  return is_sent || fail_to_write(output, failure);
}

bool output_close(Output *output, Failure *failure) {
  return close(output->fd) == 0 || fail_to_write(output, failure);
}

void output_error(const char *message) {
  (void)fprintf(stderr, "magilint: %s\n", message);
}

void output_remark(const char *format, ...) {
  Buf safe = {0};
  va_list args;
  va_start(args, format);
  text_vprintf_safe(&safe, format, args);
  va_end(args);
  output_error(buf_cstr(&safe));
  buf_free(&safe);
}
