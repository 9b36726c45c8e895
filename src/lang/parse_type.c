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

static Type *parse_alternative(Parser *parser) {
  Type *type = type_new(parser, TYPE_NAMED, lexer_span(&parser->lexer));
  if (parser_accept(parser, "(")) {
    type = parse_type(parser, true);
    parser_expect(parser, ")");
    return type;
  }
  if (parser_accept(parser, "[")) {
    type->kind = TYPE_ARRAY;
    type->inner = parse_type(parser, true);
    parser_expect(parser, "]");
  } else if (parser_at(parser, "{") || parser_at(parser, "closed")) {
    parse_object(parser, type);
  } else if (parser_at(parser, "schema") && parser_ahead(parser).lexer.kind == TOKEN_QUOTE) {
    parser_expect(parser, "schema");
    type->kind = TYPE_SCHEMA;
    type->words = parse_plain_string(parser);
  } else if ((type->expr = parse_literal(parser))) {
    type->kind = TYPE_LITERAL;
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

Type *parse_type(Parser *parser, bool allows_where) {
  parser_descend(parser);
  Type *type = parse_alternative(parser);
  if (parser_at(parser, "|")) {
    type = enclose(parser, TYPE_UNION, type);
    for (Type *last = type->inner; parser_accept(parser, "|"); last = last->next)
      last->next = parse_alternative(parser);
  }
  if (allows_where && parser_accept(parser, "where")) {
    type = enclose(parser, TYPE_WHERE, type);
    type->expr = parse_expr(parser);
    if (parser_accept(parser, "as")) {
      type->words = parse_plain_string(parser);
      type->is_unspoken = type->words.size == 0;
    }
  }
  parser->depth--;
  return type;
}
