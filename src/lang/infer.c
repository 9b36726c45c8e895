#include "lang/infer.h"

/* A table that gets another name may be written through that. */
static void note_alias(const Expr *source) {
  if (source->kind == EXPR_GLOBAL && source->decl->kind == DECL_TABLE)
    source->decl->is_used = true;
}

void infer_from(Inference *inference, Inferred *into, const Expr *source) {
  VEC_PUSH(&inference->flows, (Flow){into, .source = source});
}

void infer_binding(Inference *inference, Local *local, const Expr *source) {
  note_alias(source);
  VEC_PUSH(&inference->flows, (Flow){&local->inferred, .source = source, .local = local});
}

void infer_element(Inference *inference, Local *local, const Expr *container) {
  VEC_PUSH(&inference->flows, (Flow){&local->inferred, .source = container, .kinds = KIND_ANY});
}

static bool is_access(const Expr *expr) {
  return expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX;
}

void infer_store(Inference *inference, const Pack *pack, const Expr *place, Expr *source,
                 unsigned kinds) {
  note_alias(source);
  VEC_PUSH(&inference->flows, (Flow){NULL, place, source, kinds, .pack = pack});
  for (const Expr *step = place; is_access(step); step = step->left)
    if (step->left->kind == EXPR_GLOBAL || step->left->kind == EXPR_MEMBER)
      VEC_PUSH(&inference->flows, (Flow){NULL, step->left, NULL, KIND_OBJECT, .pack = pack});
  if (source->kind != EXPR_ROW)
    return;
  source->place = place;
  for (Expr *field = source->items; field; field = field->next) {
    field->place = source;
    infer_store(inference, pack, field, field->left, 0);
  }
}

bool infer_cite(const Expr *expr) {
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
    return infer_cite(expr->left);
  case EXPR_DEFAULT:
    return infer_cite(expr->left) + infer_cite(expr->right);
  case EXPR_IF:
    return infer_cite(expr->right) + infer_cite(expr->third);
  case EXPR_CALL:
    if (expr->decl->is_cited || expr->decl->progress != RESOLVED)
      return false;
    expr->decl->is_cited = true;
    return infer_cite(expr->decl->expr);
  default:
    return false;
  }
}

const Decl *inferred_record(Inferred inferred) {
  bool is_one = inferred.rows && !inferred.has_many_rows && inferred.rows->kind == DECL_RECORD;
  return is_one && !inferred.rows->is_broken ? inferred.rows : NULL;
}

const RecordField *record_field(const Decl *record, const FieldName *name) {
  for (const Decl *part = record; part;
       part = part == record ? part->attached : part->next_attached)
    for (const RecordField *field = part->fields; field; field = field->next)
      if (field->field == name)
        return field;
  return NULL;
}

static Inferred join(Inferred a, Inferred b) {
  return (Inferred){
      .kinds = a.kinds | b.kinds,
      .may_be_json = a.may_be_json || b.may_be_json,
      .has_many_rows = a.has_many_rows || b.has_many_rows || (a.rows && b.rows && a.rows != b.rows),
      .rows = a.rows ? a.rows : b.rows,
  };
}

static Inferred with_kinds(Inferred inferred, unsigned kinds) {
  inferred.kinds = kinds;
  return inferred;
}

static Inferred with_rows(Inferred inferred, const Decl *rows) {
  inferred.rows = rows;
  inferred.has_many_rows = false;
  return inferred;
}

static unsigned kinds_of_constant(Value value) {
  static const unsigned by_kind[] = {
      [VALUE_NULL] = KIND_NULL,   [VALUE_BOOLEAN] = KIND_BOOLEAN, [VALUE_INTEGER] = KIND_NUMBER,
      [VALUE_REAL] = KIND_NUMBER, [VALUE_STRING] = KIND_STRING,   [VALUE_LIST] = KIND_LIST,
  };
  return by_kind[value.kind];
}

/* The record that a field of `base` is declared to hold, or NULL. */
static const Decl *declared_record(Inferred base, const FieldName *name) {
  const Decl *record = inferred_record(base);
  const RecordField *field = record ? record_field(record, name) : NULL;
  return field ? field->record : NULL;
}

static Inferred inferred_of_field(Inferred base, const FieldName *name) {
  Inferred field = with_kinds(name->inferred, KIND_ANY);
  field.may_be_json |= base.may_be_json;
  const Decl *record = declared_record(base, name);
  bool base_has_rows = base.rows || base.has_many_rows;
  return record || !base_has_rows ? with_rows(field, record) : field;
}

/* A table or a list shares one Inferred with what it holds. */
static Inferred inferred_of_entry(const Inference *inference, Inferred base) {
  Inferred entry = with_kinds(join(base, inference->any_entry), KIND_ANY);
  bool keeps_rows = inferred_record(base) || !(base.rows || base.has_many_rows);
  return keeps_rows ? with_rows(entry, base.rows) : entry;
}

static Inferred inferred_of_builtin(const Builtin *builtin) {
  return (Inferred){.kinds = builtin->gives ? builtin->gives : KIND_ANY};
}

