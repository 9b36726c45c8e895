#include "cli/options_help.h"

enum { HELP_COLUMN = 24, HELP_WIDTH = 80 };

const Option standard_options[] = {
    {"help", NULL, "show the help", .letter = 'h'},
    {"version", NULL, "show the version"},
    {0},
};

/* Takes the next word off `text`, whose words have one space between them. */
static Str take_word(const char **text) {
  Str word = {*text, strcspn(*text, " ")};
  *text += word.size + (word.data[word.size] == ' ');
  return word;
}

void options_add_choices(Buf *out, const char *choices, const char *usual) {
  while (*choices) {
    Str choice = take_word(&choices);
    const char *separator = strchr(choices, ' ') ? ", " : " or ";
    buf_printf(out, "%.*s%s%s", STR_ARG(choice), usual && str_is(choice, usual) ? " (default)" : "",
               *choices ? separator : "");
  }
}

static void add_phrase(Buf *out, const Option *option) {
  const char *gap = strstr(option->help, "%s");
  buf_add(out, gap ? str_between(option->help, gap) : str_from(option->help));
  if (gap) {
    options_add_choices(out, option->choices, option->usual);
    buf_add(out, str_from(gap + 2));
  }
}

static const char *or_empty(const char *text) {
  return text ? text : "";
}

static void add_option_help(Buf *out, const Option *option) {
  size_t line_start = out->size;
  if (option->letter)
    buf_printf(out, "  -%c, ", option->letter);
  buf_printf(out, "%s--%s %s", option->letter ? "" : "      ", option->name,
             or_empty(option->value));
  bool fills_column = out->size - line_start >= HELP_COLUMN;
  Buf phrase = {0};
  add_phrase(&phrase, option);
  for (const char *rest = buf_cstr(&phrase); *rest; fills_column = false) {
    Str word = take_word(&rest);
    if (fills_column || out->size - line_start + 1 + word.size > HELP_WIDTH) {
      buf_add_char(out, '\n');
      line_start = out->size;
    }
    do
      buf_add_char(out, ' ');
    while (out->size - line_start < HELP_COLUMN);
    buf_add(out, word);
  }
  buf_add_char(out, '\n');
  buf_free(&phrase);
}

void options_add_help(Buf *out, const CommandLine *line) {
  buf_add(out, str_from(line->above));
  for (const OptionGroup *group = line->groups; group < line->groups + line->group_count; group++) {
    if (group->command)
      buf_printf(out, "\n%s: %s\n", group->command, group->title);
    else if (group->title)
      buf_printf(out, "\n%s:\n", group->title);
    for (const Option *option = group->options; option->name; option++)
      add_option_help(out, option);
  }
  for (const Option *option = standard_options; option->name; option++)
    add_option_help(out, option);
  buf_printf(out, "\n%s", line->below);
}

static void add_rows(Buf *out, const char *command, const Option *options) {
  for (const Option *option = options; option->name; option++) {
    buf_printf(out, "option\t%s\t%s\t%s\t%s\t%s\t", or_empty(command), (char[]){option->letter, 0},
               option->name, or_empty(option->value), or_empty(option->choices));
    add_phrase(out, option);
    buf_printf(out, "\t%s\n", or_empty(option->details));
  }
}

void options_add_table(Buf *out, const CommandLine *line) {
  for (const OptionGroup *group = line->groups; group < line->groups + line->group_count; group++) {
    if (group->title)
      buf_printf(out, "group\t%s\t%s\t%s\n", or_empty(group->command), group->title,
                 or_empty(group->details));
    add_rows(out, group->command, group->options);
  }
  add_rows(out, NULL, standard_options);
}
