/* Compiles a program: parse, declare, attach handlers, resolve, check, and prepare to run. */
#include "lang/program.h"

#include "lang/dispatch.h"
#include "lang/parser.h"
#include "lang/resolver.h"
#include "lang/shortcuts.h"

typedef bool (*Pass)(Resolver *resolver, Decl *decl);

static bool run_pass(Resolver *resolver, Pass pass) {
  VEC_EACH (pack, &resolver->program->packs) {
    for (Decl *decl = (*pack)->decls; decl; decl = decl->next) {
      resolver->pack = decl->pack = *pack;
      if (!pass(resolver, decl))
        return false;
    }
  }
  return true;
}

static bool parse_pack(Program *program, const PackSource *source, Failure *failure) {
  Pack *pack = ARENA_NEW(&program->arena, Pack);
  pack->name = source->name;
  Pack **used = pack->uses =
      arena_zeroed(&program->arena, (program->packs.count + 1) * sizeof(Pack *));
  for (size_t i = program->packs.count; i-- > 0;)
    if (i == 0 || (source->uses && source->uses[i - 1])) /* the prelude is not among the sources */
      *used++ = program->packs.items[i];
  VEC_PUSH(&program->packs, pack);

  Decl **tail = &pack->decls;
  for (size_t i = 0; i < source->file_count && !failure->message; i++)
    for (*tail = parse_file(&source->files[i], &program->arena, failure); *tail;)
      tail = &(*tail)->next;
  return !failure->message;
}

static bool declare(Resolver *resolver, Decl *decl) {
  Program *program = resolver->program;
  for (Pack **used = decl->pack->uses; *used; used++)
    decl->pack->is_scoped |= (*used)->is_scoped;
  switch (decl->kind) {
  case DECL_RULE:
    decl->rule.pack = decl->pack->name;
    decl->rule.id =
        arena_printf(&program->arena, "%s/%.*s", decl->pack->name, STR_ARG(decl->name.text));
    decl->rule.index = program->rules.count;
    VEC_PUSH(&program->rules, decl);
    break;
  case DECL_VAR:
  case DECL_TABLE:
    decl->slot = (uint32_t)program->globals.count;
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
      return fail_at(resolver->failure, decl->name, "only one 'state per' can be in force");
    program->state_key = decl->expr;
    decl->pack->is_scoped = true;
    break;
  default:
    break;
  }
  return decl->kind < DECL_RULE || names_declare(decl, resolver->failure);
}

/* Joins each handler to its event, and each waiver to its rule. */
static bool attach(Resolver *resolver, Decl *decl) {
  Decl *owner;
  if (decl->kind == DECL_WAIVE)
    owner = resolver_find(resolver, SPACE_RULE, decl->name, "rule");
  else if (decl->kind != DECL_HANDLER)
    return true;
  else if (decl->name.file)
    owner = resolver_find(resolver, SPACE_EVENT, decl->name, "event");
  else
    owner = resolver->program->events[EVENT_FRAME];
  if (!owner)
    return false;
  Decl **tail = &owner->attached;
  while (*tail)
    tail = &(*tail)->next_attached;
  *tail = decl;
  return true;
}

static bool resolve_stateless(Resolver *resolver, Decl *decl, const char *what) {
  if (!resolve_decl(resolver, decl, decl->name))
    return false;
  return !decl->effects.needs_check.file ||
         fail_at(resolver->failure, decl->effects.needs_check,
                 "%s sees one frame alone, so it cannot use this", what);
}

static bool resolve_detect(Resolver *resolver, Decl *decl) {
  return decl->kind != DECL_DETECT || resolve_stateless(resolver, decl, "'detect'");
}

/* Resolves all that can run, starting from where the engine does. */
static bool resolve_entry(Resolver *resolver, Decl *decl) {
  if (decl == resolver->program->events[EVENT_DESCRIBE])
    return resolve_stateless(resolver, decl, "'on describe'");
  if (decl->kind == DECL_STATE_PER)
    return resolve_stateless(resolver, decl, "'state per'");
  if (decl->kind != DECL_SENDER && decl->kind != DECL_WAIVE && decl->name.file != &builtin_prelude)
    return true;
  if (!resolve_decl(resolver, decl, decl->name))
    return false;
  return !decl->effects.describes.file ||
         fail_at(resolver->failure, decl->effects.describes, "this mark belongs in 'on describe'");
}

