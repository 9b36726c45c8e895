/* The declarations at the top level of a rule file. */
#include "lang/parser.h"

#include "base/mem.h"
#include "base/nearest.h"

/* One or more strings, joined with spaces. */
static const char *parse_prose(Parser *parser) {
  Buf prose = {0};
  buf_add(&prose, parse_plain_string(parser));
  while (parser->lexer.kind == TOKEN_QUOTE) {
    buf_add_char(&prose, ' ');
    buf_add(&prose, parse_plain_string(parser));
  }
  Str text = arena_str(parser->arena, buf_str(&prose));
  buf_free(&prose);
  return text.data;
}

static void parse_own_name(Parser *parser, Decl *decl) {
  decl->name = parse_rule_name(parser);
  if (str_find(decl->name.text, STR("/")))
    parser_fail(parser, decl->name, "this name cannot hold a slash");
}

static void parse_pack(Parser *parser, Decl *decl) {
  parse_own_name(parser, decl);
  decl->rule.title = parse_prose(parser);
}

static void parse_condition(Parser *parser, Decl *decl) {
  decl->expr = parse_expr(parser);
}

static void parse_state_per(Parser *parser, Decl *decl) {
  parser_expect(parser, "per");
  decl->expr = parse_expr(parser);
}

static void parse_waive(Parser *parser, Decl *decl) {
  decl->name = parse_rule_name(parser);
  decl->parameters = ARENA_NEW(parser->arena, Local);
  decl->parameters->name.text = STR("target");
  decl->parameters->may_be_json = true;
  parser_expect(parser, "when");
  decl->expr = parse_expr(parser);
}

static void parse_rule(Parser *parser, Decl *decl) {
  Rule *rule = &decl->rule;
  parse_own_name(parser, decl);
  if (!severity_from_name(parser->lexer.token, &rule->severity))
    parser_wanted(parser, "'error', 'warning' or 'note'");
  lexer_advance(&parser->lexer);
  rule->why = rule->title = parse_prose(parser);
  for (;;) {
    if (parser_accept(parser, "why"))
      rule->why = parse_prose(parser);
    else if (parser_accept(parser, "source"))
      rule->source = parse_prose(parser);
    else if (parser_accept(parser, "off"))
      rule->is_off = true;
    else if (parser_accept(parser, "implicit"))
      rule->is_implicit = true;
    else
      return;
  }
}

static void parse_global(Parser *parser, Decl *decl) {
  decl->name = parse_name(parser);
  if (decl->kind == DECL_CONST || (decl->kind == DECL_VAR && parser_at(parser, "="))) {
    parser_expect(parser, "=");
    decl->expr = parse_expr(parser);
  }
}

static void parse_shape(Parser *parser, Decl *decl) {
  decl->name = parse_name(parser);
  if (!parser_at(parser, "{") && !parser_at(parser, "closed"))
    parser_expect(parser, "=");
  decl->type = parse_type(parser, true);
}

static void parse_signature(Parser *parser, Decl *decl) {
  decl->name = parse_name(parser);
  if (!parser_accept(parser, "("))
    return;
  size_t count = 0;
  for (Local **tail = &decl->parameters; !parser_closes(parser, ")"); tail = &(*tail)->next) {
    *tail = parse_local(parser);
    if (++count > PARAMETERS_MAX)
      parser_fail(parser, (*tail)->name, "there are too many parameters");
    parser_separator(parser, ")");
  }
}

static void parse_func(Parser *parser, Decl *decl) {
  parse_signature(parser, decl);
  parser_expect(parser, "=");
  decl->expr = parse_expr(parser);
}

static void parse_proc(Parser *parser, Decl *decl) {
  parse_signature(parser, decl);
  decl->body = parse_block(parser);
}

/* A name starts the guard, rather than naming the event, when an operator or a subscript follows.
 */
static bool at_event_name(const Parser *parser) {
  static const char *const operators[] = {
      "and", "or", "in", "is", "==", "!=", "<", "<=", ">", ">=", "~", "??", "+", "*", "/", "%"};
  if (parser->lexer.kind != TOKEN_NAME || parser_at_keyword(parser))
    return false;
  Parser ahead = parser_ahead(parser);
  for (size_t i = 0; i < COUNT_OF(operators); i++)
    if (parser_at(&ahead, operators[i]))
      return false;
  return parser_at(&ahead, "{") || !lexer_touches(&ahead.lexer);
}

static void parse_handler(Parser *parser, Decl *decl) {
  decl->from = parser_accept(parser, "client")    ? FROM_CLIENT
               : parser_accept(parser, "backend") ? FROM_BACKEND
                                                  : FROM_ANYONE;
  decl->name = at_event_name(parser) ? parse_name(parser) : (Span){0};
  if (!parser_at(parser, "{"))
    decl->expr = parse_expr(parser);
  decl->body = parse_block(parser);
}

static void parse_at_end(Parser *parser, Decl *decl) {
  decl->name = lexer_span(&parser->lexer);
  parser_expect(parser, "end");
  decl->body = parse_block(parser);
}

static const struct {
  const char *word;
  DeclKind kind;
  void (*parse_rest)(Parser *parser, Decl *decl);
} declarations[] = {
    {"on", DECL_HANDLER, parse_handler},
    {"rule", DECL_RULE, parse_rule},
    {"pack", DECL_PACK, parse_pack},
    {"use", DECL_USE, parse_own_name},
    {"detect", DECL_DETECT, parse_condition},
    {"sender", DECL_SENDER, parse_condition},
    {"state", DECL_STATE_PER, parse_state_per},
    {"waive", DECL_WAIVE, parse_waive},
    {"const", DECL_CONST, parse_global},
    {"var", DECL_VAR, parse_global},
    {"table", DECL_TABLE, parse_global},
    {"shape", DECL_SHAPE, parse_shape},
    {"func", DECL_FUNC, parse_func},
    {"proc", DECL_PROC, parse_proc},
    {"event", DECL_EVENT, parse_signature},
    {"at", DECL_HANDLER, parse_at_end},
};

static Decl *parse_declaration(Parser *parser) {
  Decl *decl = ARENA_NEW(parser->arena, Decl);
  decl->name = lexer_span(&parser->lexer);
  for (size_t i = 0; i < COUNT_OF(declarations); i++) {
    if (parser_accept(parser, declarations[i].word)) {
      decl->kind = declarations[i].kind;
      declarations[i].parse_rest(parser, decl);
      return decl;
    }
  }
  Nearest nearest = {.wanted = parser->lexer.token};
  for (size_t i = 0; i < COUNT_OF(declarations); i++)
    nearest_offer(&nearest, str_from(declarations[i].word));
  parser_wanted(parser, arena_printf(parser->arena, "a declaration such as '%.*s'",
                                     STR_ARG(nearest.best.size ? nearest.best : STR("on"))));
  return decl;
}

Decl *parse_file(const SourceFile *file, Arena *arena, Failure *failure) {
  Parser parser = {.arena = arena};
  lexer_start(&parser.lexer, file, failure);
  Decl *decls = NULL;
  for (Decl **tail = &decls; parser.lexer.kind != TOKEN_END; tail = &(*tail)->next)
    *tail = parse_declaration(&parser);
  return decls;
}
