#include "log/layout.h"

#include <stdatomic.h>

#include "base/map.h"
#include "base/nearest.h"
#include "base/utf8.h"
#include "json/scan.h"

typedef struct {
  LogLayout *layout;
  const char *name;
  size_t line;
  bool verifies;
  Map definitions; /* Str, by name */
  Failure *failure;
} LayoutParser;

#define MISTAKE(parser, format, ...)                                                               \
  fail((parser)->failure, "%s:%zu: " format, (parser)->name, (parser)->line, __VA_ARGS__)

static Str take_word(Str *text) {
  size_t size = 0;
  while (size < text->size && !char_is_space(text->data[size]))
    size++;
  Str word = {text->data, size};
  *text = str_trim(str_after(*text, size));
  return word;
}

/* ---- Patterns and fields. */

const Pattern *layout_pattern(LayoutPattern *pattern) {
  Pattern *known = atomic_load(&pattern->compiled);
  if (known)
    return known;
  /* This cannot fail: a user's patterns were compiled on loading, and a test loads the others. */
  Pattern *fresh = pattern_compile(pattern->source, &(Failure){0}, &(size_t){0});
  if (atomic_compare_exchange_strong(&pattern->compiled, &known, fresh))
    return fresh;
  pattern_free(fresh);
  return known;
}

/* Replaces each {NAME} that has been defined. */
static Str expand(LayoutParser *parser, Str text) {
  Buf out = {0};
  for (const char *close; (close = str_find(text, STR("}")));) {
    const char *open = close;
    while (open > text.data && *open != '{')
      open--;
    const Str *definition =
        *open == '{' ? map_get(&parser->definitions, str_between(open + 1, close)) : NULL;
    buf_add(&out, str_between(text.data, definition ? open : close + 1));
    if (definition)
      buf_add(&out, *definition);
    text = str_between(close + 1, text.data + text.size);
  }
  buf_add(&out, text);
  Str expanded = arena_str(&parser->layout->arena, buf_str(&out));
  buf_free(&out);
  return expanded;
}

static LayoutPattern *new_pattern(LayoutParser *parser, Str text) {
  LayoutPattern *pattern = ARENA_NEW(&parser->layout->arena, LayoutPattern);
  VEC_PUSH(&parser->layout->patterns, pattern);
  pattern->source = expand(parser, text);
  if (!parser->verifies)
    return pattern;
  Failure mistake = {0};
  pattern->compiled = pattern_compile(pattern->source, &mistake, &(size_t){0});
  if (mistake.message)
    MISTAKE(parser, "in the pattern: %s", mistake.message);
  failure_clear(&mistake);
  return pattern;
}

static FieldTest new_test(LayoutParser *parser, Str text) {
  FieldTest test = {take_word(&text), NULL};
  if (text.size)
    test.pattern = new_pattern(
        parser, str_from(arena_printf(&parser->layout->arena, "(?s)^(?:%.*s)$", STR_ARG(text))));
  return test;
}

static bool has_group(LayoutPattern *pattern, Str name) {
  const char *group;
  for (size_t i = 0; pattern && (group = pattern_group_name(layout_pattern(pattern), i)); i++)
    if (str_is(name, group))
      return true;
  return false;
}

static void use_field(LayoutParser *parser, LayoutCase *current, Str field) {
  bool is_path = field.data[0] == '.';
  current->reads_json |= is_path;
  current->reads_rest |= str_is(field, "rest");
  if (parser->verifies && !is_path && !str_is(field, "?") &&
      !(current->line && str_is(field, "rest")) && !has_group(current->line, field) &&
      !has_group(current->next, field))
    MISTAKE(parser, "no pattern of this case has a group named '%.*s'; a path starts with a dot",
            STR_ARG(field));
}

