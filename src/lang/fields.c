#include "lang/fields.h"

typedef struct {
  Program *program;
  const Inference *inference;
  Diagnostics *diagnostics;
} Binder;

static FieldOwner *find_owner(const FieldName *name, const Pack *pack) {
  FieldOwner *owner = name->owners;
  while (owner && owner->pack != pack)
    owner = owner->next;
  return owner;
}

static FieldOwner *obtain_owner(Binder *binder, FieldName *name, const Pack *pack) {
  FieldOwner *owner = find_owner(name, pack);
  if (!owner)
    owner = name->owners = arena_copy(&binder->program->arena,
                                      &(FieldOwner){pack, .next = name->owners}, sizeof *owner);
  return owner;
}

static Inferred base_of(const Binder *binder, const Expr *access) {
  return inferred_of(binder->inference, access->kind == EXPR_FIELD ? access->place : access->left);
}

static void note_declared(Binder *binder, const Pack *pack) {
  for (const Decl *decl = pack->decls; decl; decl = decl->next) {
    for (const RecordField *field = decl->fields; field; field = field->next) {
      FieldOwner *owner = obtain_owner(binder, field->field, pack);
      owner->is_declared = true;
      owner->is_exported |= decl->is_exported;
    }
  }
}

static void note_written(Binder *binder, const FieldUse *use) {
  FieldOwner *owner = obtain_owner(binder, use->access->field, use->pack);
  owner->is_written = true;
  if (use->access->kind == EXPR_MEMBER) {
    Inferred base = base_of(binder, use->access);
    owner->touches_foreign_rows |=
        base.has_many_rows || (base.rows && base.rows->pack != use->pack);
  }
}

static bool is_offered(const FieldOwner *owner) {
  return owner->is_exported || !owner->pack->has_exports;
}

/* The nearest used pack that has the field, and offers it if `must_offer`. */
static FieldOwner *inherited_owner(const FieldName *name, const Pack *pack, bool must_offer) {
  for (Pack **used = pack->uses; *used; used++) {
    FieldOwner *owner = find_owner(name, *used);
    if (owner && (!must_offer || is_offered(owner)))
      return owner;
  }
  return NULL;
}

/* Whose field `pack` means by this name, or NULL. A pack that writes the name only on rows of its
 * own cannot clash with a private field, and so may still be reading that. */
static FieldOwner *owner_for(const FieldName *name, const Pack *pack) {
  FieldOwner *own = find_owner(name, pack);
  FieldOwner *inherited = inherited_owner(name, pack, true);
  if (!inherited && !(own && (own->is_declared || own->touches_foreign_rows)))
    inherited = inherited_owner(name, pack, false);
  if (inherited)
    return owner_for(name, inherited->pack);
  if (own || pack->has_records)
    return own;
  /* A pack may read what one that runs after it leaves on its rows. */
  return name->owners ? owner_for(name, name->owners->pack) : NULL;
}

static bool is_written(const FieldName *name, const FieldOwner *owner) {
  for (const FieldOwner *other = name->owners; other; other = other->next)
    if (other->is_written && owner_for(name, other->pack) == owner)
      return true;
  return false;
}

static Span name_span(const Expr *access) {
  return access->kind == EXPR_FIELD ? access->span : (Span){access->span.file, access->name};
}

static void report_unwritten(Binder *binder, const Expr *read) {
  Nearest nearest = {.wanted = read->name};
  for (MapEntry *entry = binder->program->field_names.oldest; entry; entry = entry->newer)
    if (((const FieldName *)map_block(entry))->owners && map_block(entry) != read->field)
      nearest_offer(&nearest, map_key(entry));
  diagnose_error(binder->diagnostics, name_span(read), "nothing writes the field '%.*s'%s",
                 STR_ARG(read->name), diagnose_suggestion(&nearest, &binder->program->arena));
}

static void report_not_in_record(Binder *binder, const Expr *access, const Decl *record) {
  Str name = record->name.text;
  Nearest nearest = {.wanted = access->name};
  for (const Decl *part = record; part;
       part = part == record ? part->attached : part->next_attached)
    for (const RecordField *field = part->fields; field; field = field->next)
      nearest_offer(&nearest, field->name.text);
  diagnose_error(binder->diagnostics, name_span(access), "the record %.*s has no field '%.*s'%s",
                 STR_ARG(name), STR_ARG(access->name),
                 diagnose_suggestion(&nearest, &binder->program->arena));
}

static void check_use(Binder *binder, const FieldUse *use, const FieldOwner *owner) {
  const Expr *access = use->access;
  Inferred base = base_of(binder, access);
  if (base.kinds && !(base.kinds & KIND_OBJECT)) /* operands.c has reported that */
    return;
  const Decl *record = inferred_record(base);
  bool is_row = use->is_write || !base.may_be_json;
  bool is_foreign_row = base.rows && !base.has_many_rows && base.rows->pack != use->pack;
  bool is_own = owner && owner->pack == use->pack;
  if (use->pack->has_records && record && !record_field(record, access->field) && is_row)
    report_not_in_record(binder, access, record);
  else if (use->pack->has_records && use->is_write && !owner->is_declared &&
           (is_own || !is_offered(owner)))
    diagnose_error(binder->diagnostics, name_span(access),
                   "no record has the field '%.*s'; a pack with records declares all of its fields",
                   STR_ARG(access->name));
  else if (is_row && !(owner && is_written(access->field, owner)))
    report_unwritten(binder, access);
  else if (owner && !is_own && !is_offered(owner) &&
           (is_foreign_row || (is_row && !find_owner(access->field, use->pack))))
    diagnose_warning(binder->diagnostics, name_span(access),
                     "the field '%.*s' is private to the pack %s, and may change or go",
                     STR_ARG(access->name), owner->pack->name);
}

static void check_declared(Binder *binder, const Pack *pack) {
  for (const Decl *decl = pack->decls; decl; decl = decl->next)
    for (const RecordField *field = decl->fields; field && !decl->is_exported; field = field->next)
      if (!is_written(field->field, owner_for(field->field, pack)))
        diagnose_warning(binder->diagnostics, field->name, "nothing writes this field");
}

void fields_bind(Program *program, const FieldUses *uses, const Inference *inference,
                 bool is_hidden, Diagnostics *diagnostics) {
  Binder binder = {program, inference, diagnostics};
  VEC_EACH (pack, &program->packs)
    note_declared(&binder, *pack);
  VEC_EACH (use, uses)
    if (use->is_write)
      note_written(&binder, use);
  VEC_EACH (use, uses) {
    FieldOwner *owner = owner_for(use->access->field, use->pack);
    if (owner && owner->slot == FIELD_NONE)
      owner->slot = program->field_count++;
    use->access->slot = owner ? owner->slot : FIELD_NONE;
    if (!is_hidden)
      check_use(&binder, use, owner);
  }
  VEC_EACH (pack, &program->packs)
    if (!is_hidden)
      check_declared(&binder, *pack);
}
