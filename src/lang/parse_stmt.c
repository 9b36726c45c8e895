/* Statements, and the findings that they raise. */
#include "lang/parser.h"

#include "base/mem.h"

static Stmt *parse_statement(Parser *parser);

static void parse_evidence(Parser *parser, FindingSpec *spec) {
  Evidence **tail = &spec->evidence;
  while (*tail)
    tail = &(*tail)->next;
  do {
    *tail = ARENA_NEW(parser->arena, Evidence);
    (*tail)->target = parse_expr(parser);
    (*tail)->label = parse_string(parser);
    tail = &(*tail)->next;
  } while (parser_accept(parser, ","));
}

static bool parse_clause(Parser *parser, const char *word, Expr **clause) {
  if (!parser_at(parser, word))
    return false;
  if (*clause)
    parser_fail(parser, lexer_span(&parser->lexer), "the finding has this part already");
  lexer_advance(&parser->lexer);
  *clause = parse_expr(parser);
  return true;
}

void parse_finding_spec(Parser *parser, Stmt *stmt) {
  FindingSpec *spec = stmt->spec = ARENA_NEW(parser->arena, FindingSpec);
  spec->rule_name = parse_rule_name(parser);
  if (parser->lexer.kind == TOKEN_QUOTE)
    spec->message = parse_string(parser);
  for (;;) {
    if (parser_accept(parser, "see"))
      parse_evidence(parser, spec);
    else if (parser_accept(parser, "absorbing"))
      spec->is_absorbing = true;
    else if (!parse_clause(parser, "at", &spec->at) &&
             !parse_clause(parser, "blame", &spec->blame) &&
             !parse_clause(parser, "as", &spec->severity))
      return;
  }
}

static void parse_expectation(Parser *parser, Stmt *stmt) {
  stmt->value = parse_expr(parser);
  if (!parser_accept(parser, "else"))
    parser_wanted(parser, "'else' and the rule that is broken");
  parse_finding_spec(parser, stmt);
  if (parser_accept(parser, "then"))
    stmt->body = parse_block(parser);
}

static void parse_let(Parser *parser, Stmt *stmt) {
  stmt->local = parse_local(parser);
  parser_expect(parser, "=");
  stmt->local->source = stmt->value = parse_expr(parser);
}

static void parse_delete(Parser *parser, Stmt *stmt) {
  stmt->target = parse_postfix(parser);
}

static void parse_if(Parser *parser, Stmt *stmt) {
  stmt->value = parse_expr(parser);
  stmt->body = parse_block(parser);
  if (parser_accept(parser, "else"))
    stmt->otherwise = parser_at(parser, "if") ? parse_statement(parser) : parse_block(parser);
}

static void parse_for(Parser *parser, Stmt *stmt) {
  stmt->loop = parse_loop(parser);
  stmt->body = parse_block(parser);
}

static void parse_mark(Parser *parser, Stmt *stmt) {
  stmt->target = parse_call(parser);
}

static void parse_emit(Parser *parser, Stmt *stmt) {
  stmt->target = parse_call(parser);
  if (parser_accept(parser, "with"))
    stmt->value = parse_expr(parser);
}

/* What may be assigned: any expression, or a row. */
static Expr *parse_assigned(Parser *parser) {
  Span start = lexer_span(&parser->lexer);
  if (!parser_accept(parser, "{"))
    return parse_expr(parser);
  parser_descend(parser);
  Expr *row = expr_new(parser, EXPR_ROW, start);
  for (Expr **tail = &row->items; !parser_closes(parser, "}"); tail = &(*tail)->next) {
    Expr *field = *tail = expr_new(parser, EXPR_FIELD, parse_word(parser, "a field's name"));
    field->name = field->span.text;
    parser_expect(parser, ":");
    field->left = parse_assigned(parser);
    parser_separator(parser, "}");
  }
  parser->depth--;
  return row;
}

static void parse_push(Parser *parser, Stmt *stmt) {
  stmt->target = parse_postfix(parser);
  parser_expect(parser, ",");
  stmt->value = stmt->kind == STMT_PUSH ? parse_assigned(parser) : parse_expr(parser);
}

static void parse_splice(Parser *parser, Stmt *stmt) {
  parse_push(parser, stmt);
  parser_expect(parser, ",");
  Expr *count = stmt->value->next = parse_expr(parser);
  if (parser_accept(parser, ","))
    count->next = parse_expr(parser);
}

