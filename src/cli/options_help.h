/* Writes out a program's option tables, for people and for other programs. */
#pragma once

#include "cli/options.h"

/* --help and --version, which every program has. */
extern const Option standard_options[];

void options_add_help(Buf *out, const CommandLine *line);

/* A line for each group and each option, with tabs between the fields:
 *
 *     group   COMMAND  TITLE  DETAILS
 *     option  COMMAND  LETTER  NAME  VALUE  CHOICES  HELP  DETAILS */
void options_add_table(Buf *out, const CommandLine *line);

/* Appends "a, b or c", with "(default)" after the one that is `usual`, which may be NULL. */
void options_add_choices(Buf *out, const char *choices, const char *usual);
