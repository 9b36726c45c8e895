/* Finds the entries of a text log, line by line, for src/log to make records of. */
#pragma once

#include "log/layouts.h"
#include "log/log.h"
#include "read/container.h"

/* Looks ahead for a line that shows whose log this is. NULL when there is none. */
const LogLayout *log_text_detect(Window *window, const LogLayouts *own);

/* For a file that proved not to be JSON: the `guess` layout that fits the text in the window, or
 * NULL. `*is_sure` is false when it could as well be a trace with a damaged line. */
const LogLayout *log_text_guess(Window *window, bool *is_sure);

/* Start zeroed. */
typedef struct {
  bool is_mid_line;   /* the window starts at the last byte of an entry, and its line goes on */
  bool follows_value; /* that entry ended with a JSON value */
  /* After a value that is cut short, the lines that start right of this column are its remains. */
  uint32_t broken_column;
} LogText;

/* Hands `log` the next entry or other line, which may give no record. */
ReadStatus log_text_step(LogText *text, Container *container, Log *log, Failure *failure);
