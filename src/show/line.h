/* The lines of magitrace show, in columns that the whole input fits. */
#pragma once

#include "base/style.h"
#include "show/survey.h"

typedef struct {
  size_t number, time, connection, label; /* 0 for a column that the input does not need */
  size_t whole;                           /* the terminal's */
} Columns;

typedef struct {
  uint64_t frame; /* 0 for what is no frame */
  int64_t time;
  Str conn;
  Side side;
  Str label;
  Str about;  /* the tool or the like that it, or its request, names */
  Str remark; /* on its request or its reply */
  Str detail; /* clipped to fit */
} ShownLine;

/* Unless it `clips`, a line is as long as its detail. */
Columns columns_for(const ShowSurvey *survey, bool clips);

void line_add(Page *page, const Columns *columns, const ShownLine *line);

/* Says that frames are left out here. */
void line_add_break(Page *page, const Columns *columns);

/* Under the line before it. */
void line_add_finding(Page *page, const Columns *columns, const Finding *finding);

/* Where what stands under a line starts. */
static inline size_t columns_margin(const Columns *columns) {
  return columns->number + 2;
}
