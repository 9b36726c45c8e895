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

static const char escape_letters[] = "nrt\"\\{}";
static const char escape_meanings[] = "\n\r\t\"\\{}";

/* Where the plain text at `at` ends: at the closing quote or the brace of an expression. NULL after
 * a mistake. */
static const char *find_piece_end(Parser *parser, const char *at, Span quote) {
  const char *stops = quote.text.data[0] == '\'' ? "'\n" : "\"{\\\n";
  const char *end = lexer_end(&parser->lexer);
  for (; (at += strcspn(at, stops)) < end && *at != '\n'; at++) {
    if (*at != '\\' && *at != '\0')
      return at;
    if (*at == '\\' && at + 1 < end && !memchr(escape_letters, *++at, sizeof escape_letters - 1)) {
      parser_fail(parser, (Span){quote.file, {at - 1, 2}},
                  "unknown escape; a 'raw string' keeps its backslashes");
      return NULL;
    }
  }
  parser_fail(parser, quote, "this string does not end on its line");
  return NULL;
}

static Str decode_piece(Parser *parser, Str piece, Span quote) {
  if (quote.text.data[0] == '\'' || !memchr(piece.data, '\\', piece.size))
    return arena_str(parser->arena, piece);
  char *text = arena_zeroed(parser->arena, piece.size);
  size_t size = 0;
  for (size_t i = 0; i < piece.size; i++) {
    text[size] = piece.data[i];
    if (piece.data[i] == '\\')
      text[size] = escape_meanings[strchr(escape_letters, piece.data[++i]) - escape_letters];
    size++;
  }
  return (Str){text, size};
}

/* Takes the plain text after the token in hand, which is the opening quote or the brace that closes
 * an expression. Returns whether an expression follows it. */
static bool parse_piece(Parser *parser, Span quote, Str *text) {
  const char *start = parser->lexer.token.data + 1;
  const char *end = find_piece_end(parser, start, quote);
  *text = end ? decode_piece(parser, str_between(start, end), quote) : STR("");
  if (end)
    lexer_resume(&parser->lexer, end + 1);
  return end && *end == '{';
}

/* Takes a string, and sets `first` to its text before any expression. Returns the EXPR_TEXT of one
 * that has expressions, else NULL. */
static Expr *parse_pieces(Parser *parser, Str *first) {
  Span quote = lexer_span(&parser->lexer);
  *first = STR("");
  if (parser->lexer.kind != TOKEN_QUOTE) {
    parser_wanted(parser, "a string");
    return NULL;
  }
  if (!parse_piece(parser, quote, first))
    return NULL;
  Expr *text = expr_new(parser, EXPR_TEXT, quote);
  Expr *last = text->items = expr_constant(parser, value_string(*first), quote);
  for (bool goes_on = true; goes_on;) {
    last = last->next = parse_expr(parser);
    if (!parser_at(parser, "}")) {
      parser_wanted(parser, "'}' (a plain brace is written \\{)");
      break;
    }
    Str piece;
    goes_on = parse_piece(parser, quote, &piece);
    last = last->next = expr_constant(parser, value_string(piece), quote);
  }
  text->span = parser_span_from(parser, quote);
  return text;
}

Expr *parse_string(Parser *parser) {
  Span quote = lexer_span(&parser->lexer);
  Str plain;
  Expr *text = parse_pieces(parser, &plain);
  return text ? text : expr_constant(parser, value_string(plain), parser_span_from(parser, quote));
}

Str parse_plain_string(Parser *parser) {
  Str plain;
  const Expr *text = parse_pieces(parser, &plain);
  if (text)
    parser_fail(parser, text->span, "this string cannot hold an expression; write \\{ for a brace");
  return plain;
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
