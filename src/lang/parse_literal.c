/* Numbers and strings, with the expressions inside strings. */
#include "lang/parser.h"

#include <errno.h>
#include <stdlib.h>

static Expr *parse_number(Parser *parser) {
  Span start = lexer_span(&parser->lexer);
  Buf digits = {0};
  if (parser_accept(parser, "-"))
    buf_add_char(&digits, '-');
  Str token = parser->lexer.token;
  for (size_t i = 0; i < token.size; i++)
    if (token.data[i] != '_')
      buf_add_char(&digits, token.data[i]);

  const char *text = buf_cstr(&digits);
  char *end;
  errno = 0;
  Value value =
      strchr(text, '.') ? value_number(strtod(text, &end)) : value_integer(strtoll(text, &end, 10));
  if (*end || errno)
    parser_fail(parser, lexer_span(&parser->lexer),
                *end ? "this is no number" : "this number is too large");
  buf_free(&digits);
  lexer_advance(&parser->lexer);
  return expr_constant(parser, value, parser_span_from(parser, start));
}

/* Reads plain text up to the closing quote or the brace of an expression, and returns where that
 * is. NULL after a mistake. */
static const char *read_piece(Parser *parser, const char *at, Span quote, Buf *text) {
  static const char letters[] = "nrt\"\\{}";
  static const char meanings[] = "\n\r\t\"\\{}";
  bool is_raw = quote.text.data[0] == '\'';
  const char *unread = at;
  for (const char *end = lexer_end(&parser->lexer); at < end && *at != '\n'; at++) {
    bool is_last = *at == quote.text.data[0] || (*at == '{' && !is_raw);
    if (!is_last && (*at != '\\' || is_raw || at + 1 == end))
      continue;
    buf_add(text, str_between(unread, at));
    if (is_last)
      return at;
    unread = at + 2;
    const char *letter = memchr(letters, at[1], sizeof letters - 1);
    if (!letter) {
      parser_fail(parser, (Span){quote.file, {at, 2}},
                  "unknown escape; a 'raw string' keeps its backslashes");
      return NULL;
    }
    buf_add_char(text, meanings[letter - letters]);
    at++;
  }
  parser_fail(parser, quote, "this string does not end on its line");
  return NULL;
}

Expr *parse_string(Parser *parser) {
  Span quote = lexer_span(&parser->lexer);
  if (parser->lexer.kind != TOKEN_QUOTE) {
    parser_wanted(parser, "a string");
    return expr_constant(parser, value_string(STR("")), quote);
  }
  Expr *text = expr_new(parser, EXPR_TEXT, quote);
  Expr **tail = &text->items;
  for (const char *at = quote.text.data; at; at = parser->lexer.token.data) {
    Buf piece = {0};
    at = read_piece(parser, at + 1, quote, &piece);
    *tail = expr_constant(parser, value_string(arena_str(parser->arena, buf_str(&piece))), quote);
    tail = &(*tail)->next;
    buf_free(&piece);
    if (!at)
      break;
    lexer_resume(&parser->lexer, at + 1);
    if (*at != '{')
      break;
    *tail = parse_expr(parser);
    tail = &(*tail)->next;
    if (!parser_at(parser, "}")) {
      parser_wanted(parser, "'}' (a plain brace is written \\{)");
      break;
    }
  }
  Expr *string = text->items->next ? text : text->items;
  string->span = parser_span_from(parser, quote);
  return string;
}

Str parse_plain_string(Parser *parser) {
  const Expr *string = parse_string(parser);
  if (string->kind == EXPR_CONSTANT)
    return value_text(string->constant);
  parser_fail(parser, string->span, "this string cannot hold an expression; write \\{ for a brace");
  return STR("");
}

Expr *parse_literal(Parser *parser) {
  Span span = lexer_span(&parser->lexer);
  if (parser->lexer.kind == TOKEN_QUOTE)
    return parse_string(parser);
  if (parser->lexer.kind == TOKEN_NUMBER ||
      (parser_at(parser, "-") && parser_ahead(parser).lexer.kind == TOKEN_NUMBER))
    return parse_number(parser);
  if (parser_accept(parser, "true"))
    return expr_constant(parser, value_boolean(true), span);
  if (parser_accept(parser, "false"))
    return expr_constant(parser, value_boolean(false), span);
  if (parser_accept(parser, "null"))
    return expr_constant(parser, (Value){.kind = VALUE_NULL}, span);
  if (parser_accept(parser, "absent"))
    return expr_constant(parser, ABSENT, span);
  return NULL;
}
