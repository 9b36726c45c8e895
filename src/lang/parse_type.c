/* The types that shapes are made of. */
#include "lang/parser.h"

static Type *type_new(Parser *parser, TypeKind kind, Span span) {
  Type *type = ARENA_NEW(parser->arena, Type);
  type->kind = kind;
  type->span = span;
  return type;
}

static TypeMember *parse_type_member(Parser *parser) {
  TypeMember *member = ARENA_NEW(parser->arena, TypeMember);
  member->key =
      json_key(parser->lexer.kind == TOKEN_QUOTE ? parse_plain_string(parser)
                                                 : parse_word(parser, "a member's name").text);
  member->is_optional = parser_accept(parser, "?");
  parser_expect(parser, ":");
  member->type = parse_type(parser, true);
  return member;
}

static void parse_object(Parser *parser, Type *object) {
  object->kind = TYPE_OBJECT;
  object->is_closed = parser_accept(parser, "closed");
  parser_expect(parser, "{");
  for (TypeMember **tail = &object->members; !parser_closes(parser, "}");) {
    if (parser_accept(parser, "*")) {
      parser_expect(parser, ":");
      object->inner = parse_type(parser, true);
    } else {
      *tail = parse_type_member(parser);
      tail = &(*tail)->next;
    }
    parser_separator(parser, "}");
  }
}

static bool at_type(const Parser *parser) {
  if (parser_at_keyword(parser))
    return parser_at(parser, "null") || parser_at(parser, "true") || parser_at(parser, "false");
  if (parser->lexer.kind == TOKEN_SYMBOL)
    return strchr("([{-", parser->lexer.token.data[0]);
  return parser->lexer.kind != TOKEN_END;
}

/* Accepts a word that goes before a type. It is no keyword: unless a type follows on the same line,
 * it names a shape. */
static bool accept_qualifier(Parser *parser, const char *word) {
  if (!parser_at(parser, word))
    return false;
  Parser next = parser_ahead(parser);
  Str gap = str_between(parser->lexer.token.data, next.lexer.token.data);
  return at_type(&next) && !memchr(gap.data, '\n', gap.size) && parser_accept(parser, word);
}

Fit parse_strictness(Parser *parser) {
  return accept_qualifier(parser, "strictly") ? FIT_STRICT : FIT_TOLERATED;
}

static void take_literal(Parser *parser, Type *type, const Expr *literal) {
  if (literal->kind != EXPR_CONSTANT)
    parser_fail(parser, literal->span, "a type cannot hold an expression; use 'where'");
  type->kind = TYPE_LITERAL;
  type->literal = &literal->constant;
}

static Type *parse_alternative(Parser *parser) {
  Span start = lexer_span(&parser->lexer);
  if (parser_accept(parser, "(")) {
    Type *type = parse_type(parser, true);
    parser_expect(parser, ")");
    return type;
  }
  Type *type = type_new(parser, TYPE_NAMED, start);
  const Expr *literal;
  if (parser_accept(parser, "[")) {
    type->kind = TYPE_ARRAY;
    type->inner = parse_type(parser, true);
    parser_expect(parser, "]");
  } else if (parser_at(parser, "{") || parser_at(parser, "closed")) {
    parse_object(parser, type);
  } else if (parser_at(parser, "schema") && parser_ahead(parser).lexer.kind == TOKEN_QUOTE) {
    parser_expect(parser, "schema");
    type->kind = TYPE_SCHEMA;
    type->schema = ARENA_NEW(parser->arena, TypeSchema);
    type->schema->path = parse_plain_string(parser);
  } else if (accept_qualifier(parser, "tolerated")) {
    parser_fail(parser, start, "only an alternative is tolerated, as in 'string | tolerated null'");
  } else if ((literal = parse_literal(parser))) {
    take_literal(parser, type, literal);
  } else {
    parse_word(parser, "a type");
  }
  type->span = parser_span_from(parser, type->span);
  return type;
}

static Type *enclose(Parser *parser, TypeKind kind, Type *inner) {
  Type *type = type_new(parser, kind, inner->span);
  type->inner = inner;
  return type;
}

static TypeCondition *parse_condition(Parser *parser) {
  TypeCondition *condition = ARENA_NEW(parser->arena, TypeCondition);
  condition->test = parse_expr(parser);
  if (parser_accept(parser, "as")) {
    condition->words = parse_plain_string(parser);
    condition->is_unspoken = condition->words.size == 0;
  }
  return condition;
}

Type *parse_type(Parser *parser, bool allows_where) {
  parser_descend(parser);
  Type *type = parse_alternative(parser);
  if (parser_at(parser, "|")) {
    type = enclose(parser, TYPE_UNION, type);
    for (Type *last = type->inner; parser_accept(parser, "|"); last = last->next) {
      bool is_tolerated = accept_qualifier(parser, "tolerated");
      last->next = parse_alternative(parser);
      last->next->is_tolerated = is_tolerated;
    }
  }
  if (allows_where && parser_accept(parser, "where")) {
    type = enclose(parser, TYPE_WHERE, type);
    type->condition = parse_condition(parser);
  }
  parser->depth--;
  return type;
}
