/* Expressions, by precedence climbing. */
#include "lang/parser.h"

#include "base/mem.h"

typedef enum {
  BINDS_OR,
  BINDS_AND,
  BINDS_NOT,
  BINDS_COMPARISON,
  BINDS_DEFAULT,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_PREFIX,
} Precedence;

typedef struct {
  const char *token;
  ExprKind kind;
  Precedence binding;
} Operator;

/* By their first character, since one is looked for after every operand. */
static const Operator *const operators[128] = {
    ['o'] = (const Operator[]){{"or", EXPR_OR, BINDS_OR}, {0}},
    ['a'] = (const Operator[]){{"and", EXPR_AND, BINDS_AND}, {0}},
    ['='] = (const Operator[]){{"==", EXPR_EQUAL, BINDS_COMPARISON}, {0}},
    ['!'] = (const Operator[]){{"!=", EXPR_NOT_EQUAL, BINDS_COMPARISON}, {0}},
    ['<'] = (const Operator[]){{"<", EXPR_LESS, BINDS_COMPARISON},
                               {"<=", EXPR_LESS_EQUAL, BINDS_COMPARISON},
                               {0}},
    ['>'] = (const Operator[]){{">", EXPR_GREATER, BINDS_COMPARISON},
                               {">=", EXPR_GREATER_EQUAL, BINDS_COMPARISON},
                               {0}},
    ['i'] = (const Operator[]){{"in", EXPR_IN, BINDS_COMPARISON},
                               {"is", EXPR_IS, BINDS_COMPARISON},
                               {0}},
    ['n'] = (const Operator[]){{"not", EXPR_IN, BINDS_COMPARISON}, {0}},
    ['~'] = (const Operator[]){{"~", EXPR_MATCH, BINDS_COMPARISON}, {0}},
    ['?'] = (const Operator[]){{"??", EXPR_DEFAULT, BINDS_DEFAULT}, {0}},
    ['+'] = (const Operator[]){{"+", EXPR_ADD, BINDS_SUM}, {0}},
    ['-'] = (const Operator[]){{"-", EXPR_SUBTRACT, BINDS_SUM}, {0}},
    ['*'] = (const Operator[]){{"*", EXPR_MULTIPLY, BINDS_PRODUCT}, {0}},
    ['/'] = (const Operator[]){{"/", EXPR_DIVIDE, BINDS_PRODUCT}, {0}},
    ['%'] = (const Operator[]){{"%", EXPR_REMAINDER, BINDS_PRODUCT}, {0}},
};

static Expr *parse_binding(Parser *parser, Precedence least);

static Expr *finish(const Parser *parser, Expr *expr) {
  expr->span = parser_span_from(parser, expr->span);
  return expr;
}

/* A node whose first operand has been parsed already. */
static Expr *wrap(Parser *parser, ExprKind kind, Expr *left) {
  Expr *expr = expr_new(parser, kind, left->span);
  expr->left = left;
  return finish(parser, expr);
}

static bool accept_touching(Parser *parser, const char *token) {
  return lexer_touches(&parser->lexer) && parser_accept(parser, token);
}

static Expr *parse_items(Parser *parser, const char *closer) {
  Expr *items = NULL;
  for (Expr **tail = &items; !parser_closes(parser, closer); tail = &(*tail)->next) {
    *tail = parse_expr(parser);
    parser_separator(parser, closer);
  }
  return items;
}

Loop *parse_loop(Parser *parser) {
  Loop *loop = ARENA_NEW(parser->arena, Loop);
  loop->value = parse_local(parser);
  if (parser_accept(parser, ",")) {
    loop->key = loop->value;
    loop->value = parse_local(parser);
  }
  parser_expect(parser, "in");
  loop->source = parse_expr(parser);
  return loop;
}

