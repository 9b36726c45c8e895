#include "base/nearest.h"

#include "base/mem.h"

enum { LONGEST_NAME = 96 };

/* Insertions, deletions, substitutions and swaps of neighbours, one each. */
static size_t edit_distance(Str a, Str b) {
  unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
  for (size_t i = 0; i <= a.size; i++) {
    for (size_t j = 0; j <= b.size; j++) {
      int best = (int)(i + j);
      if (i > 0 && j > 0) {
        best = MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1;
        best = MIN_OF(best, cost[i - 1][j - 1] + (a.data[i - 1] != b.data[j - 1]));
      }
      if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
        best = MIN_OF(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = (unsigned char)best;
    }
  }
  return cost[a.size][b.size];
}

void nearest_offer(Nearest *nearest, Str name) {
  Str wanted = nearest->wanted;
  if (name.size > LONGEST_NAME || wanted.size > LONGEST_NAME)
    return;
  size_t distance = edit_distance(wanted, name);
  bool is_close = distance <= (wanted.size + 2) / 3 && distance < wanted.size;
  bool is_part = wanted.size >= 4 && str_find(name, wanted);
  if ((is_close || is_part) && (nearest->best.size == 0 || distance < nearest->distance)) {
    nearest->best = name;
    nearest->distance = distance;
  }
}
