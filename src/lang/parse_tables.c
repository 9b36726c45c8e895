/* The declarations that are lists in braces: `record`, `extend`, `methods` and `exchange`. */
#include "lang/parser.h"

void parse_record(Parser *parser, Decl *decl) {
  decl->name = parse_name(parser);
  parser_expect(parser, "{");
  for (RecordField **tail = &decl->fields; !parser_closes(parser, "}"); tail = &(*tail)->next) {
    RecordField *field = *tail = ARENA_NEW(parser->arena, RecordField);
    field->name = parse_word(parser, "a field's name");
    if (parser_accept(parser, ":")) {
      while (parser_accept(parser, "table") || parser_accept(parser, "list"))
        parser_expect(parser, "of");
      field->record_name = parse_name(parser);
    }
    parser_accept(parser, ",");
  }
}

static Expr *attribute_new(Parser *parser, Str name, Expr *value) {
  Expr *attribute = expr_new(parser, EXPR_FIELD, value->span);
  attribute->name = name;
  attribute->left = value;
  return attribute;
}

static Expr *parse_word_as(Parser *parser, Str attribute, const char *wanted) {
  Span word = parse_word(parser, wanted);
  return attribute_new(parser, attribute, expr_constant(parser, value_string(word.text), word));
}

/* `with name: VALUE, flag`, where a name alone is true. */
static void parse_attributes(Parser *parser, Expr **tail) {
  do {
    Span name = parse_word(parser, "an attribute's name");
    Expr *value = parser_accept(parser, ":") ? parse_expr(parser)
                                             : expr_constant(parser, value_boolean(true), name);
    *tail = attribute_new(parser, name.text, value);
    tail = &(*tail)->next;
  } while (parser_accept(parser, ","));
}

static Method *parse_method(Parser *parser) {
  Method *method = ARENA_NEW(parser->arena, Method);
  if (!parser_at(parser, "client") && !parser_at(parser, "backend") && !parser_at(parser, "either"))
    parser_wanted(parser, "'client', 'backend' or 'either'");
  method->attributes = parse_word_as(parser, STR("side"), "a side");
  method->attributes->next = parse_word_as(parser, STR("kind"), "a kind, such as 'request'");
  Expr **name = &method->names;
  do {
    Span start = lexer_span(&parser->lexer);
    Value text = value_string(parse_plain_string(parser));
    *name = expr_constant(parser, text, parser_span_from(parser, start));
    name = &(*name)->next;
  } while (parser_accept(parser, ","));
  if (parser_accept(parser, "(")) {
    method->params = parse_type(parser, true);
    parser_expect(parser, ")");
    method->may_lack_params = parser_accept(parser, "?");
  }
  if (parser_accept(parser, "->"))
    method->result = parse_type(parser, false);
  if (parser_accept(parser, "with"))
    parse_attributes(parser, &method->attributes->next->next);
  return method;
}

void parse_methods(Parser *parser, Decl *decl) {
  decl->name = parse_name(parser);
  parser_expect(parser, "{");
  for (Method **tail = &decl->methods; !parser_closes(parser, "}"); tail = &(*tail)->next)
    *tail = parse_method(parser);
  decl->next = decl->method_shapes = decl_new(parser, DECL_METHOD_SHAPES, decl->name);
  decl->method_shapes->methods = decl->methods;
}

static Decl *key_func(Parser *parser, Expr *key) {
  Decl *func = decl_new(parser, DECL_FUNC, key->span);
  func->expr = key;
  return func;
}

/* `KEY [else KEY] [when CONDITION] [{ ... }]` */
static void parse_clause(Parser *parser, ExchangeClause *clause, bool is_reply) {
  Expr *key = parse_expr(parser);
  if (is_reply && parser_accept(parser, "else"))
    clause->other_key = key_func(parser, parse_expr(parser));
  if (parser_accept(parser, "when")) {
    Expr *choice = expr_new(parser, EXPR_IF, key->span);
    choice->left = parse_expr(parser);
    choice->right = key;
    choice->third = expr_constant(parser, ABSENT, key->span);
    key = choice;
  }
  clause->key = key_func(parser, key);
  if (parser_at(parser, "{"))
    clause->body = parse_block(parser);
}

