#include "tap/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/utf8.h"
#include "tap/warn.h"

#define DEFAULT_NAME "trace.zst"
#define EXTENSION ".zst"

enum { MAX_LINKS = 40, PROGRAM_CHARACTERS = 48, PRIVATE_FILE = 0600, PRIVATE_FOLDER = 0700 };

/* The functions that take a `Buf *path` leave the name that they tried last in it. All of them
 * leave the cause of a failure in errno. */

static int create_new(const char *path) {
  return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);
}

static bool names_folder(const char *output) {
  return str_ends_with(str_from(output), STR("/"));
}

/* Renames, or fails with EEXIST. */
static bool move_unless_taken(const char *from, const char *to) {
#ifdef HAVE_RENAMEAT2
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return true;
  if (errno == EEXIST || errno == ENOENT)
    return false;
#endif
  /* An empty file reserves the name. Taps that race this way may leave a number unused. */
  int reserved = create_new(to);
  if (reserved < 0)
    return false;
  close(reserved);
  if (rename(from, to) == 0)
    return true;
  int cause = errno;
  unlink(to);
  errno = cause;
  return false;
}

static bool move_aside(const char *path) {
  Str stem = str_from(path);
  const char *extension = str_ends_with(stem, STR(EXTENSION)) ? EXTENSION : "";
  stem.size -= strlen(extension);
  Buf aside = {0};
  bool is_moved;
  unsigned number = 0;
  do {
    aside.size = 0;
    buf_printf(&aside, "%.*s.%u%s", STR_ARG(stem), ++number, extension);
    is_moved = move_unless_taken(path, buf_cstr(&aside));
  } while (!is_moved && errno == EEXIST);
  int cause = errno;
  buf_free(&aside);
  errno = cause;
  return is_moved || cause == ENOENT; /* another tap was quicker */
}

/* Replaces a symbolic link by what it points to, so that a trace behind it is kept too. */
static bool follow_link(Buf *path) {
  char target[PATH_MAX];
  ssize_t size = readlink(buf_cstr(path), target, sizeof target);
  if (size <= 0)
    return false;
  const char *slash = strrchr(path->data, '/');
  path->size = slash && target[0] != '/' ? (size_t)(slash + 1 - path->data) : 0;
  buf_add(path, (Str){target, (size_t)size});
  return true;
}

/* /dev/stderr and its like stand for an open descriptor, whatever file is behind that. */
static bool names_descriptor(Str path) {
  return str_starts_with(path, STR("/dev/fd/")) || str_starts_with(path, STR("/dev/std")) ||
         str_starts_with(path, STR("/proc/"));
}

static int open_as_it_is(const char *path) {
  return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

static int open_named(Buf *path) {
  for (int links = 0; links < MAX_LINKS;) {
    const char *name = buf_cstr(path);
    if (names_descriptor(buf_str(path)))
      return open_as_it_is(name);
    int fd = create_new(name);
    if (fd >= 0 || errno != EEXIST)
      return fd;
    struct stat info;
    if (lstat(name, &info) != 0) {
      if (errno != ENOENT)
        return -1;
    } else if (S_ISLNK(info.st_mode)) {
      links++;
      if (!follow_link(path))
        return -1;
    } else if (!S_ISREG(info.st_mode)) {
      return open_as_it_is(name);
    } else if (!move_aside(name)) {
      return -1;
    }
  }
  errno = ELOOP;
  return -1;
}

/* `path` ends in a slash. */
static bool make_folders(Buf *path) {
  buf_cstr(path);
  for (char *slash = path->data; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    bool is_there = mkdir(path->data, PRIVATE_FOLDER) == 0 || errno == EEXIST;
    int cause = errno;
    is_there = is_there || access(path->data, F_OK) == 0;
    *slash = '/';
    errno = cause;
    if (!is_there)
      return false;
  }
  return true;
}

/* The names sort by time. */
static int open_in_folder(Buf *path, const char *program) {
  if (!make_folders(path))
    return -1;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  char stamp[32] = "";
  strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&now.tv_sec, &(struct tm){0}));
  size_t folder_size = path->size;
  for (long microsecond = now.tv_nsec / 1000;; microsecond++) {
    path->size = folder_size;
    buf_printf(path, "%s-%06ld-", stamp, microsecond);
    buf_add(path, utf8_prefix(str_from(program), PROGRAM_CHARACTERS));
    buf_add(path, STR(EXTENSION));
    int fd = create_new(buf_cstr(path));
    if (fd >= 0 || errno != EEXIST)
      return fd;
  }
}

/* Clients often start a backend with hardly any environment. */
static const char *home_folder(void) {
  const char *home = getenv("HOME");
  if (home && home[0])
    return home;
  const struct passwd *user = getpwuid(getuid());
  return user ? user->pw_dir : NULL;
}

static int open_in_state_folder(Buf *path, const char *program) {
  int cause = errno;
  const char *state = getenv("XDG_STATE_HOME");
  bool is_set = state && state[0] == '/';
  const char *base = is_set ? state : home_folder();
  if (!base) {
    errno = cause;
    return -1;
  }
  path->size = 0;
  buf_printf(path, "%s%s/magitap/", base, is_set ? "" : "/.local/state");
  return open_in_folder(path, program);
}

static bool report_cannot_create(const char *path) {
  tap_say("error: cannot create %s: %s%s", path, strerror(errno),
          errno == EISDIR ? "; end the name with / to record into a folder" : "");
  return false;
}

bool trace_file_open(TraceFile *file, const char *output, const char *program) {
  *file = (TraceFile){.fd = -1};
  Buf path = {0};
  buf_add(&path, str_from(output ? output : DEFAULT_NAME));
  int fd = names_folder(buf_cstr(&path)) ? open_in_folder(&path, program) : open_named(&path);
  if (fd < 0 && !output) {
    file->fallback_cause = errno;
    fd = open_in_state_folder(&path, program);
  }
  if (fd < 0) {
    report_cannot_create(buf_cstr(&path));
    buf_free(&path);
    return false;
  }
  file->path = buf_take(&path);
  file->fd = fd;
  return true;
}

void trace_file_close(TraceFile *file) {
  if (file->fd >= 0)
    close(file->fd);
  free(file->path);
  *file = (TraceFile){.fd = -1};
}

static bool can_create(Buf *path) {
  const char *name = buf_cstr(path);
  if (names_folder(name))
    return make_folders(path) && access(name, W_OK) == 0;
  struct stat info;
  bool exists = stat(name, &info) == 0;
  if (!exists && errno != ENOENT)
    return false;
  if (exists && S_ISDIR(info.st_mode)) {
    errno = EISDIR;
    return false;
  }
  return access(exists && !S_ISREG(info.st_mode) ? name : dirname(path->data), W_OK) == 0;
}

bool trace_file_prepare(const char *output) {
  if (!output)
    return true;
  Buf path = {0};
  buf_add(&path, str_from(output));
  bool is_ready = can_create(&path) || report_cannot_create(output);
  buf_free(&path);
  return is_ready;
}

void trace_file_announce(const TraceFile *file) {
  if (file->fallback_cause)
    tap_say("warning: cannot create " DEFAULT_NAME " here (%s); recording to %s",
            strerror(file->fallback_cause), file->path);
  else if (isatty(STDERR_FILENO))
    tap_say("recording to %s", file->path);
}
