#include "lang/flow.h"

#include "base/nearest.h"

static void add_flow(Flows *flows, Flow flow) {
  /* A table that gets another name may be written through that. */
  if (flow.source->kind == EXPR_GLOBAL && flow.source->decl->kind == DECL_TABLE)
    flow.source->decl->is_used = true;
  VEC_PUSH(&flows->flows, flow);
}

void flows_add(Flows *flows, bool *may_be_json, Expr *source) {
  Flow flow = {.source = source};
  flow.may_be_json = may_be_json;
  VEC_PUSH(&flows->flows, flow);
}

void flows_bind(Flows *flows, Local *local, Expr *source) {
  add_flow(flows, (Flow){&local->may_be_json, source, local});
}

/* A table or a list shares one flag with what it holds. */
void flows_store(Flows *flows, const Expr *location, Expr *source) {
  while (location->kind == EXPR_INDEX)
    location = location->left;
  bool *may_be_json = location->kind == EXPR_GLOBAL   ? &location->decl->may_be_json
                      : location->kind == EXPR_MEMBER ? &location->field->may_be_json
                                                      : &flows->any_entry_may_be_json;
  add_flow(flows, (Flow){may_be_json, source, NULL});
}

bool flows_cite(const Expr *expr) {
  if (!expr)
    return false;
  switch (expr->kind) {
  case EXPR_LOCAL: {
    bool is_news = !expr->local->is_cited;
    expr->local->is_cited = true;
    return is_news;
  }
  case EXPR_MEMBER:
  case EXPR_INDEX:
    return flows_cite(expr->left);
  case EXPR_DEFAULT:
    return flows_cite(expr->left) + flows_cite(expr->right);
  case EXPR_IF:
    return flows_cite(expr->right) + flows_cite(expr->third);
  case EXPR_CALL:
    return flows_cite(expr->decl->expr);
  default:
    return false;
  }
}

static bool may_be_json(const Flows *flows, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_PATH:
    return true;
  case EXPR_FACT:
    return expr->slot == FACT_RECORD;
  case EXPR_LOCAL:
    return expr->local->may_be_json;
  case EXPR_GLOBAL:
  case EXPR_CALL:
    return expr->decl->may_be_json;
  case EXPR_MEMBER:
    return expr->field->may_be_json || may_be_json(flows, expr->left);
  case EXPR_INDEX:
    return flows->any_entry_may_be_json || may_be_json(flows, expr->left);
  case EXPR_SLICE:
  case EXPR_MAP:
    return may_be_json(flows, expr->left);
  case EXPR_FIRST:
    return may_be_json(flows, expr->loop->source);
  case EXPR_DEFAULT:
  case EXPR_ADD:
    return may_be_json(flows, expr->left) || may_be_json(flows, expr->right);
  case EXPR_IF:
    return may_be_json(flows, expr->right) || may_be_json(flows, expr->third);
  case EXPR_LIST:
    for (const Expr *item = expr->items; item; item = item->next)
      if (may_be_json(flows, item))
        return true;
    return false;
  default:
    return false;
  }
}

static bool spread_once(Flows *flows) {
  bool has_changed = false;
  VEC_EACH (flow, &flows->flows) {
    if (!*flow->may_be_json && may_be_json(flows, flow->source))
      has_changed = *flow->may_be_json = true;
    if (flow->local && flow->local->is_cited)
      has_changed |= flows_cite(flow->source);
  }
  return has_changed;
}

static bool fail_unwritten(const Expr *read, const Map *field_names, Failure *failure) {
  Nearest nearest = {.wanted = read->name};
  for (MapEntry *entry = field_names->oldest; entry; entry = entry->newer)
    if (((const FieldName *)map_block(entry))->is_written)
      nearest_offer(&nearest, map_key(entry));
  Span name = {read->span.file, read->name};
  if (nearest.best.size == 0)
    return fail_at(failure, name, "nothing writes the field '%.*s'", STR_ARG(read->name));
  return fail_at(failure, name, "nothing writes the field '%.*s'; did you mean '%.*s'?",
                 STR_ARG(read->name), STR_ARG(nearest.best));
}

bool flows_settle(Flows *flows, const Map *field_names, Failure *failure) {
  while (spread_once(flows))
    continue;
  VEC_EACH (read, &flows->reads) {
    const Expr *base = (*read)->left;
    if (!(*read)->field->is_written && !may_be_json(flows, base))
      return fail_unwritten(*read, field_names, failure);
  }
  return true;
}

void flows_free(Flows *flows) {
  VEC_FREE(&flows->flows);
  VEC_FREE(&flows->reads);
}
