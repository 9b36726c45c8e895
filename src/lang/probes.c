#include "lang/probes.h"

static bool raises(const Stmt *stmt) {
  return stmt->kind <= STMT_REPORT || stmt->kind == STMT_DEADLINE;
}

const Decl *site_subject(const Site *site) {
  return raises(site->stmt) ? site->stmt->spec->rule : site->stmt->target->decl;
}

/* Puts a probe in front of `*link`, and gives the link that then leads there. */
static Stmt **insert_probe(Program *program, Stmt **link, Stmt probe) {
  probe.next = *link;
  *link = arena_copy(&program->arena, &probe, sizeof probe);
  return &(*link)->next;
}

static Stmt **open_region(Program *program, Stmt **link, Region region, const Region **opened) {
  *opened = arena_copy(&program->arena, &region, sizeof region);
  return insert_probe(program, link, (Stmt){STMT_PROBE_REGION, .region = *opened});
}

static bool probe_block(Program *program, Stmt **link, Region start);

static void probe_exchange(Program *program, const Stmt *stmt, const Region *region) {
  ExchangeSpec *exchange = stmt->exchange;
  Region block = {REGION_EXCHANGE, region, .cause = stmt->span};
  Stmt **blocks[] = {&exchange->unanswered, &exchange->request.body, &exchange->reply.body,
                     &exchange->unmatched};
  for (; block.number < COUNT_OF(blocks); block.number++)
    if ((block.number == 0) == (stmt->kind == STMT_PAIR_END))
      probe_block(program, blocks[block.number], block);
}

/* Probes the blocks within a statement. True if it may leave its handler or proc. */
static bool probe_within(Program *program, Stmt *stmt, const Region *region) {
  Region inner = {.outer = region, .cause = stmt->value ? stmt->value->span : stmt->span};
  switch (stmt->kind) {
  case STMT_IF: {
    inner.kind = REGION_THEN;
    bool may_leave = probe_block(program, &stmt->body, inner);
    inner.kind = REGION_ELSE;
    return probe_block(program, &stmt->otherwise, inner) || may_leave;
  }
  case STMT_FOR:
    return probe_block(program, &stmt->body,
                       (Region){REGION_LOOP, region, .cause = stmt->loop->source->span});
  case STMT_EXPECT:
  case STMT_REQUIRE:
    inner.kind = REGION_RECOVERY;
    return probe_block(program, &stmt->body, inner) || stmt->kind == STMT_REQUIRE;
  case STMT_PAIR:
  case STMT_PAIR_END:
    probe_exchange(program, stmt, region);
    return false;
  default:
    return stmt->kind == STMT_RETURN;
  }
}

/* True if the block may leave its handler or proc. */
static bool probe_block(Program *program, Stmt **link, Region start) {
  if (!*link)
    return false;
  const Region *region;
  bool may_leave = false;
  for (link = open_region(program, link, start, &region); *link;) {
    Stmt *stmt = *link;
    if (raises(stmt) || stmt->kind == STMT_CALL || stmt->kind == STMT_EMIT)
      program->sites =
          arena_copy(&program->arena, &(Site){stmt, region, program->sites}, sizeof(Site));
    if (raises(stmt))
      insert_probe(program, link, (Stmt){.kind = STMT_PROBE_TEST});
    link = &stmt->next;
    if (!probe_within(program, stmt, region))
      continue;
    may_leave = true;
    Region rest = {REGION_REST, region, .cause = stmt->value ? stmt->value->span : stmt->span};
    if (*link)
      link = open_region(program, link, rest, &region);
  }
  return may_leave;
}

void probes_add(Program *program) {
  VEC_EACH (pack, &program->packs) {
    for (Decl *decl = (*pack)->decls; decl; decl = decl->next) {
      if (decl->kind == DECL_PROC)
        probe_block(program, &decl->body, (Region){REGION_PROC, .decl = decl, .cause = decl->name});
      for (Decl *handler = decl->kind == DECL_EVENT ? decl->attached : NULL; handler;
           handler = handler->next_attached)
        probe_block(program, &handler->body,
                    (Region){REGION_HANDLER, .decl = decl,
                             .cause = handler->expr ? handler->expr->span : handler->name,
                             .number = handler->body ? handler->body->kind : 0});
    }
  }
}
