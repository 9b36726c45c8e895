/* Compiles a program: parse, declare, attach handlers, resolve, check, and prepare to run. */
#include "lang/program.h"

#include "lang/parser.h"
#include "lang/probes.h"
#include "lang/resolver.h"

typedef void (*Pass)(Resolver *resolver, Decl *decl);

static void run_pass(Resolver *resolver, Pass pass) {
  VEC_EACH (pack, &resolver->program->packs) {
    for (Decl *decl = (*pack)->decls; decl; decl = decl->next) {
      resolver->pack = decl->pack = *pack;
      pass(resolver, decl);
    }
  }
}

static void parse_pack(Program *program, const PackSource *source, Diagnostics *diagnostics) {
  Pack *pack = ARENA_NEW(&program->arena, Pack);
  pack->name = source->name;
  pack->names = &program->names;
  Pack **used = pack->uses =
      arena_zeroed(&program->arena, (program->packs.count + 1) * sizeof(Pack *));
  for (size_t i = program->packs.count; i-- > 0;)
    if (i == 0 || (source->uses && source->uses[i - 1])) /* the prelude is not among the sources */
      *used++ = program->packs.items[i];
  VEC_PUSH(&program->packs, pack);

  Decl **tail = &pack->decls;
  *tail = source->parsed;
  for (size_t i = 0; !source->parsed && i < source->file_count; i++)
    for (*tail = parse_file(&source->files[i], &program->arena, diagnostics); *tail;)
      tail = &(*tail)->next;
}

static void declare(Resolver *resolver, Decl *decl) {
  Program *program = resolver->program;
  Pack *pack = decl->pack;
  for (Pack **used = pack->uses; *used; used++)
    pack->is_scoped |= (*used)->is_scoped;
  pack->has_exports |= decl->is_exported;
  pack->has_records |= decl->kind == DECL_RECORD || decl->kind == DECL_EXTEND;
  switch (decl->kind) {
  case DECL_PACK:
    pack->heading = decl;
    break;
  case DECL_RULE:
    decl->rule.pack = pack->name;
    decl->rule.id = arena_printf(&program->arena, "%s/%.*s", pack->name, STR_ARG(decl->name.text));
    decl->rule.program = program;
    decl->rule.index = program->rules.count;
    VEC_PUSH(&program->rules, decl);
    break;
  case DECL_VAR:
  case DECL_TABLE:
    decl->slot = (uint32_t)program->globals.count;
    decl->inferred.kinds = decl->kind == DECL_TABLE ? KIND_OBJECT : 0;
    decl->is_used = decl->exchange != NULL;
    VEC_PUSH(&program->globals, decl);
    break;
  case DECL_DETECT:
    VEC_PUSH(&program->detects, decl->expr);
    break;
  case DECL_SENDER:
    VEC_PUSH(&program->senders, decl->expr);
    break;
  case DECL_STATE_PER:
    if (program->state_key)
      diagnose_error(resolver->diagnostics, decl->name, "only one 'state per' can be in force");
    program->state_key = decl->expr;
    pack->is_scoped = true;
    break;
  default:
    break;
  }
  if (decl->kind >= DECL_RULE)
    names_declare(decl, resolver->diagnostics);
}

/* NULL when `name` is no place. */
static Decl *find_record(Resolver *resolver, Span name) {
  return name.file ? resolver_find(resolver, SPACE_RECORD, name.text, name, "record") : NULL;
}

static void link_records(Resolver *resolver, Decl *decl) {
  decl->inferred.rows = find_record(resolver, decl->record_name);
  if (decl->exchange && !decl->inferred.rows)
    decl->inferred.rows = decl->pack->heading;
  for (RecordField *field = decl->fields; field; field = field->next) {
    field->field = resolver_field_name(resolver, field->name.text);
    field->record = find_record(resolver, field->record_name);
  }
}

static Decl *owner_of(Resolver *resolver, const Decl *decl) {
  if (decl->kind == DECL_WAIVE)
    return resolver_find(resolver, SPACE_RULE, decl->name.text, decl->name, "rule");
  if (decl->kind == DECL_EXTEND)
    return find_record(resolver, decl->name);
  if (decl->event_name.size == 0)
    return resolver->program->events[EVENT_FRAME];
  return resolver_find(resolver, SPACE_EVENT, decl->event_name, decl->name, "event");
}

