#include "engine/location.h"

#include "engine/eval.h"

Location location_of_node(Machine *machine, const JsonNode *node) {
  const Item *item = machine->item;
  Location location =
      node && item->value_is_in_source ? locator_find(&machine->locator, node->text) : item->start;
  location.frame = item->frame;
  location.side = item->side;
  location.connection = machine->first_connection + item->connection;
  return location;
}

void location_find_subject(Machine *machine) {
  Subject *subject = &machine->subject;
  subject->location = location_of_node(machine, machine_origin(machine, subject->value));
  subject->location.side = subject->side;
  subject->has_location = true;
}

Location location_of_entry(Machine *machine, const Row *row, Value index) {
  const Cell *cell = eval_entry_in(machine, row, index);
  return cell ? cell->location : (Location){0};
}

static Location location_of_part(Machine *machine, const Expr *access) {
  Value base = eval(machine, access->left);
  if (base.kind != VALUE_ROW)
    return location_remembered(machine, access->left, base);
  return access->kind == EXPR_MEMBER
             ? row_field_location(base.row, access->slot)
             : location_of_entry(machine, base.row, eval(machine, access->right));
}

Location location_remembered(Machine *machine, const Expr *expr, Value value) {
  if (value_is_located(value))
    return location_of_value(value);
  switch (expr->kind) {
  case EXPR_GLOBAL:
    return machine_global(machine, expr)->location;
  case EXPR_LOCAL:
    return machine->local_locations[expr->slot];
  case EXPR_PATH:
    return *location_of_subject(machine);
  case EXPR_MEMBER:
  case EXPR_INDEX:
    return location_of_part(machine, expr);
  case EXPR_IF:
    return location_remembered(machine, eval_test(machine, expr->left) ? expr->right : expr->third,
                               value);
  case EXPR_DEFAULT:
    return location_remembered(
        machine, value_is_absent(eval(machine, expr->left)) ? expr->right : expr->left, value);
  case EXPR_CALL:
    eval_bind_arguments(machine, expr);
    return location_remembered(machine, expr->decl->expr, value);
  default:
    return (Location){0};
  }
}

Location location_of_expr(Machine *machine, const Expr *expr, const JsonNode **node) {
  Value value = eval(machine, expr);
  *node = machine_origin(machine, value);
  return value.origin ? location_of_node(machine, *node)
                      : location_remembered(machine, expr, value);
}

const JsonNode *location_culprit(Machine *machine, const Expr *expr) {
  if (!expr)
    return NULL;
  if (expr->kind == EXPR_AND && eval_condition(machine, expr->left) != VERDICT_NO)
    return location_culprit(machine, expr->right);
  /* The names that a loop binds mean nothing outside it. */
  if (expr->kind >= EXPR_MAP && expr->kind <= EXPR_FIRST)
    return location_culprit(machine, expr->loop->source);

  const JsonNode *culprit = machine_origin(machine, eval(machine, expr));
  if (culprit)
    return culprit;
  /* The whole of `.` is the last resort, so look on for something nearer. */
  const JsonNode *whole = machine_origin(machine, machine->subject.value);
  const Expr *operands[] = {expr->left, expr->right, expr->third};
  for (size_t i = 0; i < COUNT_OF(operands) && (!culprit || culprit == whole); i++)
    culprit = location_culprit(machine, operands[i]);
  for (const Expr *item = expr->items; item && (!culprit || culprit == whole); item = item->next)
    culprit = location_culprit(machine, item);
  return culprit;
}