TemplatePart template_next(Str *template) {
  const char *end = template->data + template->size;
  const char *open = str_find(*template, STR("<"));
  const char *close = open ? str_find(str_between(open, end), STR(">")) : NULL;
  if (!close || close == open + 1) {
    TemplatePart last = {.literal = *template};
    *template = (Str){end, 0};
    return last;
  }
  bool is_quoted = open > template->data && open[-1] == '"' && close + 1 < end && close[1] == '"';
  TemplatePart step = {str_between(template->data, open - is_quoted), str_between(open + 1, close),
                       is_quoted};
  *template = str_between(close + 1 + is_quoted, end);
  return step;
}

static void use_template(LayoutParser *parser, LayoutCase *current, Str template) {
  Buf example = {0};
  while (template.size) {
    TemplatePart step = template_next(&template);
    buf_add(&example, step.literal);
    if (step.field.size) {
      use_field(parser, current, step.field);
      buf_add(&example, STR("\"\""));
    }
  }
  JsonDoc doc = {0};
  if (parser->verifies && json_scan(&doc, buf_str(&example)) != SCAN_OK)
    MISTAKE(parser, "the message is not JSON with each <FIELD> in place of a value: %s",
            doc.problem);
  json_doc_free(&doc);
  buf_free(&example);
  current->has_message = true;
}

/* ---- Keywords. */

typedef enum {
  /* The first ones are the actions, in the order of ActionKind. */
  KEY_NEXT = ACTION_REFUSE + 1,
  KEY_WHEN,
  KEY_LINE, /* this and all that follow may stand outside a case */
  KEY_ENTRY,
  KEY_TITLE,
  KEY_ADVICE,
  KEY_DEFINE,
  KEY_DETECT,
  KEY_DETECT_ENTRY,
  KEY_CLIENT,
  KEY_BACKEND,
  KEY_TIME,
  KEY_CONN,
  KEY_DELAY,
  KEY_OPENER,
  KEY_CLOSER,
  KEY_CLIPPED,
  KEY_FRAMING,
  KEY_GUESS,
  KEY_UNORDERED,
  KEY_OVERLAPPING,
  KEY_RAW_STDERR,
} LayoutKey;

static const struct {
  const char *name;
  const char *argument; /* NULL when it takes none */
} keywords[] = {
    [ACTION_MESSAGE] = {"message", "a template, such as <.>"},
    [ACTION_REPLY] = {"reply", "a template, such as <.response>"},
    [ACTION_STDERR] = {"stderr", "a field"},
    [ACTION_UNPARSED] = {"unparsed", "a field"},
    [ACTION_START] = {"start"},
    [ACTION_END] = {"end"},
    [ACTION_DIED] = {"died"},
    [ACTION_GAP] = {"gap"},
    [ACTION_REFUSE] = {"refuse", "a text"},
    [KEY_NEXT] = {"next", "a pattern"},
    [KEY_WHEN] = {"when", "a field"},
    [KEY_LINE] = {"line", "a pattern"},
    [KEY_ENTRY] = {"entry"},
    [KEY_TITLE] = {"title", "a text"},
    [KEY_ADVICE] = {"advice", "a text"},
    [KEY_DEFINE] = {"define", "a name and a pattern"},
    [KEY_DETECT] = {"detect", "a pattern"},
    [KEY_DETECT_ENTRY] = {"detect-entry", "a path"},
    [KEY_CLIENT] = {"client", "a field and a pattern"},
    [KEY_BACKEND] = {"backend", "a field and a pattern"},
    [KEY_TIME] = {"time", "a field"},
    [KEY_CONN] = {"conn", "a field"},
    [KEY_DELAY] = {"delay", "a field"},
    [KEY_OPENER] = {"opener", "a path and a pattern"},
    [KEY_CLOSER] = {"closer", "a path and a pattern"},
    [KEY_CLIPPED] = {"clipped", "a pattern"},
    [KEY_FRAMING] = {"framing", "lines, content-length or u32be"},
    [KEY_GUESS] = {"guess"},
    [KEY_UNORDERED] = {"unordered"},
    [KEY_OVERLAPPING] = {"overlapping"},
    [KEY_RAW_STDERR] = {"raw-stderr"},
};