static Expr *parse_list(Parser *parser, Span start) {
  Expr *list = expr_new(parser, EXPR_LIST, start);
  if (parser_accept(parser, "]"))
    return finish(parser, list);
  Expr *first = parse_expr(parser);
  if (parser_accept(parser, "for")) {
    list->kind = EXPR_MAP;
    list->left = first;
    list->loop = parse_loop(parser);
    list->right = parser_accept(parser, "if") ? parse_expr(parser) : NULL;
    parser_expect(parser, "]");
  } else {
    parser_separator(parser, "]");
    list->items = first;
    first->next = parse_items(parser, "]");
  }
  return finish(parser, list);
}

static Expr *parse_conditional(Parser *parser, Span start) {
  Expr *expr = expr_new(parser, EXPR_IF, start);
  expr->left = parse_expr(parser);
  parser_expect(parser, "then");
  expr->right = parse_expr(parser);
  parser_expect(parser, "else");
  expr->third = parse_expr(parser);
  return finish(parser, expr);
}

/* `any`, `all` and `first` are ordinary names unless a loop follows. NULL if none does. */
static Expr *parse_quantifier(Parser *parser) {
  ExprKind kind = parser_at(parser, "any")     ? EXPR_ANY
                  : parser_at(parser, "all")   ? EXPR_ALL
                  : parser_at(parser, "first") ? EXPR_FIRST
                                               : EXPR_NAME;
  if (kind == EXPR_NAME)
    return NULL;
  Parser at_name = parser_ahead(parser);
  Parser after_name = parser_ahead(&at_name);
  if (at_name.lexer.kind != TOKEN_NAME || parser_at(&at_name, "not") ||
      !(parser_at(&after_name, "in") || parser_at(&after_name, ",")))
    return NULL;
  Expr *expr = expr_new(parser, kind, lexer_span(&parser->lexer));
  *parser = at_name;
  expr->loop = parse_loop(parser);
  parser_expect(parser, ":");
  expr->left = parse_expr(parser);
  return finish(parser, expr);
}

static Expr *parse_member(Parser *parser, Expr *base) {
  if (!lexer_touches(&parser->lexer))
    parser_wanted(parser, "a member's name right after the dot");
  Str name = parse_word(parser, "a member's name").text;
  Expr *member = wrap(parser, EXPR_MEMBER, base);
  member->name = name;
  return member;
}

Expr *parse_call(Parser *parser) {
  Expr *call = expr_new(parser, EXPR_CALL, parse_name(parser));
  call->name = call->span.text;
  if (accept_touching(parser, "("))
    call->items = parse_items(parser, ")");
  return finish(parser, call);
}

static Expr *parse_primary(Parser *parser) {
  Span start = lexer_span(&parser->lexer);
  Expr *expr = parse_literal(parser);
  if (expr || (expr = parse_quantifier(parser)))
    return expr;
  if (parser_accept(parser, ".")) {
    expr = expr_new(parser, EXPR_PATH, start);
    bool has_member = parser->lexer.kind == TOKEN_NAME && lexer_touches(&parser->lexer);
    return has_member ? parse_member(parser, expr) : expr;
  }
  if (parser_accept(parser, "(")) {
    expr = parse_expr(parser);
    parser_expect(parser, ")");
    if (expr->kind >= EXPR_IF) /* so that the text of what it starts has both parentheses */
      expr->span = parser_span_from(parser, start);
    return expr;
  }
  if (parser_accept(parser, "["))
    return parse_list(parser, start);
  if (parser_accept(parser, "if"))
    return parse_conditional(parser, start);
  if (parser_at(parser, "{"))
    parser_wanted(parser, "a value (a row can only be assigned, as in table[key] = {...})");
  else if (parser->lexer.kind != TOKEN_NAME || parser_at_keyword(parser))
    parser_wanted(parser, "a value");

  expr = parse_call(parser);
  if (expr->span.text.size == expr->name.size)
    expr->kind = EXPR_NAME;
  return expr;
}