/* Joins each handler to its event, each waiver to its rule and each `extend` to its record. Within
 * one pack, handlers go by their phase. */
static void attach(Resolver *resolver, Decl *decl) {
  if (decl->kind != DECL_WAIVE && decl->kind != DECL_HANDLER && decl->kind != DECL_EXTEND)
    return;
  Decl *owner = owner_of(resolver, decl);
  if (!owner) {
    resolver->has_gaps = true;
    return;
  }
  Decl **link = &owner->attached;
  while (*link && ((*link)->pack != decl->pack || (*link)->phase <= decl->phase))
    link = &(*link)->next_attached;
  decl->next_attached = *link;
  *link = decl;
}

static void resolve_detect(Resolver *resolver, Decl *decl) {
  if (decl->kind == DECL_DETECT)
    resolve_stateless(resolver, decl, "'detect'");
}

/* Resolves all that can run, starting from where the engine does. */
static void resolve_entry(Resolver *resolver, Decl *decl) {
  if (decl == resolver->program->events[EVENT_DESCRIBE]) {
    resolve_stateless(resolver, decl, "'on describe', like the ids of an exchange,");
  } else if (decl->kind == DECL_STATE_PER) {
    resolve_stateless(resolver, decl, "'state per'");
  } else if (decl->kind == DECL_SENDER || decl->kind == DECL_WAIVE ||
             decl->name.file == &builtin_prelude) {
    resolve_decl(resolver, decl, decl->name);
    if (decl->effects.describes.file)
      diagnose_error(resolver->diagnostics, decl->effects.describes,
                     "this mark belongs in 'on describe'");
  }
}

static void check_raised(Resolver *resolver, Decl *decl) {
  if (decl->kind == DECL_RULE && !decl->is_used && !decl->rule.is_implicit && !resolver->has_gaps)
    diagnose_warning(resolver->diagnostics, decl->name, "nothing can raise the rule '%.*s'",
                     STR_ARG(decl->name.text));
}

/* What nothing has reached is there for other packs to use, with arguments of any kind. */
static void resolve_rest(Resolver *resolver, Decl *decl) {
  if ((decl->kind <= DECL_RULE && decl->kind != DECL_METHOD_SHAPES) || decl->progress == RESOLVED)
    return;
  for (Local *parameter = decl->parameters; parameter; parameter = parameter->next)
    parameter->inferred.may_be_json = true;
  resolve_decl(resolver, decl, decl->name);
}

static void check_used(Resolver *resolver, Decl *decl) {
  if (decl->is_used || decl->name.file == &builtin_prelude || resolver->has_gaps)
    return;
  if (decl->kind == DECL_TABLE || (decl->kind == DECL_VAR && !decl->expr))
    diagnose_error(resolver->diagnostics, decl->name, "nothing writes '%.*s'",
                   STR_ARG(decl->name.text));
  if (decl->kind == DECL_EVENT)
    diagnose_error(resolver->diagnostics, decl->name, "nothing emits '%.*s'",
                   STR_ARG(decl->name.text));
}

static bool wants_field(const Resolver *resolver, const Decl *table, const FieldName *name) {
  const Decl *record = inferred_record(table->inferred);
  if (record)
    return record_field(record, name);
  VEC_EACH (use, &resolver->field_uses)
    if (use->pack == table->pack && use->access->field == name)
      return true;
  return false;
}

/* The engine fills in those fields of a request that the exchange's record has or, without a
 * record, that its pack names. So a request keeps its message only where that is needed. */