static void add_to_case(LayoutParser *parser, size_t key, Str argument) {
  LogLayout *layout = parser->layout;
  LayoutCase *current = &layout->cases.items[layout->cases.count - 1];
  if (key == KEY_NEXT) {
    if (!current->line || current->next)
      MISTAKE(parser, "'%s' stands once, after a 'line'", keywords[key].name);
    current->next = new_pattern(parser, argument);
    layout->has_next = true;
  } else if (key == KEY_WHEN) {
    FieldTest test = new_test(parser, argument);
    use_field(parser, current, test.field);
    VEC_PUSH(&current->tests, test);
  } else {
    if (key == ACTION_MESSAGE || key == ACTION_REPLY)
      use_template(parser, current, argument);
    else if (key == ACTION_STDERR || key == ACTION_UNPARSED)
      use_field(parser, current, argument);
    VEC_PUSH(&current->actions, (LayoutAction){(ActionKind)key, argument});
  }
}

static void add_case(LayoutParser *parser, LayoutPattern *line) {
  LogLayout *layout = parser->layout;
  if (layout->cases.count && layout->is_json != !line)
    MISTAKE(parser, "a layout has either %s, not both", "'line' cases or 'entry' cases");
  layout->is_json = !line;
  VEC_PUSH(&layout->cases, (LayoutCase){.line = line});
}

static void add_to_layout(LayoutParser *parser, LayoutKey key, Str argument) {
  LogLayout *layout = parser->layout;
  switch (key) {
  case KEY_LINE:
  case KEY_ENTRY:
    add_case(parser, key == KEY_LINE ? new_pattern(parser, argument) : NULL);
    break;
  case KEY_TITLE:
    layout->title = argument;
    break;
  case KEY_ADVICE:
    layout->advice = str_from(arena_printf(&layout->arena, "%.*s%s%.*s", STR_ARG(layout->advice),
                                           layout->advice.size ? " " : "", STR_ARG(argument)));
    break;
  case KEY_DEFINE: {
    Str name = take_word(&argument);
    Str definition = expand(parser, argument);
    *MAP_PUT(&parser->definitions, name, Str) = definition;
    break;
  }
  case KEY_DETECT:
    VEC_PUSH(&layout->detect_lines, new_pattern(parser, argument));
    break;
  case KEY_DETECT_ENTRY:
    VEC_PUSH(&layout->detect_entry, new_test(parser, argument));
    break;
  case KEY_CLIENT:
  case KEY_BACKEND:
    *(key == KEY_CLIENT ? &layout->client : &layout->backend) = new_test(parser, argument);
    break;
  case KEY_TIME:
  case KEY_CONN:
  case KEY_DELAY:
    *(key == KEY_TIME   ? &layout->time
      : key == KEY_CONN ? &layout->conn
                        : &layout->delay) = argument;
    break;
  case KEY_OPENER:
    if (layout->openers.count == LAYOUT_MOST_OPENERS)
      MISTAKE(parser, "a layout has at most %d openers", LAYOUT_MOST_OPENERS);
    VEC_PUSH(&layout->openers, new_test(parser, argument));
    break;
  case KEY_CLOSER:
    VEC_PUSH(&layout->closers, new_test(parser, argument));
    break;
  case KEY_CLIPPED:
    layout->clipped = new_pattern(parser, argument);
    break;
  case KEY_FRAMING:
    if (!framing_from_name(argument, &layout->framing))
      MISTAKE(parser, "'framing' takes %s", keywords[key].argument);
    break;
  default:
    layout->is_guess |= key == KEY_GUESS;
    layout->is_unordered |= key == KEY_UNORDERED;
    layout->may_overlap |= key == KEY_OVERLAPPING;
    layout->has_raw_stderr |= key == KEY_RAW_STDERR;
  }
}

