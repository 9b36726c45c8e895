/* A recursive-descent parser. After a mistake it sees only the end of the file, so every function
 * still returns a node and none checks for failure. parse_file then starts again at the next line
 * that opens a declaration. */
#pragma once

#include "base/mem.h"
#include "lang/lexer.h"
#include "lang/syntax.h"

/* The file's declarations, allocated in `arena`. Of one with a mistake, only the name is kept. */
Decl *parse_file(const SourceFile *file, Arena *arena, Diagnostics *diagnostics);

/* The rest is shared among the parser's own files. */

typedef struct {
  Lexer lexer;
  Arena *arena;
  int depth;
} Parser;

/* Most tokens that are tried differ at once, and every start of a program pays for trying them. */
static ALWAYS_INLINE bool parser_at(const Parser *parser, const char *token) {
  const Lexer *lexer = &parser->lexer;
  return lexer->token.data[0] == token[0] && str_equal(lexer->token, str_from(token)) &&
         lexer->kind != TOKEN_END;
}

static inline bool parser_at_keyword(const Parser *parser) {
  return lexer_at_keyword(&parser->lexer);
}

static ALWAYS_INLINE bool parser_accept(Parser *parser, const char *token) {
  if (!parser_at(parser, token))
    return false;
  lexer_advance(&parser->lexer);
  return true;
}

/* Records "expected WANTED, found TOKEN". */
void parser_wanted(Parser *parser, const char *wanted);
void parser_wanted_token(Parser *parser, const char *token);
void parser_fail(Parser *parser, Span span, const char *message);

static ALWAYS_INLINE void parser_expect(Parser *parser, const char *token) {
  if (!parser_accept(parser, token))
    parser_wanted_token(parser, token);
}

/* For the loop over a bracketed list: accepts `closer`, and is true at the end of the file too. */
static ALWAYS_INLINE bool parser_closes(Parser *parser, const char *closer) {
  if (parser->lexer.kind != TOKEN_END)
    return parser_accept(parser, closer);
  parser_wanted_token(parser, closer);
  return true;
}

/* Between the items of such a list. A comma may trail. */
void parser_separator(Parser *parser, const char *closer);

/* The parser as it will be one token on. */
Parser parser_ahead(const Parser *parser);

/* Counts one more level of recursion. The caller takes it off `depth` again. */
void parser_descend(Parser *parser);

/* From `start` to the end of the last token taken. */
static inline Span parser_span_from(const Parser *parser, Span start) {
  start.text = str_between(start.text.data, MAX_OF(start.text.data, parser->lexer.previous_end));
  return start;
}

Span parse_word(Parser *parser, const char *wanted); /* any name, keywords too */
Span parse_name(Parser *parser);                     /* no keyword */
Span parse_rule_name(Parser *parser);
Local *parse_local(Parser *parser);
From parse_from(Parser *parser); /* `client`, `backend`, or nothing */

static inline Expr *expr_new(Parser *parser, ExprKind kind, Span span) {
  Expr *expr = ARENA_NEW(parser->arena, Expr);
  expr->kind = kind;
  expr->span = span;
  return expr;
}

Expr *expr_constant(Parser *parser, Value value, Span span);
Expr *expr_name(Parser *parser, Str name, Span span);
Local *local_new(Parser *parser, Str name);
Stmt *stmt_new(Parser *parser, StmtKind kind, Span span);
Decl *decl_new(Parser *parser, DeclKind kind, Span name);

Expr *parse_string(Parser *parser);
Str parse_plain_string(Parser *parser); /* followed by a NUL */
Expr *parse_literal(Parser *parser);    /* NULL when none comes next */

Expr *parse_expr(Parser *parser);
Expr *parse_postfix(Parser *parser);
Expr *parse_call(Parser *parser); /* a name, with or without arguments */
Loop *parse_loop(Parser *parser);
Type *parse_type(Parser *parser, bool allows_where);
Fit parse_strictness(Parser *parser); /* `strictly`, or nothing */
Stmt *parse_block(Parser *parser);
void parse_finding_spec(Parser *parser, Stmt *stmt);

/* Each takes what follows the declaration's first word. */
void parse_record(Parser *parser, Decl *decl);
void parse_methods(Parser *parser, Decl *decl);
void parse_exchange(Parser *parser, Decl *decl); /* links its handlers after `decl` */
