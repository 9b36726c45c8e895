#include "lang/parser.h"

#include "base/limits.h"

void parser_fail(Parser *parser, Span span, const char *message) {
  lexer_fail(&parser->lexer, span, message);
}

void parser_wanted(Parser *parser, const char *wanted) {
  const Lexer *lexer = &parser->lexer;
  if (lexer->has_failed)
    return;
  const char *found = lexer->kind == TOKEN_END ? "the end of the file"
                      : lexer->kind == TOKEN_QUOTE
                          ? "a string"
                          : arena_printf(parser->arena, "'%.*s'", STR_ARG(lexer->token));
  parser_fail(parser, lexer_span(lexer),
              arena_printf(parser->arena, "expected %s, found %s", wanted, found));
}

void parser_wanted_token(Parser *parser, const char *token) {
  parser_wanted(parser, arena_printf(parser->arena, "'%s'", token));
}

void parser_separator(Parser *parser, const char *closer) {
  if (!parser_accept(parser, ",") && !parser_at(parser, closer))
    parser_wanted(parser, arena_printf(parser->arena, "',' or '%s'", closer));
}

Parser parser_ahead(const Parser *parser) {
  Parser ahead = *parser;
  if (ahead.lexer.kind != TOKEN_QUOTE)
    lexer_advance(&ahead.lexer);
  return ahead;
}

void parser_descend(Parser *parser) {
  if (++parser->depth > LIMIT_RULE_NESTING)
    parser_fail(parser, lexer_span(&parser->lexer), "this is nested too deeply");
}

Span parse_word(Parser *parser, const char *wanted) {
  Span word = lexer_span(&parser->lexer);
  if (parser->lexer.kind != TOKEN_NAME)
    parser_wanted(parser, wanted);
  lexer_advance(&parser->lexer);
  return word;
}

Span parse_name(Parser *parser) {
  if (parser_at_keyword(parser))
    parser_wanted(parser, "a name that is no keyword");
  return parse_word(parser, "a name");
}

Span parse_rule_name(Parser *parser) {
  if (parser->lexer.kind == TOKEN_NAME)
    lexer_widen(&parser->lexer);
  return parse_word(parser, "a name");
}

Local *parse_local(Parser *parser) {
  return local_new(parser, parse_name(parser).text);
}

From parse_from(Parser *parser) {
  return parser_accept(parser, "client")    ? FROM_CLIENT
         : parser_accept(parser, "backend") ? FROM_BACKEND
                                            : FROM_ANYONE;
}

Expr *expr_name(Parser *parser, Str name, Span span) {
  Expr *expr = expr_new(parser, EXPR_NAME, span);
  expr->name = name;
  return expr;
}

Decl *decl_new(Parser *parser, DeclKind kind, Span name) {
  Decl *decl = ARENA_NEW(parser->arena, Decl);
  decl->kind = kind;
  decl->name = name;
  return decl;
}

Local *local_new(Parser *parser, Str name) {
  Local *local = ARENA_NEW(parser->arena, Local);
  local->name = name;
  return local;
}

Stmt *stmt_new(Parser *parser, StmtKind kind, Span span) {
  Stmt *stmt = ARENA_NEW(parser->arena, Stmt);
  stmt->kind = kind;
  stmt->span = span;
  return stmt;
}

Expr *expr_constant(Parser *parser, Value value, Span span) {
  Expr *expr = expr_new(parser, EXPR_CONSTANT, span);
  expr->constant = value;
  return expr;
}
