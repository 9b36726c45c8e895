/* Command lines, described by tables.
 *
 * Each program has one CommandLine: groups of options, where a group may belong to a subcommand. An
 * option is one row, which says how it is spelled, what it means and where its value goes. Parsing,
 * usage errors and --help all come from those rows. So does everything outside the program: run
 * with the single argument --option-table, it prints the rows as tab-separated text. The shell
 * completions read that as the user types, and `make docs` writes the options of the man pages and
 * of the manual from it. */
#pragma once

#include "base/buf.h"
#include "base/failure.h"
#include "base/vec.h"

typedef VEC(const char *) Words;

typedef struct {
  const char *name;  /* without the dashes; NULL ends a table */
  const char *value; /* such as "FILE", or NULL for a switch. PACK, RULE and RULES are completed */
  const char *help;  /* a phrase, in which "%s" stands for the choices */
  /* Stores the value, which is never empty, at `target`. False when it is not what is expected. */
  bool (*take)(void *target, const char *value);
  size_t offset;       /* of the target; 0 gives `take` the whole of the program's options */
  char letter;         /* of the short form, if there is one */
  const char *expects; /* for the error about a bad value: "a number of seconds" */
  const char *choices; /* the only values, between spaces */
  const char *usual;   /* the choice that the help calls the default */
  const char *details; /* further sentences, for the man page and the manual */
} Option;

typedef struct {
  const char *command; /* the subcommand that has these options; NULL for all */
  const char *title;   /* its summary, or a heading; NULL to go on from the group above */
  const Option *options;
  size_t offset;       /* added to that of each option, for a table that programs share */
  const char *details; /* sentences about the subcommand, for the man page */
} OptionGroup;

typedef struct {
  const char *program;
  const char *above, *below; /* the help's text around the options */
  const OptionGroup *groups; /* those of subcommands come first */
  size_t group_count;
  bool stops_at_operand; /* what follows the first one is another program's to parse */
} CommandLine;

/* What a command line holds besides its options. Its words are borrowed from argv. */
typedef struct {
  Buf answer;      /* to --help or --version: print this, and do nothing else */
  size_t command;  /* the index of the subcommand's group, in a program that has such */
  Words operands;  /* up to any "--", less the subcommand */
  char **rest;     /* the words that were left unparsed, up to a NULL */
  bool has_dashes; /* a "--" stands before them */
} Arguments;

/* Stores the options in `target`. Free the arguments whatever the outcome. */
bool options_parse(const CommandLine *line, int argc, char **argv, void *target,
                   Arguments *arguments, Failure *failure);
void arguments_free(Arguments *arguments);

/* Makes operands of the words after "--", where they are not a command to run. */
void arguments_take_rest(Arguments *arguments);

/* The common ways to take a value, for a row's `take` and `offset`. */
#define SETS(Type, member) option_set, offsetof(Type, member)                   /* a bool */
#define STORES(Type, member) option_store, offsetof(Type, member)               /* a const char * */
#define STORES_OUTPUT(Type, member) option_store_output, offsetof(Type, member) /* NULL for - */
#define STORES_SIDE(Type, member) option_store_side, offsetof(Type, member)     /* a Side */
#define APPENDS(Type, member) option_append, offsetof(Type, member) /* to a VEC(const char *) */

bool option_set(void *target, const char *value);
bool option_store(void *target, const char *value);
bool option_store_output(void *target, const char *value);
bool option_store_side(void *target, const char *value);
bool option_append(void *target, const char *value);