static Inferred inferred_of_sum(const Inference *inference, const Expr *expr) {
  Inferred a = inferred_of(inference, expr->left);
  Inferred b = inferred_of(inference, expr->right);
  return with_kinds(join(a, b), a.kinds & b.kinds & (KIND_NUMBER | KIND_STRING | KIND_LIST));
}

Inferred inferred_of(const Inference *inference, const Expr *expr) {
  Inferred all = {0};
  switch (expr->kind) {
  case EXPR_CONSTANT:
    return (Inferred){.kinds = kinds_of_constant(expr->constant)};
  case EXPR_PATH:
    return (Inferred){KIND_ANY, .may_be_json = true};
  case EXPR_FACT:
    all = inferred_of_builtin(&builtin_facts[expr->slot]);
    all.may_be_json = expr->slot == FACT_RECORD;
    return all;
  case EXPR_FUNCTION:
    if (expr->items && (expr->slot == FUNCTION_SORTED || expr->slot == FUNCTION_NESTED))
      return with_kinds(inferred_of(inference, expr->items), KIND_LIST);
    return inferred_of_builtin(&builtin_functions[expr->slot]);
  case EXPR_LOCAL:
    return expr->local->inferred;
  case EXPR_GLOBAL:
  case EXPR_CALL:
    return expr->decl->is_broken ? INFERRED_ANYTHING : expr->decl->inferred;
  case EXPR_MEMBER:
    return inferred_of_field(inferred_of(inference, expr->left), expr->field);
  case EXPR_FIELD:
    return inferred_of_field(inferred_of(inference, expr->place), expr->field);
  case EXPR_ROW:
    all = expr->place ? inferred_of(inference, expr->place) : all;
    return (Inferred){KIND_OBJECT, .has_many_rows = all.has_many_rows, .rows = all.rows};
  case EXPR_INDEX:
    return inferred_of_entry(inference, inferred_of(inference, expr->left));
  case EXPR_METHOD:
    return (Inferred){.kinds = KIND_ANY};
  case EXPR_SLICE:
    return inferred_of(inference, expr->left);
  case EXPR_MAP:
    return with_kinds(inferred_of(inference, expr->left), KIND_LIST);
  case EXPR_FIRST:
    return expr->loop->value->inferred;
  case EXPR_DEFAULT:
    return join(inferred_of(inference, expr->left), inferred_of(inference, expr->right));
  case EXPR_IF:
    return join(inferred_of(inference, expr->right), inferred_of(inference, expr->third));
  case EXPR_LIST:
    for (const Expr *item = expr->items; item; item = item->next)
      all = join(all, inferred_of(inference, item));
    return with_kinds(all, KIND_LIST);
  case EXPR_TEXT:
    return (Inferred){.kinds = KIND_STRING};
  case EXPR_ADD:
    return inferred_of_sum(inference, expr);
  default:
    return (Inferred){.kinds = expr->kind > EXPR_ADD ? KIND_NUMBER : KIND_BOOLEAN};
  }
}

/* Where a store's Inferred goes, and what it is. Declared rows are taken at their word. */
static Inferred *follow_store(Inference *inference, const Flow *flow, Inferred *value) {
  const Expr *place = flow->place;
  for (; place->kind == EXPR_INDEX; place = place->left)
    value->kinds = KIND_OBJECT;
  bool is_field = place->kind == EXPR_MEMBER || place->kind == EXPR_FIELD;
  const Expr *base = place->kind == EXPR_FIELD ? place->place : place->left;
  const Decl *declared = is_field ? declared_record(inferred_of(inference, base), place->field)
                         : place->kind == EXPR_GLOBAL && place->decl->record_name.file
                             ? place->decl->inferred.rows
                             : NULL;
  if (declared)
    *value = with_rows(*value, declared);
  else if (!flow->source || flow->source->kind == EXPR_ROW)
    *value = with_rows(*value, flow->pack->heading);
  return is_field                     ? &place->field->inferred
         : place->kind == EXPR_GLOBAL ? &place->decl->inferred
                                      : &inference->any_entry;
}

static bool spread(Inference *inference, const Flow *flow) {
  Inferred value = flow->source ? inferred_of(inference, flow->source) : (Inferred){0};
  if (flow->kinds)
    value.kinds = flow->kinds;
  Inferred *into = flow->into ? flow->into : follow_store(inference, flow, &value);
  Inferred before = *into;
  *into = join(before, value);
  bool has_changed = into->kinds != before.kinds || into->may_be_json != before.may_be_json ||
                     into->has_many_rows != before.has_many_rows || into->rows != before.rows;
  return (flow->local && flow->local->is_cited && infer_cite(flow->source)) || has_changed;
}

void inference_settle(Inference *inference, Diagnostics *diagnostics) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    VEC_EACH (flow, &inference->flows)
      has_changed |= spread(inference, flow);
  }
  VEC_EACH (operation, &inference->operations)
    check_operands(inference, *operation, diagnostics);
  VEC_EACH (target, &inference->timed)
    check_timed(inference, *target, diagnostics);
  VEC_EACH (source, &inference->looped)
    check_looped(inference, *source, diagnostics);
}

void inference_free(Inference *inference) {
  VEC_FREE(&inference->flows);
  VEC_FREE(&inference->operations);
  VEC_FREE(&inference->timed);
  VEC_FREE(&inference->looped);
}
