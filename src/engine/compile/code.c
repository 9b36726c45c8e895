/* Follows exits, and decides which of them get a route. */
#include "engine/compile/code.h"

#include "base/limits.h"
#include "engine/compile/route.h"

/* Compiling a route costs about as much as evaluating it this often. The builds for sanitizers and
 * fuzzers say less, so that their small inputs are compiled too. */
#ifndef VISITS_BEFORE_COMPILING
#define VISITS_BEFORE_COMPILING 8
#endif

/* Once a machine has this much code, exits stay with the plain evaluator. */
#define CODE_BYTES_MAX (12 * MIB)

/* Each test can double the number of routes. So after this many in one branch, a new route gives up
 * what it knows as soon as it can, and joins others that have done the same. */
enum { ROUTES_PER_BRANCH = 12 };

/* The same, without the names that were bound in the route's present branch. Those are put where
 * the plain evaluator has them, since other routes have them in other registers. */
static const Binding *store_new_names(Route *route, const Binding *bindings, const Rest *outer) {
  const Branch *branch = route->latest->branch;
  bool is_shared = false;
  for (; bindings && bindings->branch == branch; bindings = bindings->outer) {
    is_shared |= outer && outer->bindings == bindings;
    if (!is_shared)
      compile_store_local(route, bindings->local, bindings->operand);
  }
  return bindings;
}

/* Gives what is left to do as any route of the branch would have it here, and adds that to `key`.
 */
static Rest generalize(Route *route, Rest rest, Buf *key) {
  uintptr_t words[] = {rest.kind, (uintptr_t)rest.stmt};
  buf_add(key, (Str){(const char *)words, sizeof words});
  rest.bindings = store_new_names(route, rest.bindings, rest.outer);
  if (rest.outer) {
    Rest outer = generalize(route, *rest.outer, key);
    rest.outer = arena_copy(&route->code->arena, &outer, sizeof outer);
  }
  return rest;
}

/* Gives the code to go on at, or NULL when this route is the first here and must make it. */
static const Op *join(Route *route) {
  Code *code = route->code;
  Branch *branch = route->latest->branch;
  Buf key = {0};
  buf_add(&key, (Str){(const char *)&branch, sizeof(Branch *)});
  Rest rest = generalize(route, route->rest, &key);
  Exit *shared = MAP_PUT(&code->joins, buf_str(&key), Exit);
  buf_free(&key);
  if (shared->code) {
    route_jump(route, shared->code);
    return shared->code;
  }
  shared->from = route_new_start(code, branch->step, NULL, AREA_ALL, rest);
  shared->from->branch = branch;
  Route onward = route_begin(route->machine, shared);
  route_jump(route, shared->code);
  *route = onward;
  return NULL;
}

/* Compiles a route, and runs it as it does. Gives the code that is still to be run, if any. */
OUT_OF_LINE static const Op *compile_route(Machine *machine, Exit *exit) {
  Route route = route_begin(machine, exit);
  const Branch *crowded =
      route.latest->branch->routes++ >= ROUTES_PER_BRANCH ? route.latest->branch : NULL;
  while (compile_next(&route)) {
    if (route.latest->branch != crowded || route.is_leaving || !route.rest.stmt)
      continue;
    crowded = NULL;
    const Op *shared = join(&route);
    if (shared)
      return shared;
  }
  return NULL;
}

OUT_OF_LINE static const Op *follow_new_exit(Machine *machine, Exit *exit) {
  if (exit->visits++ >= VISITS_BEFORE_COMPILING && !machine->limit &&
      machine->code->arena.held < CODE_BYTES_MAX)
    return compile_route(machine, exit);
  finish_plainly(machine, exit->from->rest, exit->outcome == OUTCOME_LEAVES);
  return NULL;
}

OUT_OF_LINE static const Op *take_new_exit(Machine *machine, const Op *op, Outcome outcome) {
  Exit **link = &op->step->exits;
  while (*link && (*link)->outcome != outcome)
    link = &(*link)->next;
  if (!*link)
    *link = arena_copy(&machine->code->arena, &(Exit){op->step, outcome}, sizeof(Exit));
  return follow_new_exit(machine, *link);
}

const Op *op_take_exit(Machine *machine, const Op *op, Outcome outcome) {
  if (op->expected == OUTCOME_UNSEEN) {
    machine->code->first_outcome = outcome;
    return NULL;
  }
  for (const Exit *exit = op->step->exits; exit; exit = exit->next)
    if (exit->outcome == outcome && exit->code)
      return exit->code;
  return take_new_exit(machine, op, outcome);
}

bool code_run(Machine *machine, Exit *start) {
  const Op *op = start->code ? start->code : follow_new_exit(machine, start);
  while (op)
    op = op->run(machine, op);
  return machine->code->goes_on;
}

void code_run_event(Machine *machine, BuiltinEvent event) {
  if (!machine->code)
    machine->code = MEM_NEW(Code);
  From side = machine_sender(machine);
  Exit *start = &machine->code->starts[event][side];
  if (!start->from)
    start->from = route_new_start(
        machine->code, NULL, &side, AREA_NONE,
        (Rest){REST_HANDLERS, .handler = machine->program->events[event]->attached});
  code_run(machine, start);
}

void code_free(Code *code) {
  if (!code)
    return;
  for (size_t i = 0; i < COUNT_OF(code->constants); i++)
    map_free(&code->constants[i]);
  for (MapEntry *set = code->sets.oldest; set; set = set->newer)
    map_free(map_block(set));
  map_free(&code->sets);
  map_free(&code->keys);
  map_free(&code->joins);
  VEC_FREE(&code->registers);
  arena_free(&code->arena);
  free(code);
}
