#include "view/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"
#include "secrets/secrets.h"

enum { WORTH_A_WRITE = 64 * 1024 };

bool output_flush(Buf *text, Failure *failure) {
  if (!failure->message && !io_write_all(STDOUT_FILENO, buf_str(text)))
    fail(failure, "standard output: %s", strerror(errno));
  text->size = 0;
  return !failure->message;
}

bool output_flush_if_full(Buf *text, Failure *failure) {
  return text->size < WORTH_A_WRITE || output_flush(text, failure);
}

void output_add_recorded(Buf *out, Str bytes, bool is_for_terminal) {
  if (!is_for_terminal) {
    buf_add(out, bytes);
    return;
  }
  for (const char *end; (end = str_find(bytes, STR("\n")));) {
    Str line = str_between(bytes.data, end);
    text_add_safe(out, line);
    buf_add_char(out, '\n');
    bytes = str_after(bytes, line.size + 1);
  }
  text_add_safe(out, bytes);
}

void output_notice(const char *format, ...) {
  Buf line = {0};
  buf_add(&line, STR("magitrace: "));
  va_list args;
  va_start(args, format);
  text_vprintf_safe(&line, format, args);
  va_end(args);
  buf_add_char(&line, '\n');
  io_write_all(STDERR_FILENO, buf_str(&line)); /* there is nowhere left to report a failure */
  buf_free(&line);
}

void output_report(const Failure *failure) {
  Buf text = {0};
  buf_printf(&text, "magitrace: error: %s\n", failure->message);
  secrets_mask_all(text.data, text.size); /* it may quote the trace */
  io_write_all(STDERR_FILENO, buf_str(&text));
  buf_free(&text);
}

/* Closes `fd` either way. On false, errno has the cause. */
static bool write_and_close(int fd, Str bytes) {
  if (fd < 0)
    return false;
  if (io_write_all(fd, bytes))
    return close(fd) == 0;
  int cause = errno;
  close(fd);
  errno = cause;
  return false;
}

static mode_t mode_for_new_file(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/* Signals wait meanwhile, so that Ctrl-C cannot leave the temporary file behind. */
static bool write_then_rename(const char *path, mode_t mode, Str bytes) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);

  Buf name = {0};
  buf_printf(&name, "%s.XXXXXX", path);
  char *temporary = buf_take(&name);
  int fd = mkstemp(temporary);
  bool is_done =
      write_and_close(fd, bytes) && chmod(temporary, mode) == 0 && rename(temporary, path) == 0;
  int cause = errno;
  if (!is_done && fd >= 0)
    unlink(temporary);
  free(temporary);

  sigprocmask(SIG_SETMASK, &before, NULL);
  errno = cause;
  return is_done;
}

bool output_replace_file(const char *path, Str bytes, Failure *failure) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  char *target = exists ? realpath(path, NULL) : NULL; /* a symbolic link stays one */
  mode_t mode = exists ? old.st_mode & 0777 : mode_for_new_file();
  bool is_done = exists && !S_ISREG(old.st_mode)
                     ? write_and_close(open(path, O_WRONLY | O_CLOEXEC), bytes)
                     : write_then_rename(target ? target : path, mode, bytes);
  if (!is_done)
    fail(failure, "%s: %s", path, strerror(errno));
  free(target);
  return is_done;
}
