/* Adds operations to a route. The steps that it has passed are all that it knows: to find out
 * whether it has a result already, it looks back along them. */
#include "engine/compile/route.h"

/* An operation calls the next, so STEPS_MAX also bounds the stack where that is not made a jump. */
enum { STEPS_MAX = 1500, WORK_MAX = 50000, OPS_PER_ARRAY = 512 };

static const Op nowhere = {op_jump};

static Op *new_end(Code *code) {
  if (code->ops_end - code->free_op < 2) {
    code->free_op = arena_alloc(&code->arena, OPS_PER_ARRAY * sizeof(Op));
    code->ops_end = code->free_op + OPS_PER_ARRAY;
  }
  *code->free_op = nowhere;
  return code->free_op++;
}

void route_jump(Route *route, const Op *target) {
  route->end->data.target = target;
}

/* Operations follow each other in memory, unless another route has been begun in between. */
static Op *new_op(Route *route) {
  Code *code = route->code;
  if (route->end + 1 != code->free_op || code->free_op == code->ops_end) {
    Op *moved = new_end(code);
    route_jump(route, moved);
    route->end = moved;
  }
  *code->free_op++ = nowhere;
  return route->end++;
}

static Branch *new_branch(Code *code, const Step *step, const Branch *outer) {
  return arena_copy(&code->arena, &(Branch){step, outer->side, outer->subject}, sizeof(Branch));
}

Step *route_new_start(Code *code, const Step *earlier, const From *side, Area writes, Rest rest) {
  Step *start = ARENA_NEW(&code->arena, Step);
  *start = (Step){.writes = writes,
                  .depth = earlier ? earlier->depth + 1 : 0,
                  .earlier = earlier,
                  .rest = arena_copy(&code->arena, &rest, sizeof rest)};
  Branch outer = earlier ? *earlier->branch : (Branch){0};
  if (side)
    outer = (Branch){.side = *side, .subject = start};
  start->branch = new_branch(code, start, &outer);
  return start;
}

/* Makes `step` the route's latest, now that its outcome is known. */
static void pass(Route *route, Step *step, Outcome outcome) {
  step->outcome = outcome;
  if (outcome == OUTCOME_RELEASED)
    step->writes = AREA_ALL;
  if (step->op && step->op->run == op_identify)
    step->branch = new_branch(route->code, step, step->branch);
  route->is_leaving = outcome == OUTCOME_LEAVES;
  route->latest = step;
}

Route route_begin(Machine *machine, Exit *exit) {
  Code *code = machine->code;
  Step *from = exit->from;
  Route route = {machine, code, .end = new_end(code), .rest = *from->rest, from->rest};
  exit->code = route.end;
  pass(&route, from->op ? arena_copy(&code->arena, from, sizeof *from) : from, exit->outcome);
  return route;
}

bool route_has_room(Route *route) {
  return ++route->work <= WORK_MAX && route->latest->depth < STEPS_MAX;
}

static const Rest *saved_rest(Route *route) {
  if (!route->saved_rest)
    route->saved_rest = arena_copy(&route->code->arena, &route->rest, sizeof route->rest);
  return route->saved_rest;
}

void route_enter(Route *route, Rest inner) {
  inner.outer = saved_rest(route);
  *route_rest(route) = inner;
}

/* Equal constants get one address, so that operations can be told apart by their addresses alone.
 */
static const Value *input_of(Code *code, const Operand *operand) {
  if (!operand->is_constant)
    return operand->value;
  Value value = *operand->value;
  bool has_text = value.kind == VALUE_STRING || value.kind == VALUE_KEY;
  uint64_t words[] = {value.kind, value.size, (uint64_t)value.integer};
  const Value **known =
      MAP_PUT(&code->constants[has_text + (value.kind == VALUE_KEY)],
              has_text ? value_text(value) : ((Str){(char *)words, sizeof words}), const Value *);
  return *known ? *known : (*known = operand->value);
}

static Op op_from(Code *code, const OpSpec *spec) {
  Op op = {spec->run, OUTCOME_UNSEEN, .data = spec->data};
  for (size_t i = 0; i < OP_INPUTS && spec->in[i]; i++)
    op.in[i] = input_of(code, spec->in[i]);
  return op;
}

static bool affects(Area written, Area read) {
  return written != AREA_NONE && read > AREA_FIXED &&
         (written == AREA_ALL || read == AREA_ALL || written == read);
}

