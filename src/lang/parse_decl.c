/* The declarations at the top level of a rule file. */
#include "lang/parser.h"

#include "base/mem.h"
#include "base/nearest.h"

/* One or more strings, joined with spaces. */
static const char *parse_prose(Parser *parser) {
  Str first = parse_plain_string(parser);
  if (parser->lexer.kind != TOKEN_QUOTE)
    return first.data;
  Buf prose = {0};
  buf_add(&prose, first);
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

static void parse_http(Parser *parser, Decl *decl) {
  static const char *const roles[] = {[HTTP_MESSAGE] = "message",
                                      [HTTP_SESSION] = "session",
                                      [HTTP_OPENING] = "opening",
                                      [HTTP_ENDPOINT] = "endpoint"};
  HttpTerm *term = &decl->http;
  while (term->role < COUNT_OF(roles) && !parser_accept(parser, roles[term->role]))
    term->role++;
  if (term->role == COUNT_OF(roles))
    parser_wanted(parser, "'message', 'session', 'opening' or 'endpoint'");
  Span span = lexer_span(&parser->lexer);
  term->name = parse_plain_string(parser);
  for (size_t i = 0; term->role == HTTP_SESSION && i < term->name.size; i++)
    if (term->name.data[i] >= 'A' && term->name.data[i] <= 'Z')
      parser_fail(parser, span, "a trace has the names of headers in lower case");
  if (term->role == HTTP_OPENING) {
    parser_expect(parser, "==");
    term->value = parse_plain_string(parser);
  }
}

static void parse_state_per(Parser *parser, Decl *decl) {
  parser_expect(parser, "per");
  decl->expr = parse_expr(parser);
}

static void parse_waive(Parser *parser, Decl *decl) {
  decl->name = parse_rule_name(parser);
  decl->parameters = local_new(parser, STR("target"));
  decl->parameters->inferred = INFERRED_ANYTHING;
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
  if (decl->kind != DECL_CONST && parser_accept(parser, decl->kind == DECL_TABLE ? "of" : ":"))
    decl->record_name = parse_name(parser);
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
    if (++count > PARAMETERS_MAX)
      parser_fail(parser, lexer_span(&parser->lexer), "there are too many parameters");
    *tail = parse_local(parser);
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
  decl->from = parse_from(parser);
  if (at_event_name(parser)) {
    decl->name = parse_name(parser);
    decl->event_name = decl->name.text;
  }
  if (!parser_at(parser, "{"))
    decl->expr = parse_expr(parser);
  decl->body = parse_block(parser);
}

static void parse_at_end(Parser *parser, Decl *decl) {
  decl->name = lexer_span(&parser->lexer);
  parser_expect(parser, "end");
  decl->event_name = STR("end");
  decl->body = parse_block(parser);
}

static const struct {
  const char *word;
  DeclKind kind;
  void (*parse_rest)(Parser *parser, Decl *decl);
} declarations[] = {
    {"on", DECL_HANDLER, parse_handler},      {"rule", DECL_RULE, parse_rule},
    {"pack", DECL_PACK, parse_pack},          {"use", DECL_USE, parse_own_name},
    {"detect", DECL_DETECT, parse_condition}, {"http", DECL_HTTP, parse_http},
    {"sender", DECL_SENDER, parse_condition}, {"state", DECL_STATE_PER, parse_state_per},
    {"waive", DECL_WAIVE, parse_waive},       {"const", DECL_CONST, parse_global},
    {"var", DECL_VAR, parse_global},          {"table", DECL_TABLE, parse_global},
    {"shape", DECL_SHAPE, parse_shape},       {"func", DECL_FUNC, parse_func},
    {"proc", DECL_PROC, parse_proc},          {"event", DECL_EVENT, parse_signature},
    {"at", DECL_HANDLER, parse_at_end},       {"record", DECL_RECORD, parse_record},
    {"extend", DECL_EXTEND, parse_record},    {"methods", DECL_METHODS, parse_methods},
    {"exchange", DECL_TABLE, parse_exchange},
};

static const char *const modifiers[] = {"export", "lasting", "early", "late"};

static void parse_modifiers(Parser *parser, Decl *decl) {
  decl->is_exported = parser_accept(parser, "export");
  decl->storage = parser_accept(parser, "lasting") ? STORAGE_LASTING : STORAGE_CONNECTION;
  decl->phase = parser_accept(parser, "early")  ? PHASE_EARLY
                : parser_accept(parser, "late") ? PHASE_LATE
                                                : PHASE_NORMAL;
}

static void check_modifiers(Parser *parser, const Decl *decl, Span start) {
  if (decl->is_exported && decl->kind <= DECL_RULE && decl->kind != DECL_EXTEND)
    parser_fail(parser, start, "only what has a name can be exported; rules are always visible");
  if (decl->storage == STORAGE_LASTING &&
      ((decl->kind != DECL_VAR && decl->kind != DECL_TABLE) || decl->exchange))
    parser_fail(parser, start, "only a var or a table can be lasting");
  if (decl->phase != PHASE_NORMAL && decl->kind != DECL_HANDLER)
    parser_fail(parser, start, "only a handler can be early or late");
}

static void fail_no_declaration(Parser *parser) {
  Nearest nearest = {.wanted = parser->lexer.token};
  for (size_t i = 0; i < COUNT_OF(declarations); i++)
    nearest_offer(&nearest, str_from(declarations[i].word));
  for (size_t i = 0; i < COUNT_OF(modifiers); i++)
    nearest_offer(&nearest, str_from(modifiers[i]));
  parser_wanted(parser, arena_printf(parser->arena, "a declaration such as '%.*s'",
                                     STR_ARG(nearest.best.size ? nearest.best : STR("on"))));
}

static Decl *parse_declaration(Parser *parser) {
  Span start = lexer_span(&parser->lexer);
  Decl *decl = decl_new(parser, DECL_HANDLER, start);
  parse_modifiers(parser, decl);
  for (size_t i = 0; i < COUNT_OF(declarations); i++) {
    if (parser_accept(parser, declarations[i].word)) {
      decl->kind = declarations[i].kind;
      declarations[i].parse_rest(parser, decl);
      check_modifiers(parser, decl, start);
      return decl;
    }
  }
  fail_no_declaration(parser);
  return decl;
}

static bool starts_with_word(Str line, const char *word) {
  Str rest = str_after(line, MIN_OF(strlen(word), line.size));
  return str_starts_with(line, str_from(word)) && str_starts_with(rest, STR(" "));
}

static bool opens_declaration(Str line) {
  for (size_t i = 0; i < COUNT_OF(declarations); i++)
    if (starts_with_word(line, declarations[i].word))
      return true;
  for (size_t i = 0; i < COUNT_OF(modifiers); i++)
    if (starts_with_word(line, modifiers[i]))
      return true;
  return false;
}

/* Goes on at the first unindented line after `start` that opens a declaration. */
static void skip_declaration(Parser *parser, const char *start) {
  const char *end = lexer_end(&parser->lexer);
  const char *line = start;
  do {
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    line = newline ? newline + 1 : end;
  } while (line < end && !opens_declaration(str_between(line, end)));
  parser->lexer.has_failed = false;
  lexer_resume(&parser->lexer, line);
}

/* What is left of a declaration with a mistake, so that its uses are not reported as well. */
static Decl *name_only(Parser *parser, const Decl *broken) {
  if ((broken->kind < DECL_RULE && broken->kind != DECL_PACK) || broken->name.text.size == 0)
    return NULL;
  Decl *decl = decl_new(parser, broken->kind, broken->name);
  decl->is_exported = broken->is_exported;
  decl->is_broken = true;
  decl->progress = RESOLVED;
  return decl;
}

Decl *parse_file(const SourceFile *file, Arena *arena, Diagnostics *diagnostics) {
  Parser parser = {.arena = arena};
  lexer_start(&parser.lexer, file, diagnostics);
  Decl *decls = NULL;
  for (Decl **tail = &decls; parser.lexer.kind != TOKEN_END || parser.lexer.has_failed;) {
    const char *start = parser.lexer.token.data;
    *tail = parse_declaration(&parser);
    if (parser.lexer.has_failed) {
      *tail = name_only(&parser, *tail);
      skip_declaration(&parser, start);
    }
    while (*tail)
      tail = &(*tail)->next;
  }
  return decls;
}
