#include "engine/assign.h"

#include "base/limits.h"
#include "engine/eval.h"
#include "engine/key.h"
#include "engine/location.h"
#include "engine/texts.h"

static Cell *obtain_cell(Machine *machine, const Expr *place);

static Row *obtain_row(Machine *machine, const Expr *place) {
  Value value = eval(machine, place);
  if (value.kind == VALUE_ROW)
    return value.row;
  /* Rows are made only where there is nothing, or null: never over a value that a pack stored. */
  if (value.kind > VALUE_NULL || place->kind == EXPR_LOCAL || place->kind == EXPR_CALL)
    return NULL;
  Cell *cell = obtain_cell(machine, place);
  if (!cell)
    return NULL;
  state_put(&machine->state, cell, state_new_row(&machine->state, location_of_subject(machine)),
            location_of_subject(machine));
  return cell->value.row;
}

/* Makes the rows on the way. NULL, with nothing made, when a key or a local name is absent. */
static Cell *obtain_cell(Machine *machine, const Expr *place) {
  if (place->kind == EXPR_GLOBAL)
    return machine_global(machine, place);
  Str key = {0};
  if (place->kind == EXPR_INDEX && !key_encode(machine, eval(machine, place->right), &key))
    return NULL;
  Row *row = obtain_row(machine, place->left);
  if (!row)
    return NULL;
  return place->kind == EXPR_INDEX ? state_obtain_entry(&machine->state, row, key)
                                   : state_obtain_field(&machine->state, row, place->slot);
}

static void assign_field(Machine *machine, Row *row, uint32_t slot, Cell made) {
  Cell *cell = row_field(row, slot);
  if (cell || !value_is_absent(made.value))
    assign_cell(machine, cell ? cell : state_obtain_field(&machine->state, row, slot), made);
}

static void clear(Machine *machine, const Expr *place) {
  if (place->kind == EXPR_GLOBAL) {
    bool is_table = place->decl->kind == DECL_TABLE;
    assign_cell(machine, machine_global(machine, place),
                (Cell){.value = is_table ? state_new_row(&machine->state, (Location){0}) : ABSENT});
    return;
  }
  Value base = eval(machine, place->left);
  Str key;
  if (base.kind == VALUE_ROW && place->kind == EXPR_MEMBER)
    assign_field(machine, base.row, place->slot, (Cell){0});
  else if (base.kind == VALUE_ROW && key_encode(machine, eval(machine, place->right), &key))
    state_remove_entry(&machine->state, base.row, map_find(&base.row->entries, key));
}

/* Evaluates `expr` into a value that state owns, and gives its location. */
static Cell make(Machine *machine, const Expr *expr) {
  if (expr->kind != EXPR_ROW)
    return assign_keep(machine, eval(machine, expr));
  Value row = state_new_row(&machine->state, location_of_subject(machine));
  for (const Expr *field = expr->items; field; field = field->next)
    assign_field(machine, row.row, field->slot, make(machine, field->left));
  return (Cell){row, location_of_subject(machine)};
}

static void store(Machine *machine, const Expr *place, Cell made) {
  if (value_is_absent(made.value)) {
    clear(machine, place);
    return;
  }
  Cell *cell = obtain_cell(machine, place);
  if (cell)
    assign_cell(machine, cell, made);
  else
    state_release(&machine->state, made.value);
}

/* False unless `text` was read from `place`, which then holds it with `more` added. */
static bool append_in_place(Machine *machine, const Expr *place, Value text, Value more) {
  if (text.kind != VALUE_STRING || !text.is_owned || more.kind != VALUE_STRING ||
      text.size + (size_t)more.size > LIMIT_FRAME_BYTES)
    return false;
  Value held = eval(machine, place);
  bool is_same = held.kind == VALUE_STRING && held.text == text.text && held.size == text.size;
  Cell *cell = is_same ? obtain_cell(machine, place) : NULL;
  if (!cell)
    return false;
  state_append(&machine->state, cell, value_text(more));
  cell->location = location_of_subject(machine);
  return true;
}

static void store_sum(Machine *machine, const Expr *place, Value a, Value b) {
  if (!append_in_place(machine, place, a, b))
    store(machine, place, assign_keep(machine, eval_arithmetic(machine, EXPR_ADD, a, b)));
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

static void add_number(Machine *machine, Cell *cell, Value amount) {
  Value before = value_is_number(cell->value) ? cell->value : value_integer(0);
  state_put(&machine->state, cell, eval_arithmetic(machine, EXPR_ADD, before, amount),
            location_of_subject(machine));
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
    Cell *cell = obtain_cell(machine, stmt->target);
    if (cell)
      add_number(machine, cell, amount);
  }
}

void assign_delete(Machine *machine, const Stmt *stmt) {
  clear(machine, stmt->target);
}

static size_t length_in(const Cell *cell) {
  return cell->value.kind == VALUE_LIST ? cell->value.size : 0;
}

/* A stored array becomes a list when it is first changed. */
static Cell *obtain_list(Machine *machine, const Expr *place) {
  Cell *cell = obtain_cell(machine, place);
  if (!cell)
    return NULL;
  if (cell->value.kind == VALUE_JSON && value_is_sequence(cell->value)) {
    Value list = iterator_collect(machine, iterate(cell->value));
    state_put(&machine->state, cell, state_keep(&machine->state, list), cell->location);
  }
  cell->location = location_of_subject(machine);
  return cell;
}

void assign_push(Machine *machine, const Stmt *stmt) {
  Value item = make(machine, stmt->value).value;
  Cell *cell = !value_is_absent(item) && machine_can_nest(machine, item)
                   ? obtain_list(machine, stmt->target)
                   : NULL;
  if (cell)
    state_splice(&machine->state, cell, length_in(cell), 0, &item, 1);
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
  Cell *cell = start.kind == VALUE_INTEGER && count.kind == VALUE_INTEGER
                   ? obtain_list(machine, stmt->target)
                   : NULL;
  if (!cell)
    return;
  for (size_t i = 0; i < items.size; i++)
    items.items[i] = state_keep(&machine->state, items.items[i]);
  size_t from = clamp(start.integer, length_in(cell));
  state_splice(&machine->state, cell, from, clamp(count.integer, length_in(cell) - from),
               items.items, items.size);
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
