#include "engine/assign.h"

#include "base/limits.h"
#include "engine/eval.h"
#include "engine/key.h"
#include "engine/location.h"
#include "engine/texts.h"

static Value *write_place(Machine *machine, const Expr *place, const Location *location);

static Row *obtain_row(Machine *machine, const Expr *place) {
  Value value = eval(machine, place);
  if (value.kind == VALUE_ROW)
    return value.row;
  /* Rows are made only where there is nothing, or null: never over a value that a pack stored. */
  if (value.kind > VALUE_NULL || place->kind == EXPR_LOCAL || place->kind == EXPR_CALL)
    return NULL;
  Value *held = write_place(machine, place, location_of_subject(machine));
  if (!held)
    return NULL;
  state_put(&machine->state, held, state_new_row(&machine->state, location_of_subject(machine), 0));
  return held->row;
}

/* Notes that the frame at `location` writes the place, and makes the rows on the way. NULL, with
 * nothing made, when a key or a local name is absent. */
static Value *write_place(Machine *machine, const Expr *place, const Location *location) {
  if (place->kind == EXPR_GLOBAL) {
    Cell *cell = machine_global(machine, place);
    cell->location = *location;
    return &cell->value;
  }
  Str key = {0};
  if (place->kind == EXPR_INDEX && !key_encode(machine, eval(machine, place->right), &key))
    return NULL;
  Row *row = obtain_row(machine, place->left);
  if (!row)
    return NULL;
  return place->kind == EXPR_INDEX ? state_write_entry(&machine->state, row, key, location)
                                   : state_write_field(&machine->state, row, place->slot, location);
}

static void clear(Machine *machine, const Expr *place) {
  State *state = &machine->state;
  if (place->kind == EXPR_GLOBAL) {
    state_put(state, write_place(machine, place, &(Location){0}),
              place->decl->kind == DECL_TABLE ? state_new_row(state, &(Location){0}, 0) : ABSENT);
    return;
  }
  Value base = eval(machine, place->left);
  if (base.kind != VALUE_ROW)
    return;
  Str key;
  if (place->kind == EXPR_MEMBER && row_field(base.row, place->slot))
    state_put(state, row_field(base.row, place->slot), ABSENT);
  else if (place->kind == EXPR_INDEX && key_encode(machine, eval(machine, place->right), &key))
    state_remove_entry(state, base.row, map_find(row_entries(base.row), key));
}

Location assign_location(Machine *machine, Value value) {
  return value.origin && assign_locates_values(machine)
             ? location_of_node(machine, machine_origin(machine, value))
             : *location_of_subject(machine);
}

/* A copy of the value for state. */
static Cell keep(Machine *machine, Value value) {
  return (Cell){state_keep(&machine->state, value), assign_location(machine, value)};
}

static Cell make(Machine *machine, const Expr *expr) {
  if (expr->kind != EXPR_ROW)
    return keep(machine, eval(machine, expr));
  State *state = &machine->state;
  Value row = state_new_row(state, location_of_subject(machine), expr_item_count(expr));
  for (const Expr *field = expr->items; field; field = field->next) {
    Cell made = make(machine, field->left);
    if (!value_is_absent(made.value) || row_field(row.row, field->slot))
      state_put(state, state_write_field(state, row.row, field->slot, &made.location), made.value);
  }
  return (Cell){row, *location_of_subject(machine)};
}

static void store(Machine *machine, const Expr *place, Cell made) {
  if (value_is_absent(made.value)) {
    clear(machine, place);
    return;
  }
  Value *held = write_place(machine, place, &made.location);
  if (held)
    state_put(&machine->state, held, made.value);
  else
    state_release(&machine->state, made.value);
}

void assign_append(Machine *machine, Value *place, Value more) {
  State *state = &machine->state;
  if (place->is_owned && place->size + (size_t)more.size <= LIMIT_FRAME_BYTES)
    state_append(state, place, value_text(more));
  else
    state_put(state, place, state_keep(state, eval_arithmetic(machine, EXPR_ADD, *place, more)));
}

/* False unless `text` was read from `place`, which then holds it with `more` added. */
static bool append_in_place(Machine *machine, const Expr *place, Value text, Value more) {
  if (text.kind != VALUE_STRING || more.kind != VALUE_STRING)
    return false;
  Value before = eval(machine, place);
  bool is_same =
      before.kind == VALUE_STRING && before.text == text.text && before.size == text.size;
  Value *held = is_same ? write_place(machine, place, location_of_subject(machine)) : NULL;
  if (held)
    assign_append(machine, held, more);
  return held;
}