static Expr *parse_subscript(Parser *parser, Expr *base) {
  Expr *expr = wrap(parser, EXPR_INDEX, base);
  expr->right = parser_at(parser, ":") ? NULL : parse_expr(parser);
  if (parser_accept(parser, ":")) {
    expr->kind = EXPR_SLICE;
    expr->third = parser_at(parser, "]") ? NULL : parse_expr(parser);
    parser_expect(parser, "]");
  } else if (expr->right && parser_accept(parser, ",")) {
    Expr *tuple = expr_new(parser, EXPR_LIST, expr->right->span);
    tuple->items = expr->right;
    tuple->items->next = parse_items(parser, "]");
    expr->right = tuple;
  } else {
    parser_expect(parser, "]");
  }
  return finish(parser, expr);
}

Expr *parse_postfix(Parser *parser) {
  for (Expr *expr = parse_primary(parser);;) {
    if (accept_touching(parser, "."))
      expr = parse_member(parser, expr);
    else if (accept_touching(parser, "["))
      expr = parse_subscript(parser, expr);
    else
      return expr;
  }
}

static Expr *parse_prefix(Parser *parser) {
  Span start = lexer_span(&parser->lexer);
  Expr *expr;
  if (parser_accept(parser, "not")) {
    expr = expr_new(parser, EXPR_NOT, start);
    expr->left = parse_binding(parser, BINDS_NOT);
  } else if (parser_accept(parser, "has")) {
    expr = expr_new(parser, EXPR_HAS, start);
    expr->left = parse_binding(parser, BINDS_PREFIX);
  } else if (parser_at(parser, "-") && parser_ahead(parser).lexer.kind != TOKEN_NUMBER) {
    lexer_advance(&parser->lexer);
    expr = wrap(parser, EXPR_SUBTRACT, expr_constant(parser, value_integer(0), start));
    expr->right = parse_binding(parser, BINDS_PREFIX);
  } else {
    return parse_postfix(parser);
  }
  return finish(parser, expr);
}

static const Operator *next_operator(const Parser *parser) {
  if (parser->lexer.kind == TOKEN_END)
    return NULL;
  for (const Operator *each = operators[(unsigned char)parser->lexer.token.data[0]];
       each && each->token; each++)
    if (parser_at(parser, each->token))
      return each;
  return NULL;
}

/* As in `METHODS[method].params`. No type has a subscript. */
static bool at_method_shape(const Parser *parser) {
  Parser ahead = parser_ahead(parser);
  return parser->lexer.kind == TOKEN_NAME && parser_at(&ahead, "[") && lexer_touches(&ahead.lexer);
}

static Expr *parse_infix(Parser *parser, const Operator *infix, Expr *left) {
  bool is_negated = parser_accept(parser, "not");
  parser_expect(parser, is_negated ? "in" : infix->token);
  Expr *expr = wrap(parser, infix->kind, left);
  if (infix->kind == EXPR_IS)
    expr->slot = parse_strictness(parser);
  if (infix->kind == EXPR_IS && at_method_shape(parser))
    expr->right = parse_postfix(parser);
  else if (infix->kind == EXPR_IS)
    expr->type = parse_type(parser, false);
  else
    expr->right = parse_binding(parser, infix->binding + 1);
  finish(parser, expr);

  const Operator *following = next_operator(parser);
  if (following && following->binding == BINDS_COMPARISON && infix->binding == BINDS_COMPARISON)
    parser_fail(parser, lexer_span(&parser->lexer),
                "comparisons do not chain; use 'and' or parentheses");
  return is_negated ? wrap(parser, EXPR_NOT, expr) : expr;
}

static Expr *parse_binding(Parser *parser, Precedence least) {
  parser_descend(parser);
  Expr *expr = parse_prefix(parser);
  for (const Operator *infix; (infix = next_operator(parser)) && infix->binding >= least;)
    expr = parse_infix(parser, infix, expr);
  parser->depth--;
  return expr;
}

Expr *parse_expr(Parser *parser) {
  return parse_binding(parser, BINDS_OR);
}