static void parse_edit(Parser *parser, Stmt *stmt) {
  parse_push(parser, stmt);
  parser_expect(parser, ",");
  Expr *to = stmt->value->next = parse_expr(parser);
  parser_expect(parser, ",");
  to->next = parse_expr(parser);
}

static void parse_lose(Parser *parser, Stmt *stmt) {
  stmt->value = parse_expr(parser);
  if (parser_accept(parser, "as"))
    stmt->target = parse_string(parser);
}

static void parse_deadline(Parser *parser, Stmt *stmt) {
  stmt->target = parse_postfix(parser);
  parser_expect(parser, "in");
  stmt->value = parse_expr(parser);
  parser_expect(parser, "else");
  parse_finding_spec(parser, stmt);
  Str name = stmt->target->kind == EXPR_NAME ? stmt->target->name : STR("row");
  stmt->local = local_new(parser, name);
  if (!stmt->spec->at)
    stmt->spec->at = expr_name(parser, name, stmt->target->span);
}

static void parse_assignment_or_call(Parser *parser, Stmt *stmt) {
  if (parser->lexer.kind != TOKEN_NAME || parser_at_keyword(parser))
    parser_wanted(parser, "a statement");
  stmt->target = parse_postfix(parser);
  if (parser_accept(parser, "=")) {
    stmt->kind = STMT_ASSIGN;
    stmt->value = parse_assigned(parser);
  } else if (parser_accept(parser, "+=")) {
    stmt->kind = STMT_ADD;
    stmt->value = parse_expr(parser);
  } else if (parser_accept(parser, "-=")) {
    stmt->kind = STMT_ADD;
    stmt->value = expr_new(parser, EXPR_SUBTRACT, stmt->span);
    stmt->value->left = expr_constant(parser, value_integer(0), stmt->span);
    stmt->value->right = parse_expr(parser);
  } else if (stmt->target->kind == EXPR_CALL) {
    stmt->kind = STMT_CALL;
  } else {
    parser_fail(parser, stmt->target->span, "this is neither a statement nor assigned to");
  }
}

static const struct {
  const char *word;
  StmtKind kind;
  void (*parse_rest)(Parser *parser, Stmt *stmt);
} statements[] = {
    {"expect", STMT_EXPECT, parse_expectation},
    {"require", STMT_REQUIRE, parse_expectation},
    {"report", STMT_REPORT, parse_finding_spec},
    {"let", STMT_LET, parse_let},
    {"delete", STMT_DELETE, parse_delete},
    {"push", STMT_PUSH, parse_push},
    {"splice", STMT_SPLICE, parse_splice},
    {"edit", STMT_EDIT, parse_edit},
    {"if", STMT_IF, parse_if},
    {"for", STMT_FOR, parse_for},
    {"emit", STMT_EMIT, parse_emit},
    {"mark", STMT_MARK, parse_mark},
    {"return", STMT_RETURN, NULL},
    {"lose", STMT_LOSE, parse_lose},
    {"deadline", STMT_DEADLINE, parse_deadline},
};

/* A word that is no keyword may also be the name of a variable or a proc. It starts a statement of
 * its own only when another name follows. */
static bool accept_statement_word(Parser *parser, const char *word) {
  return parser_at(parser, word) &&
         (parser_at_keyword(parser) || parser_ahead(parser).lexer.kind == TOKEN_NAME) &&
         parser_accept(parser, word);
}

static Stmt *parse_statement(Parser *parser) {
  parser_descend(parser);
  Stmt *stmt = ARENA_NEW(parser->arena, Stmt);
  stmt->span = lexer_span(&parser->lexer);
  size_t i = 0;
  while (i < COUNT_OF(statements) && !accept_statement_word(parser, statements[i].word))
    i++;
  if (i == COUNT_OF(statements)) {
    parse_assignment_or_call(parser, stmt);
  } else {
    stmt->kind = statements[i].kind;
    if (statements[i].parse_rest)
      statements[i].parse_rest(parser, stmt);
  }
  parser->depth--;
  return stmt;
}

Stmt *parse_block(Parser *parser) {
  parser_expect(parser, "{");
  Stmt *block = NULL;
  for (Stmt **tail = &block; !parser_closes(parser, "}"); tail = &(*tail)->next)
    *tail = parse_statement(parser);
  return block;
}
