/* Preloaded by test_tap_failures.py, to make the Nth call of one kind fail. Needs glibc. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(*-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

typedef struct {
  long number; /* 0 for never */
  bool lasts;
  atomic_long calls;
} Fault;

static Fault allocation, thread_start, thread_crash, file_close;

static long setting(const char *name) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void) {
  unsetenv("LD_PRELOAD"); /* spares the backend */
  allocation.lasts = setting("FAIL_ALLOCATIONS_FROM");
  allocation.number = setting(allocation.lasts ? "FAIL_ALLOCATIONS_FROM" : "FAIL_ALLOCATION");
  thread_start.number = setting("FAIL_THREAD");
  thread_crash.number = setting("CRASH_AT_THREAD");
  file_close.number = setting("FAIL_FILE_CLOSE");
}

static bool strikes(Fault *fault, int cause) {
  static const char proof[] = "injected\n";
  long call = fault->number ? ++fault->calls : -1;
  if (call == fault->number && write(STDERR_FILENO, proof, sizeof proof - 1) < 0)
    abort();
  bool fails = call == fault->number || (call > fault->number && fault->lasts);
  if (fails)
    errno = cause;
  return fails;
}

void *malloc(size_t size) {
  return strikes(&allocation, ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
  return strikes(&allocation, ENOMEM) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
  return strikes(&allocation, ENOMEM) ? NULL : __libc_realloc(block, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *context) {
  __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
  if (strikes(&thread_crash, 0))
    abort();
  return strikes(&thread_start, EAGAIN) ? EAGAIN : real(thread, attributes, run, context);
}

int close(int fd) {
  struct stat info;
  bool is_file = fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
  int result = (int)syscall(SYS_close, fd);
  return is_file && strikes(&file_close, EIO) ? -1 : result;
}
/* NOLINTEND(*-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
