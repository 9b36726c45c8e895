#include "cli/options.h"

#include <getopt.h>

#include "base/nearest.h"
#include "cli/options_help.h"
#include "wire/record.h"

enum { OPERAND = 1, FIRST_LONG_CODE = 256 }; /* among the results of getopt_long */

/* An option as it was typed. What it means may depend on a subcommand that comes after it. */
typedef struct {
  const char *name; /* NULL for a short one */
  char letter;
  const char *value;
} Given;

typedef struct {
  const CommandLine *line;
  Arguments *arguments;
  Failure *failure;
  VEC(struct option) names; /* of all subcommands together, for getopt_long */
  Buf letters;
  VEC(Given) given;
} OptionParser;

static void declare_options(OptionParser *parser, const Option *options) {
  for (const Option *option = options; option->name; option++) {
    if (option->letter)
      buf_printf(&parser->letters, "%c%s", option->letter, option->value ? ":" : "");
    bool is_known = false;
    VEC_EACH (known, &parser->names)
      is_known |= strcmp(known->name, option->name) == 0;
    int code = FIRST_LONG_CODE + (int)parser->names.count;
    if (!is_known)
      VEC_PUSH(&parser->names, (struct option){option->name, option->value != NULL, NULL, code});
  }
}

static bool refuse_unknown(OptionParser *parser, const char *what, const char *dashes,
                           const char *word, Str nearest) {
  if (nearest.size)
    return fail(parser->failure, "unknown %s '%s'; did you mean '%s%.*s'?", what, word, dashes,
                STR_ARG(nearest));
  return fail(parser->failure, "unknown %s '%s' (see %s --help)", what, word,
              parser->line->program);
}

static bool refuse_option(OptionParser *parser, const char *word) {
  Nearest nearest = {.wanted = {word + strspn(word, "-")}};
  nearest.wanted.size = strcspn(nearest.wanted.data, "=");
  for (const struct option *known = parser->names.items; known->name; known++)
    nearest_offer(&nearest, str_from(known->name));
  if (word[1] == '-' && str_equal(nearest.best, nearest.wanted))
    return fail(parser->failure, "--%.*s takes no value", STR_ARG(nearest.best));
  return refuse_unknown(parser, "option", "--", word, nearest.best);
}

/* Sorts the words into options and operands, unless --help or --version comes first. */
static bool read_words(OptionParser *parser, int argc, char **argv) {
  const CommandLine *line = parser->line;
  Arguments *arguments = parser->arguments;
  while (!arguments->answer.size) {
    const char *word = argv[optind];
    int code = getopt_long(argc, argv, buf_cstr(&parser->letters), parser->names.items, NULL);
    const char *name =
        code >= FIRST_LONG_CODE ? parser->names.items[code - FIRST_LONG_CODE].name : NULL;
    if (code == -1) {
      arguments->rest = argv + optind;
      arguments->has_dashes = word && strcmp(word, "--") == 0;
      break;
    }
    if (code == ':')
      return fail(parser->failure, "%s needs a value", word);
    if (code == '?')
      return refuse_option(parser, word);
    if (code == OPERAND)
      VEC_PUSH(&arguments->operands, word);
    else if (code == 'h' || (name && strcmp(name, "help") == 0))
      options_add_help(&arguments->answer, line);
    else if (name && strcmp(name, "version") == 0)
      buf_printf(&arguments->answer, "%s %s\n", line->program, PACKAGE_VERSION);
    else
      VEC_PUSH(&parser->given, (Given){name, (char)code, optarg});
  }
  return true;
}

/* The subcommand is the first operand. */
static bool take_command(OptionParser *parser) {
  const CommandLine *line = parser->line;
  Arguments *arguments = parser->arguments;
  Words *operands = &arguments->operands;
  if (!operands->count)
    arguments_take_rest(arguments);
  if (!operands->count)
    return fail(parser->failure, "no command was given (see %s --help)", line->program);
  const char *word = operands->items[0];
  memmove(operands->items, operands->items + 1, --operands->count * sizeof *operands->items);
  Nearest nearest = {str_from(word)};
  for (size_t i = 0; i < line->group_count && line->groups[i].command; i++) {
    arguments->command = i;
    if (strcmp(word, line->groups[i].command) == 0)
      return true;
    nearest_offer(&nearest, str_from(line->groups[i].command));
  }
  return refuse_unknown(parser, "command", "", word, nearest.best);
}

