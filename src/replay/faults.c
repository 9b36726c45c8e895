#include "replay/faults.h"

#include "base/clock.h"
#include "base/str.h"

enum { MOST_DIGITS = 12 };

static const char *const fault_names[] = {
    [FAULT_DROP] = "drop",    [FAULT_REPEAT] = "repeat",     [FAULT_SWAP] = "swap",
    [FAULT_DELAY] = "delay=", [FAULT_SPLIT] = "split",       [FAULT_NOISE] = "noise",
    [FAULT_CRASH] = "crash",  [FAULT_TRUNCATE] = "truncate",
};

static bool take_number(const char **text, uint64_t *number) {
  size_t digits = strspn(*text, "0123456789");
  *number = strtoull(*text, NULL, 10);
  *text += digits;
  return digits > 0 && digits <= MOST_DIGITS;
}

bool fault_parse(Fault *fault, const char *text) {
  *fault = (Fault){text};
  while (!str_starts_with(str_from(text), str_from(fault_names[fault->kind])))
    if (++fault->kind == FAULT_KINDS)
      return false;
  text += strlen(fault_names[fault->kind]);
  uint64_t milliseconds = 0;
  if (fault->kind == FAULT_DELAY && !take_number(&text, &milliseconds))
    return false;
  fault->delay = MILLISECONDS(milliseconds);
  return *text++ == '@' && take_number(&text, &fault->frame) && !*text && fault->frame > 0;
}