static bool are_same_names(const Binding *a, const Binding *b) {
  while (a && b && a != b && a->local == b->local && a->operand.value == b->operand.value &&
         a->operand.items == b->operand.items && a->operand.source == b->operand.source) {
    a = a->outer;
    b = b->outer;
  }
  return a == b;
}

static bool is_same_op(const Op *a, const Op *b) {
  if (a->run != b->run || memcmp(a->in, b->in, sizeof a->in) != 0)
    return false;
  if (a->run == op_search || a->run == op_first || a->run == op_map)
    return a->data.body->loop == b->data.body->loop;
  return a->data.number == b->data.number || a->run == op_identify;
}

static const Step *find(const Route *route, const OpSpec *spec, const Op *op) {
  for (const Step *step = route->latest; step && !affects(step->writes, spec->area);
       step = step->earlier) {
    if (!step->op)
      continue;
    if (is_same_op(step->op, op) &&
        (!spec->needs_names || are_same_names(step->bindings, route->bindings)))
      return step;
    /* Nothing earlier can have had this input. */
    if (&step->op->to->value == op->in[0])
      return op->run == op_is_live ? step : NULL;
  }
  return NULL;
}

const Step *route_find(Route *route, OpSpec spec) {
  Op op = op_from(route->code, &spec);
  return find(route, &spec, &op);
}

static Cell *register_at(Code *code, uint32_t depth) {
  while (code->registers.count <= depth)
    VEC_PUSH(&code->registers, ARENA_NEW(&code->arena, Cell));
  return code->registers.items[depth];
}

static Outcome run_first_time(Machine *machine, const Op *op) {
  op->run(machine, op);
  Outcome outcome = machine->code->first_outcome;
  machine->code->first_outcome = VALUE_ABSENT;
  return outcome;
}

static const Step *add(Route *route, const OpSpec *spec, Op made, Area writes) {
  Op *op = new_op(route);
  const Step *earlier = route->latest;
  Step *step = ARENA_NEW(&route->code->arena, Step);
  *step = (Step){op,
                 .writes = writes,
                 earlier->depth + 1,
                 earlier,
                 earlier->branch,
                 saved_rest(route),
                 spec->needs_names ? route->bindings : NULL};
  *op = made;
  op->to = register_at(route->code, step->depth);
  op->step = step;
  op->expected = run_first_time(route->machine, op);
  pass(route, step, op->expected);
  return step;
}

static Operand result_of(const Step *step) {
  return (Operand){&step->op->to->value, .kind = (uint8_t)step->outcome};
}

static bool is_constant(const OpSpec *spec) {
  for (size_t i = 0; i < OP_INPUTS && spec->in[i]; i++)
    if (!spec->in[i]->is_constant)
      return false;
  return spec->area == AREA_NONE;
}

/* Runs an operation that is on no route. */
static Outcome run_ahead(Route *route, const OpSpec *spec, Cell *to) {
  Op ops[] = {{spec->run, OUTCOME_UNSEEN, to, .data = spec->data}, nowhere};
  for (size_t i = 0; i < OP_INPUTS && spec->in[i]; i++)
    ops->in[i] = spec->in[i]->value;
  return run_first_time(route->machine, ops);
}

static const Step *find_or_add(Route *route, const OpSpec *spec) {
  Op op = op_from(route->code, spec);
  const Step *step = find(route, spec, &op);
  return step ? step : add(route, spec, op, AREA_NONE);
}

/* Once a limit has been met, results are no longer to be trusted, here and in route_outcome. */
Operand route_compute(Route *route, OpSpec spec) {
  if (is_constant(&spec)) {
    Cell result = {0};
    Operand constant;
    run_ahead(route, &spec, &result);
    if (!route->machine->limit && operand_keep(route->code, result.value, &constant))
      return constant;
  }
  return result_of(find_or_add(route, &spec));
}

Operand route_read(Route *route, OpSpec spec) {
  const Step *step = find_or_add(route, &spec);
  Operand result = result_of(step);
  result.source = step->op;
  return result;
}

Outcome route_outcome(Route *route, OpSpec spec) {
  Outcome outcome = is_constant(&spec) ? run_ahead(route, &spec, NULL) : OUTCOME_UNSEEN;
  return outcome == OUTCOME_UNSEEN || route->machine->limit ? find_or_add(route, &spec)->outcome
                                                            : outcome;
}

Operand route_act(Route *route, OpSpec spec) {
  return result_of(add(route, &spec, op_from(route->code, &spec), spec.area));
}