static void refuse_keyword(LayoutParser *parser, Str word) {
  Nearest nearest = {.wanted = word};
  for (size_t key = 0; key < COUNT_OF(keywords); key++)
    nearest_offer(&nearest, str_from(keywords[key].name));
  if (nearest.best.size)
    MISTAKE(parser, "unknown keyword '%.*s'; did you mean '%.*s'?", STR_ARG(word),
            STR_ARG(nearest.best));
  else
    MISTAKE(parser, "unknown keyword '%.*s'; doc/logs.md lists those of a layout",
            STR_ARG(utf8_prefix(word, 20)));
}

static void parse_line(LayoutParser *parser, Str argument) {
  Str word = take_word(&argument);
  size_t key = 0;
  while (key < COUNT_OF(keywords) && !str_is(word, keywords[key].name))
    key++;
  if (key == COUNT_OF(keywords))
    refuse_keyword(parser, word);
  else if (!keywords[key].argument != !argument.size)
    MISTAKE(parser, "'%s' takes %s", keywords[key].name,
            argument.size ? "nothing more" : keywords[key].argument);
  else if (key >= KEY_LINE)
    add_to_layout(parser, (LayoutKey)key, argument);
  else if (parser->layout->cases.count)
    add_to_case(parser, key, argument);
  else
    MISTAKE(parser, "'%s' belongs below a 'line' or an 'entry'", keywords[key].name);
}

/* Whether a case that is read for a message could ever tell its sender. */
static bool can_tell(const LogLayout *layout, Str field) {
  bool is_known = field.size == 0 || field.data[0] == '.';
  VEC_EACH (each, &layout->cases)
    is_known |= has_group(each->line, field) || has_group(each->next, field);
  return is_known;
}

static bool verify_whole(const LogLayout *layout, const char *name, Failure *failure) {
  bool has_message = false;
  VEC_EACH (each, &layout->cases)
    has_message |= each->has_message;
  if (!has_message)
    return (layout->cases.count == 0 && layout->detect_lines.count > 0) ||
           fail(failure, "%s: the layout has no 'message'", name);
  if (!layout->client.field.size && !layout->backend.field.size)
    return fail(failure, "%s: the layout has no 'client' or 'backend' to tell who sent a message",
                name);
  Str fields[] = {layout->client.field, layout->backend.field, layout->time, layout->conn};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (!can_tell(layout, fields[i]))
      return fail(failure, "%s: no pattern has a group named '%.*s'; a path starts with a dot",
                  name, STR_ARG(fields[i]));
  return true;
}

bool layout_parse(LogLayout *layout, const char *name, Str text, bool verifies, Failure *failure) {
  LayoutParser parser = {layout, name, .verifies = verifies, .failure = failure};
  if (str_find(text, (Str){"", 1}))
    return fail(failure, "%s: the file is not UTF-8 text; if it is UTF-16, save it as UTF-8", name);
  if (str_starts_with(text, STR(UTF8_BOM)))
    text = str_after(text, strlen(UTF8_BOM));
  layout->title = str_from(arena_printf(&layout->arena, "a log in the layout of %s", name));
  while (text.size && !failure->message) {
    const char *newline = str_find(text, STR("\n"));
    Str line = newline ? str_between(text.data, newline + 1) : text;
    text = str_after(text, line.size);
    parser.line++;
    line = str_trim(line);
    if (line.size && line.data[0] != '#')
      parse_line(&parser, line);
  }
  map_free(&parser.definitions);
  return !failure->message && (!verifies || verify_whole(layout, name, failure));
}

void layout_free(LogLayout *layout) {
  VEC_EACH (each, &layout->cases) {
    VEC_FREE(&each->tests);
    VEC_FREE(&each->actions);
  }
  VEC_EACH (pattern, &layout->patterns)
    pattern_free((*pattern)->compiled);
  VEC_FREE(&layout->cases);
  VEC_FREE(&layout->patterns);
  VEC_FREE(&layout->detect_lines);
  VEC_FREE(&layout->detect_entry);
  VEC_FREE(&layout->openers);
  VEC_FREE(&layout->closers);
  arena_free(&layout->arena);
}
