#include "base/decimal.h"

#include <math.h>

/* With zeros in front, up to `least_digits`. */
static void add_digits(Buf *out, uint64_t number, size_t least_digits) {
  size_t count = 1;
  for (uint64_t rest = number; rest >= 10 || count < least_digits; rest /= 10)
    count++;
  char *digits = buf_reserve(out, count);
  out->size += count;
  for (; count > 0; number /= 10)
    digits[--count] = (char)('0' + number % 10);
}

void decimal_add(Buf *out, uint64_t number) {
  add_digits(out, number, 1);
}

void decimal_add_signed(Buf *out, int64_t number) {
  if (number < 0)
    buf_add_char(out, '-');
  decimal_add(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void decimal_add_fixed(Buf *out, double number, int decimals) {
  static const unsigned scales[] = {1, 10, 100, 1000};
  unsigned scale = scales[decimals];
  if (signbit(number) || !(number * scale < 0x1p52)) { /* from there on, a double has no halves */
    buf_printf(out, "%.*f", decimals, number);
    return;
  }
  /* The product has been rounded, but fma tells exactly on which side of the half it lay. */
  uint64_t units = (uint64_t)(number * scale);
  double past_half = fma(number, scale, -((double)units + 0.5));
  units += past_half > 0 || (past_half == 0 && units % 2);
  decimal_add(out, units / scale);
  if (decimals) {
    buf_add_char(out, '.');
    add_digits(out, units % scale, (size_t)decimals);
  }
}
