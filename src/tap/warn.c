#include "tap/warn.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

enum { LINE_BYTES = 2048, WRITE_TIMEOUT_MS = 1000 };

void tap_write_stderr(Str text) {
  /* There is nowhere left to report that this failed. */
  if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, WRITE_TIMEOUT_MS) != 0)
    io_write_all(STDERR_FILENO, text);
}

void tap_say(const char *format, ...) {
  char line[LINE_BYTES] = "magitap: ";
  size_t size = strlen(line);
  va_list args;
  va_start(args, format);
  vsnprintf(line + size, sizeof line - size, format, args);
  va_end(args);

  for (; line[size]; size++)
    if ((unsigned char)line[size] < ' ' || line[size] == '\x7f' ||
        text_completes_command((Str){line, size}, (unsigned char)line[size]))
      line[size] = '?';
  line[size++] = '\n';
  tap_write_stderr((Str){line, size});
}

void tap_say_not_recording(const char *trace, const char *cause) {
  tap_say("warning: %s: %s; the rest is not recorded", trace, cause);
}
