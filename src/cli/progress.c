#include "cli/progress.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/style.h"

#define ERASE_LINE "\r\033[K"

void progress_start(Progress *progress) {
  *progress = (Progress){.is_wanted = style_is_terminal(STDERR_FILENO),
                         .next_due = clock_now() + SECONDS(1)};
}

void progress_show(Progress *progress, size_t files_done, size_t files) {
  if (!progress->is_wanted || clock_now() < progress->next_due)
    return;
  progress->next_due = clock_now() + MILLISECONDS(PROGRESS_INTERVAL_MS);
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
