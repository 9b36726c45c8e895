#include "base/failure.h"

#include <stdlib.h>

#include "base/text.h"

bool fail(Failure *failure, const char *format, ...) {
  if (failure->message)
    return false;
  Buf safe = {0};
  va_list args;
  va_start(args, format);
  text_vprintf_safe(&safe, format, args);
  va_end(args);
  failure->message = buf_take(&safe);
  return false;
}

void failure_clear(Failure *failure) {
  free(failure->message);
  failure->message = NULL;
}
