#include "cli/progress.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "base/style.h"

#define ERASE_LINE "\r\033[K"

enum { QUIET_MS = 1000 };

static int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_start(Progress *progress) {
  *progress =
      (Progress){.is_wanted = style_is_terminal(STDERR_FILENO), .next_due = now_ms() + QUIET_MS};
}

void progress_show(Progress *progress, size_t files_done, size_t files) {
  if (!progress->is_wanted || now_ms() < progress->next_due)
    return;
  progress->next_due = now_ms() + PROGRESS_INTERVAL_MS;
  Buf line = {0};
  buf_add(&line, STR(ERASE_LINE "Checking: "));
  if (files > 1)
    buf_printf(&line, "%zu of %zu files, ", files_done, files);
  buf_printf(&line, "%" PRIu64 " frames", (uint64_t)atomic_load(&progress->frames));
  progress->is_wanted = progress->is_shown = io_write_all(STDERR_FILENO, buf_str(&line));
  buf_free(&line);
}

void progress_hide(Progress *progress) {
  if (progress->is_shown)
    progress->is_wanted = io_write_all(STDERR_FILENO, STR(ERASE_LINE));
  progress->is_shown = false;
}
