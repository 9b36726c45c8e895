#include "compile/selectors.h"

enum { NOTED_MAX = 32, WEIGHT_MAX = 1 << 20, LEAST_WEIGHT = 3 };

/* The walk through one declaration. */
typedef struct {
  const Decl *decl;
  Arena *arena;
  Selector noted[NOTED_MAX];
  size_t count;
} Survey;

static bool is_parameter(const Decl *decl, const Local *local) {
  const Local *parameter = decl->parameters;
  while (parameter && parameter != local)
    parameter = parameter->next;
  return parameter;
}

static void note(Survey *survey, const Expr *subject, uint32_t weight) {
  while (subject->kind == EXPR_LOCAL && subject->local->source && !subject->local->is_reassigned)
    subject = subject->local->source;
  if (subject->kind == EXPR_LOCAL ? !is_parameter(survey->decl, subject->local)
                                  : subject->kind != EXPR_PATH || !subject->left)
    return;
  Selector *known = survey->noted;
  while (known < survey->noted + survey->count &&
         (known->subject->kind != subject->kind || known->subject->slot != subject->slot))
    known++;
  if (known == survey->noted + NOTED_MAX)
    return;
  if (known == survey->noted + survey->count)
    survey->noted[survey->count++] = (Selector){subject};
  known->weight = MIN_OF(known->weight + weight, (uint32_t)WEIGHT_MAX);
}

/* What the callee selects on counts here too: through an argument, or through the same `.`. */
static void survey_callee(Survey *survey, const Expr *call, bool has_same_subject) {
  const Selectors *inner = selectors_of(call->decl, survey->arena);
  for (const Selector *each = inner->items; each < inner->items + inner->count; each++) {
    if (each->subject->kind == EXPR_PATH && has_same_subject)
      note(survey, each->subject, each->weight);
    const Expr *argument = call->items;
    for (const Local *parameter = call->decl->parameters; parameter; parameter = parameter->next) {
      if (each->subject->kind == EXPR_LOCAL && each->subject->local == parameter)
        note(survey, argument, each->weight);
      argument = argument->next;
    }
  }
}

static void survey_expr(Survey *survey, const Expr *expr) {
  if (!expr || expr->kind <= EXPR_PATH)
    return;
  if (expr_compares_with_strings(expr) || expr->kind == EXPR_METHOD)
    note(survey, expr->left, 1);
  for (const Expr *part = expr->items; part && expr->kind == EXPR_TEXT; part = part->next)
    note(survey, part, 1);
  if (expr->kind == EXPR_CALL)
    survey_callee(survey, expr, true);
  if (expr->kind >= EXPR_MAP && expr->kind <= EXPR_FIRST)
    survey_expr(survey, expr->loop->source);
  survey_expr(survey, expr->left);
  survey_expr(survey, expr->right);
  survey_expr(survey, expr->third);
  for (const Expr *item = expr->items; item; item = item->next)
    survey_expr(survey, item);
}

/* Findings, and the blocks that recover from them, are rare, so they do not count. */
static void survey_block(Survey *survey, const Stmt *block) {
  for (const Stmt *stmt = block; stmt; stmt = stmt->next) {
    survey_expr(survey, stmt->value);
    if (stmt->kind == STMT_CALL || stmt->kind == STMT_EMIT)
      survey_callee(survey, stmt->target, !stmt->value);
    if (stmt->kind == STMT_IF || stmt->kind == STMT_FOR) {
      survey_block(survey, stmt->body);
      survey_block(survey, stmt->otherwise);
    }
    if (stmt->kind == STMT_PAIR) {
      survey_expr(survey, stmt->exchange->request.key->expr);
      survey_expr(survey, stmt->exchange->reply.key->expr);
      survey_block(survey, stmt->exchange->request.body);
      survey_block(survey, stmt->exchange->reply.body);
    }
  }
}

static int compare_weights(const void *left, const void *right) {
  const Selector *a = left;
  const Selector *b = right;
  if (a->weight != b->weight)
    return a->weight > b->weight ? -1 : 1;
  return (a->subject->slot > b->subject->slot) - (a->subject->slot < b->subject->slot);
}

const Selectors *selectors_of(const Decl *decl, Arena *arena) {
  if (decl->compiled->selectors)
    return decl->compiled->selectors;
  Survey survey = {decl, arena};
  survey_expr(&survey, decl->expr);
  survey_block(&survey, decl->body);
  for (const Decl *handler = decl->attached; handler; handler = handler->next_attached) {
    survey_expr(&survey, handler->expr);
    survey_block(&survey, handler->body);
  }
  qsort(survey.noted, survey.count, sizeof(Selector), compare_weights);
  Selectors *selectors = decl->compiled->selectors = ARENA_NEW(arena, Selectors);
  selectors->items = arena_copy(arena, survey.noted, survey.count * sizeof(Selector));
  selectors->count = survey.count;
  while (selectors->chosen < MIN_OF(survey.count, (size_t)SELECTORS_MAX) &&
         survey.noted[selectors->chosen].weight >= LEAST_WEIGHT)
    selectors->chosen++;
  return selectors;
}