static bool is_among(const char *value, const char *choices) {
  for (const char *choice = choices; *choice; choice += strspn(choice, " ")) {
    size_t size = strcspn(choice, " ");
    if (str_is((Str){choice, size}, value))
      return true;
    choice += size;
  }
  return false;
}

static bool take_value(const Option *option, const char *typed, const char *value, void *target,
                       Failure *failure) {
  bool may_fit = !option->value || (option->choices ? is_among(value, option->choices) : *value);
  if (may_fit && option->take(target, value))
    return true;
  Buf expected = {0};
  if (option->choices)
    options_add_choices(&expected, option->choices, NULL);
  else
    buf_add(&expected, str_from(option->expects ? option->expects : "a value"));
  fail(failure, "%s takes %s, not '%s'", typed, buf_cstr(&expected), value);
  buf_free(&expected);
  return false;
}

static bool take_option(OptionParser *parser, const Given *given, const char *typed, char *target) {
  const CommandLine *line = parser->line;
  const OptionGroup *chosen = &line->groups[parser->arguments->command];
  for (const OptionGroup *group = line->groups; group < line->groups + line->group_count; group++) {
    if (group->command && group != chosen)
      continue;
    for (const Option *option = group->options; option->name; option++)
      if (given->name ? strcmp(given->name, option->name) == 0 : given->letter == option->letter)
        return take_value(option, typed, given->value, target + group->offset + option->offset,
                          parser->failure);
  }
  return fail(parser->failure, "%s does not take %s (see %s --help)", chosen->command, typed,
              line->program);
}

static bool take_options(OptionParser *parser, void *target) {
  Buf typed = {0};
  bool is_taken = !parser->line->groups->command || take_command(parser);
  for (size_t i = 0; is_taken && i < parser->given.count; i++) {
    const Given *given = &parser->given.items[i];
    typed.size = 0;
    if (given->name)
      buf_printf(&typed, "--%s", given->name);
    else
      buf_printf(&typed, "-%c", given->letter);
    is_taken = take_option(parser, given, buf_cstr(&typed), target);
  }
  buf_free(&typed);
  return is_taken;
}

bool options_parse(const CommandLine *line, int argc, char **argv, void *target,
                   Arguments *arguments, Failure *failure) {
  *arguments = (Arguments){0};
  if (argc == 2 && strcmp(argv[1], "--option-table") == 0) {
    options_add_table(&arguments->answer, line);
    return true;
  }
  OptionParser parser = {line, arguments, failure};
  /* To getopt, + means to stop at an operand, - to return it, and : to print no errors. */
  buf_add(&parser.letters, line->stops_at_operand ? STR("+:") : STR("-:"));
  for (size_t i = 0; i < line->group_count; i++)
    declare_options(&parser, line->groups[i].options);
  declare_options(&parser, standard_options);
  VEC_PUSH(&parser.names, (struct option){0});

  bool is_parsed =
      read_words(&parser, argc, argv) && (arguments->answer.size || take_options(&parser, target));
  VEC_FREE(&parser.names);
  VEC_FREE(&parser.given);
  buf_free(&parser.letters);
  return is_parsed;
}

void arguments_take_rest(Arguments *arguments) {
  for (; *arguments->rest; arguments->rest++)
    VEC_PUSH(&arguments->operands, *arguments->rest);
  arguments->has_dashes = false;
}

void arguments_free(Arguments *arguments) {
  buf_free(&arguments->answer);
  VEC_FREE(&arguments->operands);
}

bool option_set(void *target, const char *value) {
  (void)value;
  *(bool *)target = true;
  return true;
}

bool option_store(void *target, const char *value) {
  *(const char **)target = value;
  return true;
}

bool option_store_output(void *target, const char *value) {
  return option_store(target, strcmp(value, "-") == 0 ? NULL : value);
}

bool option_store_side(void *target, const char *value) {
  *(Side *)target = side_from_name(str_from(value));
  return true;
}

bool option_append(void *target, const char *value) {
  /* Each VEC is a type of its own, so the caller's cannot be changed through a pointer to Words. */
  Words words;
  memcpy(&words, target, sizeof words);
  VEC_PUSH(&words, value);
  memcpy(target, &words, sizeof words);
  return true;
}
