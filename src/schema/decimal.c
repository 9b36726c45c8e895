#include "schema/decimal.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/mem.h"

/* `text` is what follows the "e". */
static bool read_exponent(Str text, int64_t *exponent) {
  bool is_negative = text.data[0] == '-';
  while (text.size && (text.data[0] == '0' || !char_is_digit(text.data[0])))
    text = str_after(text, 1);
  if (text.size > LIMIT_SCHEMA_EXPONENT_DIGITS)
    return false;
  *exponent = (int64_t)json_digits(text) * (is_negative ? -1 : 1);
  return true;
}

static const char *skip_digits(const char *at, const char *end) {
  while (at < end && char_is_digit(*at))
    at++;
  return at;
}

bool decimal_read(const JsonNode *number, Decimal *decimal) {
  const char *end = json_end(number);
  bool is_negative = number->text[0] == '-';
  const char *first = number->text + is_negative;
  const char *point = skip_digits(first, end);
  const char *last = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
  int64_t exponent = 0;
  *decimal = (Decimal){0};
  if (last < end && !read_exponent(str_between(last + 1, end), &exponent))
    return false;

  while (first < last && (*first == '0' || *first == '.'))
    first++;
  while (first < last && (last[-1] == '0' || last[-1] == '.'))
    last--;
  if (first < last)
    *decimal = (Decimal){.digits = str_between(first, last),
                         .count = last - first - (first < point && point < last),
                         .magnitude = point - first + (first > point) + exponent,
                         .is_negative = is_negative};
  return true;
}

/* The digit at `*at`, or the one after it if that is the point. Moves on. */
static int take_digit(const char **at) {
  *at += **at == '.';
  return *(*at)++ - '0';
}

static int compare_absolute(const Decimal *a, const Decimal *b) {
  if (a->count && b->count && a->magnitude != b->magnitude)
    return a->magnitude < b->magnitude ? -1 : 1;
  const char *in_a = a->digits.data;
  const char *in_b = b->digits.data;
  for (int64_t i = 0; i < MIN_OF(a->count, b->count); i++) {
    int difference = take_digit(&in_a) - take_digit(&in_b);
    if (difference)
      return difference;
  }
  return (a->count > b->count) - (a->count < b->count);
}

int decimal_compare(const Decimal *a, const Decimal *b) {
  if (a->is_negative != b->is_negative)
    return a->is_negative ? -1 : 1;
  return a->is_negative ? -compare_absolute(a, b) : compare_absolute(a, b);
}

size_t decimal_to_size(const Decimal *decimal) {
  if (decimal->magnitude > 9) /* nothing in a frame is that large */
    return SIZE_MAX;
  size_t size = 0;
  const char *at = decimal->digits.data;
  for (int64_t i = 0; i < decimal->magnitude; i++)
    size = size * 10 + (size_t)(i < decimal->count ? take_digit(&at) : 0);
  return size;
}

/* Long division works on limbs of 18 digits, the lowest first, so that ten times a limb fits. */
enum { LIMB_DIGITS = 18, MOST_LIMBS = LIMIT_SCHEMA_DIVISOR_DIGITS / LIMB_DIGITS + 1 };
static const uint64_t limb_base = 1000000000000000000U;

static void append_digit(uint64_t *limbs, size_t count, int digit) {
  uint64_t carry = (uint64_t)digit;
  for (size_t i = 0; i < count; i++) {
    uint64_t sum = limbs[i] * 10 + carry;
    limbs[i] = sum % limb_base;
    carry = sum / limb_base;
  }
}

static bool is_less(const uint64_t *a, const uint64_t *b, size_t count) {
  while (count > 1 && a[count - 1] == b[count - 1])
    count--;
  return a[count - 1] < b[count - 1];
}

static void subtract(uint64_t *from, const uint64_t *amount, size_t count) {
  bool borrows = false;
  for (size_t i = 0; i < count; i++) {
    uint64_t taken = amount[i] + borrows;
    borrows = from[i] < taken;
    from[i] += (borrows ? limb_base : 0) - taken;
  }
}

bool decimal_is_multiple(const Decimal *decimal, const Decimal *divisor) {
  /* The question is whether the divisor's digits divide the number's, followed by these zeros. */
  int64_t zeros = (decimal->magnitude - decimal->count) - (divisor->magnitude - divisor->count);
  if (decimal->count == 0 || zeros < 0)
    return decimal->count == 0;
  /* Zeros only supply factors of 2 and 5, and a divisor has fewer than four of those per digit. */
  zeros = MIN_OF(zeros, 4 * divisor->count);

  size_t limbs = (size_t)divisor->count / LIMB_DIGITS + 1;
  uint64_t modulus[MOST_LIMBS] = {0};
  const char *at = divisor->digits.data;
  for (int64_t i = 0; i < divisor->count; i++)
    append_digit(modulus, limbs, take_digit(&at));

  uint64_t remainder[MOST_LIMBS] = {0};
  at = decimal->digits.data;
  for (int64_t i = 0; i < decimal->count + zeros; i++) {
    append_digit(remainder, limbs, i < decimal->count ? take_digit(&at) : 0);
    while (!is_less(remainder, modulus, limbs))
      subtract(remainder, modulus, limbs);
  }
  const uint64_t one[MOST_LIMBS] = {1};
  return is_less(remainder, one, limbs);
}

void decimal_add_canonical(Buf *out, const Decimal *decimal) {
  if (decimal->count == 0 || decimal->is_negative)
    buf_add_char(out, decimal->is_negative ? '-' : '0');
  const char *at = decimal->digits.data;
  for (int64_t i = 0; i < decimal->count; i++)
    buf_add_char(out, (char)('0' + take_digit(&at)));
  if (!decimal_is_integer(decimal) || decimal->magnitude > DECIMAL_PLAIN_DIGITS) {
    buf_printf(out, "e%" PRId64, decimal->magnitude);
    return;
  }
  for (int64_t i = decimal->count; i < decimal->magnitude; i++)
    buf_add_char(out, '0');
}