/* A block, or a finding that stands for `{ report FINDING }`. */
static Stmt *parse_outcome(Parser *parser) {
  if (parser_at(parser, "{"))
    return parse_block(parser);
  Stmt *report = stmt_new(parser, STMT_REPORT, lexer_span(&parser->lexer));
  parse_finding_spec(parser, report);
  return report;
}

/* Unless the finding says otherwise, it is `at request blame side as debt(side)`. */
static Stmt *parse_unanswered(Parser *parser) {
  bool is_block = parser_at(parser, "{");
  Stmt *stmt = parse_outcome(parser);
  if (is_block)
    return stmt;
  FindingSpec *spec = stmt->spec;
  if (!spec->at)
    spec->at = expr_name(parser, STR("request"), stmt->span);
  if (!spec->blame)
    spec->blame = expr_name(parser, STR("side"), stmt->span);
  if (!spec->severity) {
    spec->severity = expr_name(parser, STR("debt"), stmt->span);
    spec->severity->kind = EXPR_CALL;
    spec->severity->items = expr_name(parser, STR("side"), stmt->span);
  }
  return stmt;
}

static void parse_exchange_line(Parser *parser, ExchangeSpec *exchange) {
  From from = parse_from(parser);
  if (!exchange->request.key && parser_accept(parser, "request")) {
    exchange->request.from = from;
    parse_clause(parser, &exchange->request, false);
  } else if (!exchange->reply.key && parser_accept(parser, "reply")) {
    exchange->reply.from = from;
    parse_clause(parser, &exchange->reply, true);
  } else if (from != FROM_ANYONE) {
    parser_wanted(parser, "'request' or 'reply', once each");
  } else if (!exchange->unmatched && parser_accept(parser, "unmatched")) {
    exchange->unmatched = parse_outcome(parser);
  } else if (!exchange->unanswered && parser_accept(parser, "unanswered")) {
    exchange->unanswered = parse_unanswered(parser);
  } else if (parser_accept(parser, "batches")) {
    exchange->has_batches = true;
  } else {
    parser_wanted(parser, "'request', 'reply', 'unmatched', 'unanswered' or 'batches', once each");
  }
}

/* An early handler of `event` that does one step of the exchange's work. */
static Decl *exchange_handler(Parser *parser, const Decl *table, Str event, StmtKind step) {
  Decl *handler = decl_new(parser, DECL_HANDLER, table->name);
  handler->event_name = event;
  handler->phase = PHASE_EARLY;
  handler->body = stmt_new(parser, step, table->name);
  handler->body->target = expr_name(parser, table->name.text, table->name);
  return handler;
}

void parse_exchange(Parser *parser, Decl *decl) {
  ExchangeSpec *exchange = decl->exchange = ARENA_NEW(parser->arena, ExchangeSpec);
  decl->name = parse_name(parser);
  if (parser_accept(parser, "of"))
    decl->record_name = parse_name(parser);
  Decl *pair = decl->next = exchange_handler(parser, decl, STR(""), STMT_PAIR);
  if (parser_accept(parser, "on")) {
    pair->name = parse_name(parser);
    pair->event_name = pair->name.text;
  }
  pair->next = exchange_handler(parser, decl, STR("end"), STMT_PAIR_END);
  pair->next->next = exchange_handler(parser, decl, STR("describe"), STMT_PAIR_MARKS);

  exchange->local = local_new(parser, STR("request"));
  parser_expect(parser, "{");
  while (!parser_closes(parser, "}"))
    parse_exchange_line(parser, exchange);
  if (!exchange->request.key || !exchange->reply.key)
    parser_fail(parser, decl->name, "an exchange needs a 'request' line and a 'reply' line");
  else if (exchange->request.from != FROM_ANYONE && exchange->request.from == exchange->reply.from)
    parser_fail(parser, decl->name, "a reply comes from the other side than its request");
}
