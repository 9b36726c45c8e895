#include "tap/guard.h"

#include <setjmp.h>
#include <unistd.h>

#include "base/mem.h"
#include "tap/warn.h"

/* A jump, because pthread_exit needs memory itself: glibc loads its unwinder on first use. */
static _Thread_local jmp_buf *guarded_call;

static void on_exhaustion(void) {
  if (guarded_call)
    longjmp(*guarded_call, 1);
  tap_say("error: out of memory");
  _exit(EXIT_TAP_FAILED);
}

void guard_install(void) {
  mem_on_exhaustion(on_exhaustion);
}

bool guard_run(void (*work)(void *context), void *context) {
  jmp_buf *outer = guarded_call;
  jmp_buf here;
  if (setjmp(here)) {
    guarded_call = outer;
    return false;
  }
  guarded_call = &here;
  work(context);
  guarded_call = outer;
  return true;
}

typedef struct {
  Buf *buf;
  Str bytes;
} Addition;

static void add(void *context) {
  const Addition *addition = context;
  buf_add(addition->buf, addition->bytes);
}

bool guard_add(Buf *buf, Str bytes) {
  return guard_run(add, &(Addition){buf, bytes});
}
