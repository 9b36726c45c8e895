/* Draws the figures of magitrace stats for a person. */
#pragma once

#include <jansson.h>

#include "base/style.h"

/* `stats` is the document that --format json gives. */
void stats_draw(Page *page, const json_t *stats);
