/* magitrace stats: what a conversation was made of, how fast it went, how near its limits.
 *
 * A tally observes one check of each input (tally.h). Its figures become a JSON document, and the
 * tables for a person are drawn from that document (table.h), so the two formats always agree. */
#pragma once

#include "view/input.h"

typedef struct Stats Stats;

Stats *stats_new(void);
void stats_free(Stats *stats);

/* The input's name must outlast `stats`. A damaged input is measured as far as it goes, and then
 * fails. */
bool stats_add(Stats *stats, Input *input, Failure *failure);

/* Writes the figures of all inputs together, unless none could be read. */
bool stats_write(Stats *stats, bool is_json, Failure *failure);
