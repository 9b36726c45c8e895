/* Compiles the usual cases of `=`, `+=` and `delete`. It mirrors assign.c.
 *
 * An exit takes a statement up from its start, so all that is to be stored is worked out first, and
 * only then is anything changed. */
#include "engine/compile/route.h"

/* A value to be stored: an operand, or a new row with its fields. */
typedef struct Stored {
  Operand value;
  Operand constant; /* the same, where state need not copy it; otherwise absent */
  bool is_row;
  uint32_t slot; /* of a field */
  struct Stored *fields, *next;
} Stored;

static Stored stored_operand(Route *route, Operand operand) {
  Stored stored = {operand_whole(route, operand), operand_absent()};
  Operand content = operand.items ? stored.value : operand_content(route, operand);
  if (content.is_constant && content.kind != VALUE_LIST && content.kind != VALUE_HUGE)
    stored.constant = content;
  return stored;
}

static Stored compile_stored(Route *route, const Expr *source) {
  if (source->kind != EXPR_ROW)
    return stored_operand(route, compile_value(route, source));
  Stored row = {.is_row = true};
  Stored **link = &row.fields;
  for (const Expr *field = source->items; field; field = field->next) {
    Stored stored = compile_stored(route, field->left);
    stored.slot = field->slot;
    *link = arena_copy(&route->machine->scratch, &stored, sizeof stored);
    link = &(*link)->next;
  }
  return row;
}

/* `place` lacks its first two inputs. */
static void store(Route *route, OpSpec place, Stored stored) {
  if (stored.is_row)
    stored.value = stored.constant = route_act(route, (OpSpec){op_new_row});
  for (const Stored *field = stored.fields; field; field = field->next)
    store(route, (OpSpec){op_set_field, .data.number = field->slot, .in[2] = &stored.value},
          *field);
  place.in[0] = &stored.value;
  place.in[1] = &stored.constant;
  route_act(route, place);
}

/* The number that `+=` leaves; anything else for a case that is left to the evaluator. */
static Operand compile_sum(Route *route, const Stmt *stmt) {
  static const Value zero = {.kind = VALUE_INTEGER};
  Operand amount = compile_value(route, stmt->value);
  Operand before = compile_value(route, stmt->target);
  if (before.kind == VALUE_ABSENT)
    before = operand_constant(&zero);
  return amount.kind == VALUE_INTEGER ? compile_arithmetic(route, EXPR_ADD, before, amount)
                                      : operand_absent();
}

static bool compile_source(Route *route, const Stmt *stmt, Stored *stored) {
  const Expr *source = stmt->value;
  if (stmt->kind == STMT_ADD) {
    *stored = stored_operand(route, compile_sum(route, stmt));
    return stored->value.kind == VALUE_INTEGER;
  }
  /* The evaluator adds to a string in place. */
  if (source && source->kind == EXPR_ADD && compile_value(route, source->left).kind == VALUE_STRING)
    return false;
  *stored = source ? compile_stored(route, source) : stored_operand(route, operand_absent());
  return true;
}

static bool compile_change_of_global(Route *route, const Expr *global, Stored stored) {
  if (global->decl->kind == DECL_TABLE)
    return false;
  compile_advance(route);
  store(route,
        (OpSpec){op_set_global, area_at(AREA_GLOBAL, global->slot), {op_global_number(global)}},
        stored);
  return true;
}

bool compile_change(Route *route, const Stmt *stmt) {
  const Expr *place = stmt->target;
  Stored stored;
  if (!compile_source(route, stmt, &stored))
    return false;
  if (stmt->local) {
    compile_advance(route);
    compile_store_local(route, stmt->local, stored.value);
    return true;
  }
  if (place->kind == EXPR_GLOBAL)
    return compile_change_of_global(route, place, stored);

  Operand row = compile_value(route, place->left);
  bool removes = !stored.is_row && stored.value.kind == VALUE_ABSENT;
  if (row.kind != VALUE_ROW && !removes && place->left->kind != EXPR_LOCAL)
    return false; /* there may be rows to make on the way */
  bool is_entry = place->kind == EXPR_INDEX;
  Operand key = is_entry ? operand_key(route, compile_value(route, place->right)) : row;
  compile_advance(route);
  if (row.kind != VALUE_ROW || key.kind == VALUE_ABSENT)
    return true;
  store(
      route,
      is_entry
          ? (OpSpec){op_set_entry, AREA_ENTRIES, .in[2] = &row, &key}
          : (OpSpec){op_set_field, area_at(AREA_FIELD, place->slot), {place->slot}, .in[2] = &row},
      stored);
  return true;
}
