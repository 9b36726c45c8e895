#include "base/failure.h"

#include <stdlib.h>

#include "base/text.h"

bool fail(Failure *failure, const char *format, ...) {
  if (failure->message)
    return false;
  Buf raw = {0};
  va_list args;
  va_start(args, format);
  buf_vprintf(&raw, format, args);
  va_end(args);

  Buf safe = {0};
  text_add_safe(&safe, buf_str(&raw));
  buf_free(&raw);
  failure->message = buf_take(&safe);
  return false;
}

void failure_clear(Failure *failure) {
  free(failure->message);
  failure->message = NULL;
}
