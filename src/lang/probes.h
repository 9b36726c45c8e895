/* Fits a program with probes, so that --trace-rule can show a rule's tests and say why there were
 * none. A program that is not traced has no probes, and so pays nothing for them.
 *
 * The code is divided into *regions*, whose statements run all or not at all: the start of a
 * handler or a proc, a branch, a loop's body, and what follows a statement that may leave early. A
 * probe at the start of each region counts how often it is entered, and another stands in front of
 * each statement that can raise a finding. */
#pragma once

#include "lang/program.h"

typedef enum {
  REGION_HANDLER, /* `decl` is the event, and `cause` the guard or else the handler's heading */
  REGION_PROC,    /* `decl` is the proc */
  REGION_THEN,    /* `cause` is the condition of an `if` */
  REGION_ELSE,
  REGION_LOOP,     /* `cause` is what the loop goes over */
  REGION_RECOVERY, /* the `then` block of the `expect` whose condition is `cause` */
  REGION_REST,     /* what follows the statement `cause`, which may leave early */
  REGION_EXCHANGE, /* a block of the exchange `cause` */
} RegionKind;

typedef struct Region {
  RegionKind kind;
  const struct Region *outer; /* NULL for a handler or a proc */
  const Decl *decl;
  Span cause;
  unsigned number; /* tells apart those of one kind and cause */
} Region;

/* A statement that raises a finding, calls a proc or emits an event. */
typedef struct Site {
  const Stmt *stmt;
  const Region *region;
  const struct Site *next;
} Site;

/* Lists the sites in `program->sites`. */
void probes_add(Program *program);

/* The rule, proc or event that the site is about. */
const Decl *site_subject(const Site *site);
