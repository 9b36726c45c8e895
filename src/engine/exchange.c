#include "engine/exchange.h"

#include "engine/eval.h"
#include "engine/execute.h"
#include "engine/facts.h"
#include "engine/key.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/raise.h"
#include "engine/tracer.h"
#include "engine/walk.h"

/* One exchange at work on one connection. */
typedef struct {
  Machine *machine;
  const ExchangeSpec *spec;
  const Expr *table;
} Pairer;

/* The id of `.` as a request; absent when it is none. */
static Value request_id(Machine *machine, const ExchangeSpec *spec) {
  return exchange_takes(spec, machine_sender(machine), false)
             ? eval(machine, spec->request.key->expr)
             : ABSENT;
}

static Value reply_id(Machine *machine, const ExchangeSpec *spec) {
  return exchange_takes(spec, machine_sender(machine), true) ? eval(machine, spec->reply.key->expr)
                                                             : ABSENT;
}

static Value other_reply_id(Machine *machine, const ExchangeSpec *spec) {
  return spec->reply.other_key ? eval(machine, spec->reply.other_key->expr) : ABSENT;
}

/* Its `data` is NULL when the id is absent. */
static Str key_for(const Pairer *pairer, Side asker, Value id) {
  Machine *machine = pairer->machine;
  if (exchange_keys_have_sides(pairer->spec)) {
    Value start = key_extend(machine, value_text(key_begin(machine, 2)), value_of_side(asker));
    id = value_is_absent(start) ? start : key_extend(machine, value_text(start), id);
  }
  Str key = {0};
  key_encode(machine, id, &key);
  return key;
}

/* A pack may empty the table or write over it, so it is looked up anew after each block. */
static Row *open_requests(const Pairer *pairer) {
  State *state = &pairer->machine->state;
  Value *table = &machine_global(pairer->machine, pairer->table)->value;
  if (state_live(table).kind != VALUE_ROW)
    state_put(state, table, state_new_row(state, &(Location){0}, 0));
  return table->row;
}

/* `place` may be NULL. */
static Value row_in(const Value *place) {
  return place && place->kind == VALUE_ROW ? state_live(place) : ABSENT;
}

static Value oldest_request(const Pairer *pairer, Str key) {
  const Cell *cell = key.data ? map_get(row_entries(open_requests(pairer)), key) : NULL;
  return cell ? row_in(&cell->value) : ABSENT;
}

/* The fields that the engine keeps for itself are never cited. */
static Value *own_field(State *state, Row *row, uint32_t slot) {
  return state_write_field(state, row, slot, (Location[]){row->made});
}

static Row *early_replies(const Pairer *pairer) {
  State *state = &pairer->machine->state;
  Value *table = own_field(state, open_requests(pairer), FIELD_EARLY_REPLIES);
  if (value_is_absent(*table))
    *table = state_new_row(state, &(Location){0}, 0);
  return table->row;
}

static void run_block(const Pairer *pairer, const Stmt *block, Value request) {
  pairer->machine->locals[pairer->spec->local->slot] = request;
  execute_block(pairer->machine, block);
}

/* What is not reported has been tested all the same, as far as coverage goes. */
static void count_as_tested(Machine *machine, const Stmt *outcome) {
  const Stmt *first = outcome;
  while (outcome && (outcome->kind == STMT_PROBE_REGION || outcome->kind == STMT_PROBE_TEST))
    outcome = outcome->next;
  if (!outcome || outcome->kind != STMT_REPORT)
    return;
  raise_count_test(machine, outcome->spec);
  if (outcome != first)
    tracer_pass(machine, outcome);
}

static Value request_field(Machine *machine, size_t field, Value id) {
  switch (field) {
  case REQUEST_ID:
    return state_keep(&machine->state, id);
  case REQUEST_ASKER:
    return value_of_side(machine->subject.side);
  case REQUEST_MESSAGE:
    return state_keep(&machine->state, machine->subject.value);
  default:
    return fact_value(machine, field == REQUEST_SENT ? FACT_FRAME_NUMBER : FACT_TIME);
  }
}