static void add_request_fields(Resolver *resolver, Decl *decl) {
  static const char *const names[REQUEST_FIELDS] = {"id", "asker", "sent", "time", "message"};
  Arena *arena = &resolver->program->arena;
  for (size_t i = 0; decl->exchange && i < REQUEST_FIELDS; i++) {
    FieldName *name = resolver_field_name(resolver, str_from(names[i]));
    if (!wants_field(resolver, decl, name))
      continue;
    name->inferred.may_be_json |= i == REQUEST_ID || i == REQUEST_MESSAGE;
    Expr table = {EXPR_GLOBAL, .decl = decl};
    Expr field = {EXPR_FIELD, .place = arena_copy(arena, &table, sizeof table), .field = name,
                  .name = name->key.name, .span = decl->name};
    decl->exchange->fields[i] = arena_copy(arena, &field, sizeof field);
    VEC_PUSH(&resolver->field_uses, (FieldUse){decl->exchange->fields[i], decl->pack, true});
  }
}

static void resolve_all(Resolver *resolver) {
  static const Pass passes[] = {link_records, attach,     resolve_entry,     check_raised,
                                resolve_rest, check_used, add_request_fields};
  for (size_t i = 0; i < COUNT_OF(passes); i++)
    run_pass(resolver, passes[i]);
  inference_settle(&resolver->inference, resolver->diagnostics);
  fields_bind(resolver->program, &resolver->field_uses, &resolver->inference, resolver->has_gaps,
              resolver->diagnostics);
}

/* About how much memory the syntax tree will take. */
static size_t tree_size(const PackSource *packs, size_t count) {
  enum { BYTES_PER_SOURCE_BYTE = 10 };
  size_t source_size = 0;
  for (const PackSource *pack = packs; pack < packs + count; pack++)
    for (size_t i = 0; !pack->parsed && i < pack->file_count; i++)
      source_size += pack->files[i].text.size;
  return source_size * BYTES_PER_SOURCE_BYTE;
}

Program *program_compile(const char *name, const PackSource *packs, size_t count, CompileMode mode,
                         Diagnostics *diagnostics) {
  size_t earlier_errors = diagnostics->errors;
  Program *program = MEM_NEW(Program);
  *program =
      (Program){.name = name, .local_count = 1, .field_count = FIELD_FIRST_FREE, .path_count = 1};
  arena_expect(&program->arena, tree_size(packs, count));
  program->has_probes = mode == COMPILE_WITH_PROBES;
  parse_pack(program, &(PackSource){"", &builtin_prelude, 1, NULL}, diagnostics);
  for (size_t i = 0; i < count; i++)
    parse_pack(program, &packs[i], diagnostics);
  Decl *event = program->packs.items[0]->decls;
  for (size_t i = 0; i < EVENT_COUNT; i++, event = event->next)
    program->events[i] = event;

  Resolver resolver = {program, diagnostics, .has_gaps = diagnostics->errors > earlier_errors};
  run_pass(&resolver, declare);
  run_pass(&resolver, resolve_detect);
  if (mode == COMPILE_DETECT) {
    program->globals.count = 0;
    program->state_key = NULL;
  } else {
    resolve_all(&resolver);
  }
  bool is_sound = diagnostics->errors == earlier_errors;
  if (is_sound && program->has_probes)
    probes_add(program);
  inference_free(&resolver.inference);
  VEC_FREE(&resolver.field_uses);
  map_free(&resolver.paths);
  if (is_sound)
    return program;
  program_free(program);
  return NULL;
}

void program_free(Program *program) {
  if (!program)
    return;
  VEC_EACH (pack, &program->packs)
    for (Decl *decl = (*pack)->decls; decl; decl = decl->next)
      if (decl->kind == DECL_METHODS)
        map_free(&decl->methods_by_name);
  VEC_EACH (pattern, &program->patterns)
    pattern_free(*pattern);
  VEC_FREE(&program->patterns);
  schema_files_free(&program->schema_files);
  VEC_FREE(&program->packs);
  VEC_FREE(&program->rules);
  VEC_FREE(&program->globals);
  VEC_FREE(&program->detects);
  VEC_FREE(&program->senders);
  map_free(&program->names);
  map_free(&program->field_names);
  map_free(&program->strings);
  arena_free(&program->arena);
  free(program);
}

const char *program_name(const Program *program) {
  return program->name;
}

size_t program_rule_count(const Program *program) {
  return program->rules.count;
}

const Rule *program_rule(const Program *program, size_t index) {
  return &program->rules.items[index]->rule;
}
