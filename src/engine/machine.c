#include "engine/machine.h"

#include "engine/compile/code.h"
#include "engine/deadlines.h"
#include "engine/eval.h"
#include "engine/execute.h"
#include "engine/indexes.h"
#include "engine/key.h"

static Storage storage_of(const Machine *machine, const Decl *global) {
  if (global->storage == STORAGE_LASTING)
    return machine->lasting ? STORAGE_LASTING : STORAGE_CONNECTION;
  return global->pack->is_scoped ? STORAGE_SCOPED : STORAGE_CONNECTION;
}

static void start_globals(Machine *machine, Cell *cells, Storage storage) {
  VEC_EACH (entry, &machine->program->globals) {
    const Decl *global = *entry;
    if (storage_of(machine, global) != storage)
      continue;
    if (global->kind == DECL_TABLE)
      cells[global->slot].value = state_new_row(&machine->state, &(Location){0}, 0);
    else if (global->expr)
      cells[global->slot].value = state_keep(&machine->state, global->expr->constant);
  }
}

static void release_globals(Machine *machine, const Cell *cells) {
  for (size_t i = 0; i < machine->program->globals.count; i++)
    state_release(&machine->state, cells[i].value);
}

void machine_init(Machine *machine, const Program *program) {
  *machine = (Machine){
      .program = program,
      .locals = mem_zeroed(program->local_count, sizeof(Value)),
      .local_locations = mem_zeroed(program->local_count, sizeof(Location)),
  };
  state_init(&machine->state, program->field_count);
}

void machine_share_lasting(Machine *machine) {
  machine->lasting = mem_zeroed(machine->program->globals.count, sizeof(Cell));
  start_globals(machine, machine->lasting, STORAGE_LASTING);
}

void machine_open(Machine *machine, PackState *packs) {
  size_t count = machine->program->globals.count;
  *packs = (PackState){mem_zeroed(count, sizeof(Cell))};
  machine->state.bytes += count * sizeof(Cell);
  start_globals(machine, packs->globals, STORAGE_CONNECTION);
}

void machine_close(Machine *machine, PackState *packs) {
  size_t size = machine->program->globals.count * sizeof(Cell);
  release_globals(machine, packs->globals);
  machine->state.bytes -= size;
  for (MapEntry *scope = packs->scopes.oldest; scope; scope = scope->newer) {
    release_globals(machine, map_block(scope));
    machine->state.bytes -= size + scope->key_size;
  }
  map_free(&packs->scopes);
  free(packs->globals);
  losses_free(&packs->losses);
  deadlines_free(machine, packs);
  machine->packs = NULL;
}

void machine_free(Machine *machine) {
  if (machine->lasting)
    release_globals(machine, machine->lasting);
  free(machine->lasting);
  indexes_free(machine);
  state_free(&machine->state);
  arena_free(&machine->scratch);
  matcher_free(machine->matcher);
  validator_free(machine->validator);
  json_doc_free(&machine->schema_input);
  buf_free(&machine->joined);
  VEC_FREE(&machine->marks);
  free(machine->locals);
  free(machine->local_locations);
  code_free(machine->code);
}

static Value number_of(const JsonNode *node) {
  int64_t integer;
  if (json_int64(node, &integer))
    return value_integer(integer);
  if (node->flags & NODE_FRACTION)
    return value_number(json_double(node));
  return (Value){.kind = VALUE_HUGE, .size = node->size, .text = node->text};
}

OUT_OF_LINE static Value decode_any_scalar(Machine *machine, const JsonNode *node) {
  Value value = node->type == NODE_NUMBER   ? number_of(node)
                : node->type == NODE_STRING ? value_string(indexes_decoded(machine, node))
                : node->type == NODE_NULL   ? (Value){.kind = VALUE_NULL}
                                            : value_boolean(node->type == NODE_TRUE);
  value.origin = machine_origin_of(machine, node);
  return value;
}

Value machine_decode_scalar(Machine *machine, const JsonNode *node) {
  return json_is_count(node) ? value_of_count(node, machine_origin_of(machine, node))
                             : decode_any_scalar(machine, node);
}

