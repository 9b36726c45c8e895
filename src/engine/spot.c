#include "engine/spot.h"

#include "engine/eval.h"

Spot spot_of_node(Machine *machine, const JsonNode *node) {
  const Item *item = machine->item;
  Position position =
      node && item->value_is_in_source ? locator_find(&machine->locator, node->text) : item->start;
  return (Spot){node, {item->frame, position.line, position.column, item->side}};
}

Spot spot_of_subject(Machine *machine) {
  Subject *subject = &machine->subject;
  const JsonNode *node = machine_origin(machine, subject->value);
  if (!subject->has_place) {
    subject->place = spot_of_node(machine, node).place;
    subject->place.side = subject->side;
    subject->has_place = true;
  }
  return (Spot){node, subject->place};
}

static Place place_of_part(Machine *machine, const Expr *access) {
  Value base = eval(machine, access->left);
  if (base.kind != VALUE_ROW)
    return spot_remembered(machine, access->left, base);
  const Cell *cell = eval_cell_in(machine, base.row, access);
  return cell ? cell->place : (Place){0};
}

Place spot_remembered(Machine *machine, const Expr *expr, Value value) {
  if (value.origin || value_is_absent(value))
    return (Place){0};
  if (value.kind == VALUE_ROW)
    return value.row->made;
  switch (expr->kind) {
  case EXPR_GLOBAL:
    return machine_global(machine, expr)->place;
  case EXPR_LOCAL:
    return machine->local_places[expr->slot];
  case EXPR_PATH:
    return spot_of_subject(machine).place;
  case EXPR_MEMBER:
  case EXPR_INDEX:
    return place_of_part(machine, expr);
  case EXPR_IF:
    return spot_remembered(machine, eval_test(machine, expr->left) ? expr->right : expr->third,
                           value);
  case EXPR_DEFAULT:
    return spot_remembered(
        machine, value_is_absent(eval(machine, expr->left)) ? expr->right : expr->left, value);
  case EXPR_CALL:
    eval_bind_arguments(machine, expr);
    return spot_remembered(machine, expr->decl->expr, value);
  default:
    return (Place){0};
  }
}

Spot spot_of(Machine *machine, const Expr *expr) {
  Value value = eval(machine, expr);
  if (value.origin)
    return spot_of_node(machine, machine_origin(machine, value));
  return (Spot){NULL, spot_remembered(machine, expr, value)};
}

const JsonNode *spot_culprit(Machine *machine, const Expr *expr) {
  if (!expr)
    return NULL;
  if (expr->kind == EXPR_AND && eval_verdict(machine, expr->left) != VERDICT_NO)
    return spot_culprit(machine, expr->right);
  /* The names that a loop binds mean nothing outside it. */
  if (expr->kind >= EXPR_MAP && expr->kind <= EXPR_FIRST)
    return spot_culprit(machine, expr->loop->source);

  const JsonNode *culprit = machine_origin(machine, eval(machine, expr));
  if (culprit)
    return culprit;
  /* The whole of `.` is the last resort, so look on for something nearer. */
  const JsonNode *whole = machine_origin(machine, machine->subject.value);
  const Expr *operands[] = {expr->left, expr->right, expr->third};
  for (size_t i = 0; i < COUNT_OF(operands) && (!culprit || culprit == whole); i++)
    culprit = spot_culprit(machine, operands[i]);
  for (const Expr *item = expr->items; item && (!culprit || culprit == whole); item = item->next)
    culprit = spot_culprit(machine, item);
  return culprit;
}