static bool check_raised(Resolver *resolver, Decl *decl) {
  if (decl->kind != DECL_RULE || decl->is_used || decl->rule.is_implicit)
    return true;
  return fail_at(resolver->failure, decl->name, "nothing can raise the rule '%.*s'",
                 STR_ARG(decl->name.text));
}

/* What nothing has reached is there for other packs to use, with arguments of any kind. */
static bool resolve_rest(Resolver *resolver, Decl *decl) {
  if (decl->kind <= DECL_RULE || decl->progress == RESOLVED)
    return true;
  for (Local *parameter = decl->parameters; parameter; parameter = parameter->next)
    parameter->may_be_json = true;
  return resolve_decl(resolver, decl, decl->name);
}

static bool check_used(Resolver *resolver, Decl *decl) {
  if (decl->is_used || decl->name.file == &builtin_prelude)
    return true;
  if (decl->kind == DECL_TABLE || (decl->kind == DECL_VAR && !decl->expr))
    return fail_at(resolver->failure, decl->name, "nothing writes '%.*s'",
                   STR_ARG(decl->name.text));
  if (decl->kind == DECL_EVENT)
    return fail_at(resolver->failure, decl->name, "nothing emits '%.*s'", STR_ARG(decl->name.text));
  return true;
}

static bool prepare_to_run(Resolver *resolver, Decl *decl) {
  shortcuts_add(&resolver->program->arena, decl->body);
  if (decl->kind == DECL_EVENT)
    dispatch_build(decl, &resolver->program->arena);
  return true;
}

static bool compile(Resolver *resolver, bool only_detect) {
  Program *program = resolver->program;
  Decl *event = program->packs.items[0]->decls;
  for (size_t i = 0; i < EVENT_COUNT; i++, event = event->next)
    program->events[i] = event;

  if (!run_pass(resolver, declare) || !run_pass(resolver, resolve_detect))
    return false;
  if (only_detect) {
    program->globals.count = 0;
    program->state_key = NULL;
    return true;
  }
  return run_pass(resolver, attach) && run_pass(resolver, resolve_entry) &&
         run_pass(resolver, check_raised) && run_pass(resolver, resolve_rest) &&
         run_pass(resolver, check_used) &&
         flows_settle(&resolver->flows, &program->field_names, resolver->failure) &&
         run_pass(resolver, prepare_to_run);
}

Program *program_compile(const char *name, const PackSource *packs, size_t count, bool only_detect,
                         Failure *failure) {
  Program *program = MEM_NEW(Program);
  program->name = name;
  program->path_count = 1;
  bool is_sound = parse_pack(program, &(PackSource){"", &builtin_prelude, 1, NULL}, failure);
  for (size_t i = 0; i < count && is_sound; i++)
    is_sound = parse_pack(program, &packs[i], failure);

  Resolver resolver = {.program = program, .failure = failure};
  is_sound = is_sound && compile(&resolver, only_detect);
  flows_free(&resolver.flows);
  map_free(&resolver.paths);
  if (is_sound)
    return program;
  program_free(program);
  return NULL;
}

void program_free(Program *program) {
  if (!program)
    return;
  VEC_EACH (pack, &program->packs) {
    for (Decl *decl = (*pack)->decls; decl; decl = decl->next)
      dispatch_free(decl);
    map_free(&(*pack)->names);
  }
  VEC_EACH (pattern, &program->patterns)
    pattern_free(*pattern);
  VEC_FREE(&program->patterns);
  VEC_FREE(&program->packs);
  VEC_FREE(&program->rules);
  VEC_FREE(&program->globals);
  VEC_FREE(&program->detects);
  VEC_FREE(&program->senders);
  map_free(&program->field_names);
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