static Value new_request(const Pairer *pairer, Value id) {
  enum { USUAL_FIELDS = 4 };
  Machine *machine = pairer->machine;
  const Location *here = location_of_subject(machine);
  Value request = state_new_row(&machine->state, here, USUAL_FIELDS);
  for (size_t i = 0; i < REQUEST_FIELDS; i++) {
    const Expr *field = pairer->spec->fields[i];
    Value value = field ? request_field(machine, i, id) : ABSENT;
    if (field && !value_is_absent(value))
      *state_write_field(&machine->state, request.row, field->slot, here) = value;
  }
  return request;
}

/* Whether the input would show the request's reply, had there been one. */
static bool is_surely_open(Machine *machine, Value request) {
  Side debtor = side_peer(request.row->made.side);
  return machine->ledger->is_captured[debtor] &&
         !losses_since(&machine->packs->losses, debtor, STR("reply"), request.row->made.frame);
}

static void put_in_table(const Pairer *pairer, Str key, Value request) {
  State *state = &pairer->machine->state;
  state_put(state, state_write_entry(state, open_requests(pairer), key, &request.row->made),
            request);
}

static void add_request(const Pairer *pairer, Str key, Value request) {
  State *state = &pairer->machine->state;
  Value oldest = oldest_request(pairer, key);
  if (value_is_absent(oldest) || !is_surely_open(pairer->machine, oldest)) {
    put_in_table(pairer, key, request);
    return;
  }
  Value last = row_in(row_field(oldest.row, FIELD_LAST_TWIN));
  state_put(state, own_field(state, value_is_absent(last) ? oldest.row : last.row, FIELD_NEXT_TWIN),
            request);
  *own_field(state, oldest.row, FIELD_LAST_TWIN) = state_keep(state, request);
}

/* The request's next twin, if it has one, takes its place. */
static void remove_request(const Pairer *pairer, Str key, Value request) {
  State *state = &pairer->machine->state;
  if (value_is_absent(state_live(&request))) /* the pack has deleted it */
    return;
  Value *link = row_field(request.row, FIELD_NEXT_TWIN);
  if (!link) {
    Row *table = open_requests(pairer);
    state_remove_entry(state, table, map_find(row_entries(table), key));
    return;
  }
  Value next = *link;
  *link = ABSENT;
  *own_field(state, next.row, FIELD_LAST_TWIN) =
      state_keep(state, row_in(row_field(request.row, FIELD_LAST_TWIN)));
  put_in_table(pairer, key, next);
}

void exchange_count_reply(Machine *machine, const ExchangeSpec *spec) {
  count_as_tested(machine, spec->unmatched);
  count_as_tested(machine, spec->unanswered);
}

/* False when no request with that key is open. */
static bool close_request(const Pairer *pairer, Str key) {
  Value request = oldest_request(pairer, key);
  if (value_is_absent(request))
    return false;
  exchange_count_reply(pairer->machine, pairer->spec);
  run_block(pairer, pairer->spec->reply.body, request);
  remove_request(pairer, key, request);
  return true;
}

Value exchange_open(Machine *machine, const Stmt *stmt, Str key, Value id) {
  Pairer pairer = {machine, stmt->exchange, stmt->target};
  Value request = new_request(&pairer, id);
  add_request(&pairer, key, request);
  return request;
}

void exchange_close(Machine *machine, const Stmt *stmt, Str key, Value request) {
  remove_request(&(Pairer){machine, stmt->exchange, stmt->target}, key, request);
}

void exchange_finish_reply(Machine *machine, const Stmt *stmt) {
  Pairer pairer = {machine, stmt->exchange, stmt->target};
  Str key = key_for(&pairer, side_peer(machine->subject.side), reply_id(machine, pairer.spec));
  remove_request(&pairer, key, machine->locals[pairer.spec->local->slot]);
}

static void read_reply_without_request(const Pairer *pairer) {
  Machine *machine = pairer->machine;
  Side asker = side_peer(machine->subject.side);
  bool is_proven = pairer->spec->unmatched && machine->ledger->is_captured[asker] &&
                   !losses_explain_reply(&machine->packs->losses, asker);
  run_block(pairer, is_proven ? pairer->spec->unmatched : pairer->spec->reply.body, ABSENT);
}

/* Gives the subject that was in force, for the caller to put back. */
static Subject enter_early_reply(Machine *machine, Cell reply) {
  Subject outer = machine->subject;
  machine->subject = (Subject){.side = reply.location.side, .has_location = true, reply.location};
  machine->subject.value = reply.value;
  return outer;
}

