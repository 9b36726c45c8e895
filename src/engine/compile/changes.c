/* Compiles the usual cases of `=`, `+=`, `delete` and `push`. It mirrors assign.c.
 *
 * An exit takes a statement up from its start, so all that is to be stored is worked out first, and
 * only then is anything changed. */
#include "engine/compile/route.h"

/* A value to be stored: an operand, or a new row with its fields. */
typedef struct Stored {
  Operand value;
  Operand location; /* a register that has it */
  const Expr *row;
  uint32_t slot; /* of a field */
  struct Stored *fields, *next;
} Stored;

/* A var, a field or an entry, as the operation that writes it takes it. */
typedef struct {
  OpFunction *write;
  Area area;
  OpData data;
  Operand row, key; /* absent where they are not needed */
} Place;

static Operand locate_subject(Route *route) {
  return route_compute(route, (OpSpec){op_locate_subject, AREA_FIXED, route_subject(route)});
}

static Stored stored_operand(Route *route, Operand operand) {
  Stored stored = {operand_whole(route, operand), locate_subject(route)};
  if (stored.location.kind == VERDICT_YES && !stored.value.is_constant)
    stored.location = route_compute(
        route, (OpSpec){op_locate_value, AREA_FIXED, route_subject(route), {&stored.value}});
  if (stored.value.kind == VALUE_STRING)
    stored.value = operand_content(route, stored.value);
  return stored;
}

static Stored compile_stored(Route *route, const Expr *source) {
  if (!source || source->kind != EXPR_ROW)
    return stored_operand(route, source ? compile_value(route, source) : operand_absent());
  Stored row = {.value.kind = VALUE_ROW, .location = locate_subject(route), .row = source};
  Stored **link = &row.fields;
  for (const Expr *field = source->items; field; field = field->next) {
    Stored stored = compile_stored(route, field->left);
    stored.slot = field->slot;
    *link = arena_copy(&route->machine->scratch, &stored, sizeof stored);
    link = &(*link)->next;
  }
  return row;
}

static void compile_write(Route *route, Place place, Change change, Operand value,
                          Operand location) {
  OpSpec spec = {place.write, place.area, place.data};
  spec.data.place.change = change;
  size_t count = 0;
  if (place.write != op_write_global)
    spec.in[count++] = &place.row;
  if (place.write == op_write_entry)
    spec.in[count++] = &place.key;
  spec.in[count++] = &location;
  spec.in[count] = &value;
  route_act(route, spec);
}

static bool is_set_earlier(const Stored *first, const Stored *field) {
  while (first != field && first->slot != field->slot)
    first = first->next;
  return first != field;
}

/* Gives the value as state can own it. */
static Operand make(Route *route, const Stored *stored) {
  Outcome kind = stored->value.kind;
  if (kind <= VALUE_REAL || kind == OUTCOME_TRUE ||
      (kind == VALUE_STRING && stored->value.is_constant))
    return stored->value;
  if (!stored->row)
    return route_act(route, (OpSpec){op_keep, .in = {&stored->value}});
  Operand row = route_act(route, (OpSpec){op_new_row, .data.number = expr_item_count(stored->row),
                                          .in = {&stored->location}});
  for (const Stored *field = stored->fields; field; field = field->next)
    if (field->value.kind != VALUE_ABSENT || is_set_earlier(stored->fields, field))
      compile_write(route, (Place){op_write_field, AREA_NONE, {.place.slot = field->slot}, row},
                    CHANGE_PUT, make(route, field), field->location);
  return row;
}

/* Works out what a `+=`, or an `=` of a sum, stores. CHANGE_NONE is for a case that is left to the
 * evaluator. */
static Change compile_sum(Route *route, const Stmt *stmt, Stored *stored) {
  static const Value zero = {.kind = VALUE_INTEGER};
  static const Value empty = {.kind = VALUE_STRING, .text = ""};
  bool is_whole_sum = stmt->kind == STMT_ASSIGN;
  Operand before = compile_value(route, is_whole_sum ? stmt->value->left : stmt->target);
  Operand amount = compile_value(route, is_whole_sum ? stmt->value->right : stmt->value);
  if (before.kind == VALUE_STRING && amount.kind == VALUE_STRING && !stmt->local) {
    *stored = (Stored){operand_content(route, amount), locate_subject(route)};
    return compile_value(route, stmt->target).value == before.value ? CHANGE_APPEND : CHANGE_NONE;
  }
  if (!is_whole_sum && before.kind == VALUE_ABSENT)
    before = operand_constant(amount.kind == VALUE_STRING ? &empty : &zero);
  *stored = stored_operand(route, compile_arithmetic(route, EXPR_ADD, before, amount));
  Outcome kind = stored->value.kind;
  return is_whole_sum || kind == VALUE_INTEGER || kind == VALUE_STRING ? CHANGE_PUT : CHANGE_NONE;
}

static Change compile_source(Route *route, const Stmt *stmt, Stored *stored) {
  if (stmt->kind == STMT_ADD || (stmt->kind == STMT_ASSIGN && stmt->value->kind == EXPR_ADD))
    return compile_sum(route, stmt, stored);
  *stored = compile_stored(route, stmt->value);
  if (stmt->kind != STMT_PUSH)
    return CHANGE_PUT;
  stored->location = locate_subject(route); /* a list is cited by its frame, not by its last item */
  return stored->value.kind == VALUE_LIST || stored->value.kind == VALUE_ABSENT ? CHANGE_NONE
                                                                                : CHANGE_PUSH;
}

static Place compile_place(Route *route, const Expr *place) {
  if (place->kind == EXPR_GLOBAL)
    return (Place){op_write_global, area_at(AREA_GLOBAL, place->slot), op_global_data(place)};
  Operand row = compile_value(route, place->left);
  if (place->kind == EXPR_MEMBER)
    return (Place){
        op_write_field, area_at(AREA_FIELD, place->slot), {.place.slot = place->slot}, row};
  return (Place){op_write_entry, AREA_ENTRIES, .row = row,
                 operand_key(route, compile_value(route, place->right))};
}

bool compile_change(Route *route, const Stmt *stmt) {
  const Expr *target = stmt->target;
  Stored stored;
  Change change = compile_source(route, stmt, &stored);
  if (!change || (target->kind == EXPR_GLOBAL && target->decl->kind == DECL_TABLE))
    return false;
  if (stmt->local) {
    compile_advance(route);
    compile_store_local(route, stmt->local, stored.value);
    return true;
  }

  Place place = compile_place(route, target);
  bool removes = stored.value.kind == VALUE_ABSENT;
  bool lacks_row = target->kind != EXPR_GLOBAL && place.row.kind != VALUE_ROW;
  if (lacks_row && !removes && target->left->kind != EXPR_LOCAL)
    return false; /* there may be rows to make on the way */
  bool changes_nothing =
      lacks_row ||
      (target->kind == EXPR_INDEX ? place.key.kind == VALUE_ABSENT
                                  : removes && compile_value(route, target).kind == VALUE_ABSENT);
  compile_advance(route);
  if (changes_nothing)
    return true;
  if (removes && target->kind == EXPR_INDEX)
    route_act(route, (OpSpec){op_remove_entry, AREA_ENTRIES, .in = {&place.row, &place.key}});
  else
    compile_write(route, place, change,
                  change == CHANGE_APPEND ? stored.value : make(route, &stored), stored.location);
  return true;
}
