#include "view/units.h"

#include "base/mem.h"

/* To three figures, in the largest of the units that fits. Each is `step` times the one before. */
static const char *scaled(Arena *arena, double amount, double step, const char *const *units,
                          size_t count) {
  size_t unit = 0;
  for (; unit + 1 < count && amount >= 999.5; unit++)
    amount /= step;
  int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return arena_printf(arena, "%.*f %s", decimals, amount, units[unit]);
}

const char *units_duration(Arena *arena, int64_t microseconds) {
  static const char *const units[] = {"µs", "ms", "s"};
  return scaled(arena, (double)microseconds, 1000, units, COUNT_OF(units));
}

const char *units_size(Arena *arena, uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
  return scaled(arena, (double)bytes, 1024, units, COUNT_OF(units));
}