static void read_request(const Pairer *pairer, Value id) {
  Machine *machine = pairer->machine;
  Str key = key_for(pairer, machine->subject.side, id);
  if (!key.data)
    return;
  Value request = new_request(pairer, id);
  add_request(pairer, key, request);
  run_block(pairer, pairer->spec->request.body, request);

  MapEntry *early =
      machine->ledger->facts->is_causal ? NULL : map_find(row_entries(early_replies(pairer)), key);
  if (!early)
    return;
  Subject outer = enter_early_reply(machine, *(Cell *)map_block(early));
  state_remove_entry(&machine->state, early_replies(pairer), early);
  close_request(pairer, key);
  machine->subject = outer;
}

static void read_reply(const Pairer *pairer, Value id) {
  Machine *machine = pairer->machine;
  Side asker = side_peer(machine->subject.side);
  Str key = key_for(pairer, asker, id);
  if (!key.data || close_request(pairer, key) ||
      close_request(pairer, key_for(pairer, asker, other_reply_id(machine, pairer->spec))))
    return;
  if (machine->ledger->facts->is_causal || !machine->ledger->is_captured[asker] ||
      map_find(row_entries(early_replies(pairer)), key)) {
    read_reply_without_request(pairer);
    return;
  }
  State *state = &machine->state;
  state_put(state,
            state_write_entry(state, early_replies(pairer), key, location_of_subject(machine)),
            state_keep(state, machine->subject.value));
}

void exchange_pair(Machine *machine, const Stmt *stmt) {
  Pairer pairer = {machine, stmt->exchange, stmt->target};
  Value id = request_id(machine, pairer.spec);
  if (!value_is_absent(id))
    read_request(&pairer, id);
  else if (!value_is_absent(id = reply_id(machine, pairer.spec)))
    read_reply(&pairer, id);
}

static void end_early_replies(const Pairer *pairer) {
  Machine *machine = pairer->machine;
  for (const Local *parameter = pairer->spec->event->parameters; parameter;
       parameter = parameter->next)
    machine->locals[parameter->slot] = ABSENT;
  Walk walk;
  walk_begin(&machine->state, &walk, early_replies(pairer));
  for (WalkEntry reply; walk_next(&walk, &reply);) {
    Subject outer = enter_early_reply(machine, reply.cell);
    read_reply_without_request(pairer);
    machine->subject = outer;
  }
  walk_end(&machine->state, &walk);
}

void exchange_end(Machine *machine, const Stmt *stmt) {
  Pairer pairer = {machine, stmt->exchange, stmt->target};
  end_early_replies(&pairer);
  Subject outer = machine->subject;
  Walk walk;
  walk_begin(&machine->state, &walk, open_requests(&pairer));
  for (WalkEntry entry; pairer.spec->unanswered && walk_next(&walk, &entry);) {
    Value request = row_in(&entry.cell.value);
    if (value_is_absent(request) || !is_surely_open(machine, request))
      continue;
    machine->subject.side = side_peer(request.row->made.side);
    run_block(&pairer, pairer.spec->unanswered, request);
  }
  walk_end(&machine->state, &walk);
  machine->subject = outer;
}

void exchange_mark_ids(Machine *machine, Value as_request, Value as_reply, Value other) {
  Mark mark = {MARK_REQUEST, .node = machine_origin(machine, as_request)};
  if (!key_encode(machine, as_request, &mark.text)) {
    mark = (Mark){MARK_REPLY, .node = machine_origin(machine, as_reply)};
    if (!key_encode(machine, as_reply, &mark.text))
      return;
    key_encode(machine, other, &mark.other_key);
  }
  VEC_PUSH(&machine->marks, mark);
}

static void mark_message(Machine *machine, const ExchangeSpec *spec) {
  exchange_mark_ids(machine, request_id(machine, spec), reply_id(machine, spec),
                    other_reply_id(machine, spec));
}

void exchange_mark(Machine *machine, const Stmt *stmt) {
  Subject frame = machine->subject;
  if (!stmt->exchange->has_batches || !value_is_sequence(frame.value)) {
    mark_message(machine, stmt->exchange);
    return;
  }
  Iterator messages = iterate(frame.value);
  for (Value message; iterator_next(machine, &messages, NULL, &message);) {
    machine->subject.value = message;
    mark_message(machine, stmt->exchange);
  }
  machine->subject = frame;
}
