#include "tap/guard.h"

#include <setjmp.h>
#include <unistd.h>

#include "base/mem.h"
#include "tap/warn.h"

/* A jump, because pthread_exit needs memory itself: glibc loads its unwinder on first use. */
static _Thread_local jmp_buf *way_out;

static void on_exhaustion(void) {
  if (way_out)
    longjmp(*way_out, 1);
  tap_say("error: out of memory");
  _exit(EXIT_TAP_FAILED);
}

void guard_install(void) {
  mem_on_exhaustion(on_exhaustion);
}

bool guard_run(void (*work)(void *context), void *context) {
  jmp_buf here;
  if (setjmp(here)) {
    way_out = NULL;
    return false;
  }
  way_out = &here;
  work(context);
  way_out = NULL;
  return true;
}
