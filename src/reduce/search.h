/* The state of a reduction: the best draft so far, and the trying of a cut on it. */
#pragma once

#include "reduce/verdict.h"

typedef struct {
  const Input *input; /* for its name and options */
  Draft *draft;
  DraftVerdict verdict;
  /* A last resort: a record may go although others need it, and a cut may bring a new note. */
  bool is_ruthless;
  uint64_t cuts;   /* how many were made */
  uint64_t effort; /* what is left to spend on trials, in bytes checked */
  Buf text;
  LineNumbers origins;
} Search;

/* Takes over the text, and its verdict, which must have a fault. */
void search_start(Search *search, const Input *input, Buf *text, DraftVerdict verdict);
void search_free(Search *search);

/* Pins anew, as `is_ruthless` now says. */
void search_pin(Search *search);

/* Adds a line to the cut, with all that need it. */
void search_drop(Search *search, Line *line);

/* Makes the cut that the draft's lines hold, if it keeps the fault. Then there is a new draft, and
 * nothing of the old one is valid. The cut is cleared in either case. */
bool search_cut(Search *search);

/* Only says whether it could be made. */
bool search_could_cut(Search *search);