void machine_enter_scope(Machine *machine, MapEntry *scope) {
  machine->scope = scope;
  if (scope)
    machine->globals[STORAGE_SCOPED] = map_block(scope);
}

static void choose_scope(Machine *machine) {
  Str key = STR("");
  key_encode(machine, eval(machine, machine->program->state_key), &key);
  if (machine->scope && str_equal(map_key(machine->scope), key))
    return;
  uint32_t known = machine->packs->scopes.count;
  size_t size = machine->program->globals.count * sizeof(Cell);
  machine_enter_scope(machine, map_obtain(&machine->packs->scopes, key, size));
  if (machine->packs->scopes.count > known) {
    machine->state.bytes += size + key.size;
    start_globals(machine, machine->globals[STORAGE_SCOPED], STORAGE_SCOPED);
  }
}

/* A large frame, or much state, may well need more work than LIMIT_FRAME_STEPS alone. */
enum { STEPS_PER_VALUE = 100 };

void machine_enter(Machine *machine, const Item *item) {
  if (machine->state.garbage.count || machine->state.schemas.unused.count)
    state_sweep(&machine->state);
  indexes_forget(machine);
  arena_reset(&machine->scratch);
  machine->item = item;
  machine->root = item->value;
  machine->root_span = item->value ? item->value->span : 0;
  machine->steps_left = (int64_t)(LIMIT_FRAME_STEPS + STEPS_PER_VALUE * machine->root_span +
                                  item->size + machine->state.bytes);
  machine->locator = locator_start(item);
  machine->subject.side = item->side;
  machine->subject.has_location = false;
  machine->subject.value = machine_value_of(machine, item->value);
  if (machine->program->state_key && machine->ledger)
    choose_scope(machine);
}

void machine_fire(Machine *machine, BuiltinEvent event, const Value *arguments) {
  const Decl *decl = machine->program->events[event];
  for (const Local *parameter = decl->parameters; parameter; parameter = parameter->next)
    machine->locals[parameter->slot] = *arguments++;
  if (machine->program->has_probes || machine->limit)
    execute_handlers(machine, decl->attached);
  else
    code_run_event(machine, event);
}

void machine_end(Machine *machine) {
  const Decl *handler = machine->program->events[EVENT_END]->attached;
  for (; handler && !machine->limit; handler = handler->next_attached) {
    if (!handler->pack->is_scoped) {
      execute_handler(machine, handler);
      continue;
    }
    for (MapEntry *scope = machine->packs->scopes.oldest; scope; scope = scope->newer) {
      machine_enter_scope(machine, scope);
      execute_handler(machine, handler);
    }
  }
}

bool machine_overflow(Machine *machine) {
  machine->limit = "the rules' state is over its limit of 1 GiB";
  return false;
}

bool machine_exhaust(Machine *machine) {
  if (!machine->limit)
    machine->limit = "the rules' work on this frame is over its limit of 20,000,000 steps";
  return false;
}

Value machine_new_list(Machine *machine, size_t count) {
  if (count >
      (LIMIT_STATE_BYTES - MIN_OF(machine->scratch.held, LIMIT_STATE_BYTES)) / sizeof(Value))
    machine_overflow(machine);
  if (machine->limit)
    return ABSENT;
  Value *items = arena_alloc(&machine->scratch, count * sizeof(Value));
  return (Value){.kind = VALUE_LIST, .size = (uint32_t)count, .items = items};
}

bool machine_can_nest(Machine *machine, Value item) {
  if (item.kind == VALUE_LIST && item.nesting == LIST_NESTING_MAX)
    machine->limit = "the rules' lists are over the nesting limit of 8 levels";
  return !machine->limit;
}

Value machine_seal_list(Machine *machine, Value list) {
  for (size_t i = 0; i < list.size; i++) {
    Value item = list.items[i];
    if (item.kind != VALUE_LIST)
      continue;
    if (!machine_can_nest(machine, item))
      return ABSENT;
    if (item.is_owned)
      state_lend(item);
    list.nesting = MAX_OF((unsigned)list.nesting, item.nesting + 1U);
  }
  return list;
}
