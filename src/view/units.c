#include "view/units.h"

#include "base/decimal.h"
#include "base/mem.h"

/* To three figures, in the largest of the units that fits. Each is `step` times the one before. */
static void add_scaled(Buf *out, double amount, double step, const char *const *units,
                       size_t count) {
  size_t unit = 0;
  for (; unit + 1 < count && amount >= 999.5; unit++)
    amount /= step;
  decimal_add_fixed(out, amount, unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2);
  buf_add_char(out, ' ');
  buf_add(out, str_from(units[unit]));
}

static const char *move_to_arena(Arena *arena, Buf *text) {
  const char *kept = arena_str(arena, buf_str(text)).data;
  buf_free(text);
  return kept;
}

void units_add_duration(Buf *out, int64_t microseconds) {
  static const char *const units[] = {"µs", "ms", "s"};
  add_scaled(out, (double)microseconds, 1000, units, COUNT_OF(units));
}

const char *units_duration(Arena *arena, int64_t microseconds) {
  Buf text = {0};
  units_add_duration(&text, microseconds);
  return move_to_arena(arena, &text);
}

const char *units_size(Arena *arena, uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
  Buf text = {0};
  add_scaled(&text, (double)bytes, 1024, units, COUNT_OF(units));
  return move_to_arena(arena, &text);
}
