/* magilint --trace-rule: shows each test of a rule with its operands, and at the end why a rule was
 * never tested. It needs a catalog with probes (lang/probes.h), and serves one thread. */
#pragma once

#include "lang/catalog.h"

typedef struct Tracer Tracer;

/* `write` is given whole lines, which are safe for a terminal. */
Tracer *tracer_new(void (*write)(Str lines));
void tracer_free(Tracer *tracer);

/* Says, for each statement that could have tested the rule in any check so far, what kept it from
 * running. */
void tracer_explain(Tracer *tracer, const Rule *rule);

/* For the engine: runs a probe. */
struct Machine;
struct Stmt;
void tracer_probe(struct Machine *machine, const struct Stmt *probe);

/* For an exchange: the `report` of its `unmatched` or `unanswered` has been tested, and not run. */
void tracer_pass(struct Machine *machine, const struct Stmt *report);
