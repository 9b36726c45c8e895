/* One finding, drawn for a person. */
#pragma once

#include "base/style.h"
#include "engine/finding.h"

Style severity_style(Severity severity);

/* A line's start that names a file and, unless `line` is 0, a place in it: "a.json:151:8: ". */
void diagnostic_add_location(Page *page, const char *path, Location location);

/* "error: seq 7 follows 5 [magi/seq-order]" */
void diagnostic_add_headline(Page *page, const Finding *finding);

/* "seq 7 follows 5 (frame 9, backend, event message.reconcile)" */
void diagnostic_add_sentence(Page *page, const Finding *finding);

/* "previous seq at line 133 (frame 8)" */
void diagnostic_add_related(Page *page, const Related *related);

/* The whole finding with its excerpt, as whole lines. */
void diagnostic_add(Page *page, const char *path, const Finding *finding);