static void store_sum(Machine *machine, const Expr *place, Value a, Value b) {
  if (!append_in_place(machine, place, a, b))
    store(machine, place, keep(machine, eval_arithmetic(machine, EXPR_ADD, a, b)));
}

void assign_store(Machine *machine, const Stmt *stmt) {
  const Expr *source = stmt->value;
  if (source->kind == EXPR_ADD) {
    Value a = eval(machine, source->left);
    store_sum(machine, stmt->target, a, eval(machine, source->right));
  } else {
    store(machine, stmt->target, make(machine, source));
  }
}

static void add_number(Machine *machine, const Expr *place, Value amount) {
  Value *held = write_place(machine, place, location_of_subject(machine));
  if (!held)
    return;
  Value before = value_is_number(*held) ? *held : value_integer(0);
  state_put(&machine->state, held, eval_arithmetic(machine, EXPR_ADD, before, amount));
}

/* What `+=` starts from: nothing counts as 0 or as the empty string. */
static Value before_adding(Value held, Value amount) {
  if (!value_is_absent(held))
    return held;
  return amount.kind == VALUE_STRING ? value_string(STR("")) : value_integer(0);
}

void assign_add(Machine *machine, const Stmt *stmt) {
  Value amount = eval(machine, stmt->value);
  if (stmt->local) {
    Value before = before_adding(eval(machine, stmt->target), amount);
    machine->locals[stmt->local->slot] = eval_arithmetic(machine, EXPR_ADD, before, amount);
    machine->local_locations[stmt->local->slot] = (Location){0};
  } else if (amount.kind == VALUE_STRING) {
    Value before = before_adding(eval(machine, stmt->target), amount);
    if (before.kind == VALUE_STRING)
      store_sum(machine, stmt->target, before, amount);
  } else if (value_is_number(amount)) {
    add_number(machine, stmt->target, amount);
  }
}

void assign_delete(Machine *machine, const Stmt *stmt) {
  clear(machine, stmt->target);
}

/* Gives the length of the list at `place`. A stored array becomes a list when it is first changed.
 */
static size_t open_list(Machine *machine, Value *place) {
  if (place->kind == VALUE_JSON && value_is_sequence(*place)) {
    Value list = iterator_collect(machine, iterate(*place));
    state_put(&machine->state, place, state_keep(&machine->state, list));
  }
  return place->kind == VALUE_LIST ? place->size : 0;
}

void assign_push_item(Machine *machine, Value *place, Value item) {
  state_splice(&machine->state, place, open_list(machine, place), 0, &item, 1);
}

void assign_push(Machine *machine, const Stmt *stmt) {
  Value item = make(machine, stmt->value).value;
  Value *held = !value_is_absent(item) && machine_can_nest(machine, item)
                    ? write_place(machine, stmt->target, location_of_subject(machine))
                    : NULL;
  if (held)
    assign_push_item(machine, held, item);
  else
    state_release(&machine->state, item);
}

static size_t clamp(int64_t value, size_t most) {
  return value < 0 ? 0 : (size_t)MIN_OF((uint64_t)value, (uint64_t)most);
}

void assign_splice(Machine *machine, const Stmt *stmt) {
  Value start = eval(machine, stmt->value);
  Value count = eval(machine, stmt->value->next);
  const Expr *inserted = stmt->value->next->next;
  Value items = iterator_collect(machine, iterate(inserted ? eval(machine, inserted) : ABSENT));
  Value *held = start.kind == VALUE_INTEGER && count.kind == VALUE_INTEGER
                    ? write_place(machine, stmt->target, location_of_subject(machine))
                    : NULL;
  if (!held)
    return;
  size_t length = open_list(machine, held);
  for (size_t i = 0; i < items.size; i++)
    items.items[i] = state_keep(&machine->state, items.items[i]);
  size_t from = clamp(start.integer, length);
  state_splice(&machine->state, held, from, clamp(count.integer, length - from), items.items,
               items.size);
}

void assign_edit(Machine *machine, const Stmt *stmt) {
  Value from = eval(machine, stmt->value);
  Value to = eval(machine, stmt->value->next);
  Value inserted = eval(machine, stmt->value->next->next);
  bool is_usable =
      from.kind == VALUE_INTEGER && to.kind == VALUE_INTEGER && inserted.kind == VALUE_STRING;
  Row *row = is_usable ? obtain_row(machine, stmt->target) : NULL;
  if (row)
    text_edit(machine, row, from.integer, to.integer, value_text(inserted));
}
