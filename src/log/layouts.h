/* The layouts that are known, and which of them fits a file. */
#pragma once

#include "log/layout.h"
#include "json/node.h"

/* A user's own layouts, which are tried before the built-in ones. NULL stands for none. */
typedef struct LogLayouts LogLayouts;

/* NULL when a file cannot be read or has a mistake. */
LogLayouts *layouts_load(const char *const *paths, size_t count, Failure *failure);
void layouts_free(LogLayouts *layouts);

/* The layout of the text log that has this line, or NULL. */
const LogLayout *layouts_detect_line(const LogLayouts *own, Str line, Matcher *matcher);

/* The layout of the JSON log that starts with this value, or NULL. */
const LogLayout *layouts_detect_value(const LogLayouts *own, const JsonNode *value);

/* For a file that could not be read in any way: the `guess` layout that fits this text of it, or
 * NULL. */
const LogLayout *layouts_guess(Str text);

/* Appends what the log is, then `remark`, then what to do. */
void layout_describe(Buf *out, const LogLayout *layout, const char *remark);
