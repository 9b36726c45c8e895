#include "cli/magitrace_options.h"

#include <getopt.h>

#include "base/clock.h"
#include "base/nearest.h"
#include "cli/magitrace_help.h"

#define FOR(name) (1U << ACTION_##name)
#define EVERY_ACTION (~0U)
#define SEE_HELP " (see magitrace --help)"
#define MOST_SECONDS 1e9

/* getopt's codes. Those of letters come first, and 1 stands for an operand. */
typedef enum {
  FLAG_OPERAND = 1,
  FLAG_HELP = 'h',
  FLAG_OUTPUT = 'o',
  FLAG_VERSION = 256,
  FLAG_PROTOCOL,
  FLAG_RULES,
  FLAG_CONFIG,
  FLAG_NO_CONFIG,
  FLAG_FRAMES,
  FLAG_LABEL,
  FLAG_GREP,
  FLAG_FINDINGS,
  FLAG_FOLD,
  FLAG_FULL,
  FLAG_DIRECTION,
  FLAG_FORMAT,
  FLAG_NORMALIZE,
  FLAG_NO_REDACT,
  FLAG_TIMEOUT,
  FLAG_IGNORE,
} FlagCode;

typedef struct {
  const char *name;
  FlagCode code;
  unsigned actions;
  const char *value; /* what it should be; NULL when the flag takes none */
} Flag;

static const Flag flags[] = {
    {"help", FLAG_HELP, EVERY_ACTION},
    {"version", FLAG_VERSION, EVERY_ACTION},
    {"protocol", FLAG_PROTOCOL, EVERY_ACTION, "a pack's name"},
    {"rules", FLAG_RULES, EVERY_ACTION, "a path"},
    {"config", FLAG_CONFIG, EVERY_ACTION, "a path"},
    {"no-config", FLAG_NO_CONFIG, EVERY_ACTION},
    {"frames", FLAG_FRAMES, FOR(SHOW), "a frame or a range, such as 7, 7-20, 7- or -20"},
    {"label", FLAG_LABEL, FOR(SHOW), "a label or a glob"},
    {"grep", FLAG_GREP, FOR(SHOW), "a pattern"},
    {"findings", FLAG_FINDINGS, FOR(SHOW)},
    {"fold", FLAG_FOLD, FOR(SHOW)},
    {"full", FLAG_FULL, FOR(SHOW)},
    {"direction", FLAG_DIRECTION, FOR(SHOW) | FOR(CAT), "client, backend or stderr"},
    {"format", FLAG_FORMAT, FOR(STATS) | FOR(EXPORT), "a format's name"},
    {"output", FLAG_OUTPUT, FOR(EXPORT), "a path"},
    {"normalize", FLAG_NORMALIZE, FOR(EXPORT)},
    {"no-redact", FLAG_NO_REDACT, FOR(SHOW) | FOR(EXPORT)},
    {"timeout", FLAG_TIMEOUT, FOR(REPLAY), "a number of seconds, or 0 for no limit"},
    {"ignore", FLAG_IGNORE, FOR(REPLAY), "a label or a glob"},
};

static const char *const action_names[] = {"show", "stats", "cat", "export", "replay"};

/* Leaves `number` 0 where there are no digits. False when they spell 0. */
static bool take_frame_number(const char **text, uint64_t *number) {
  *number = 0;
  if (!char_is_digit(**text))
    return true;
  char *end;
  *number = strtoull(*text, &end, 10);
  *text = end;
  return *number > 0;
}

static bool take_range(ShowOptions *show, const char *text) {
  if (!take_frame_number(&text, &show->first))
    return false;
  show->last = show->first;
  if (*text == '-') {
    text++;
    if (!take_frame_number(&text, &show->last))
      return false;
  }
  return !*text && (show->last ? show->first <= show->last : show->first > 0);
}

static bool take_timeout(ReplayOptions *replay, const char *text) {
  char *end;
  double seconds = strtod(text, &end);
  if (*end || !(seconds >= 0 && seconds <= MOST_SECONDS))
    return false;
  replay->timeout = seconds > 0 ? MAX_OF((int64_t)(seconds * 1e6), 1) : 0;
  return true;
}

/* False when the value is not what the flag takes. */
static bool take_value(TraceOptions *options, FlagCode code, const char *value) {
  switch (code) {
  case FLAG_PROTOCOL:
    options->config.settings.protocol = value;
    options->config.settings.protocol_origin = "--protocol";
    return true;
  case FLAG_RULES:
    VEC_PUSH(&options->config.settings.rule_paths, value);
    return true;
  case FLAG_CONFIG:
    options->config.config_path = value;
    return true;
  case FLAG_FRAMES:
    return take_range(&options->show, value);
  case FLAG_LABEL:
    VEC_PUSH(&options->show.labels, value);
    return true;
  case FLAG_GREP:
    options->show.pattern = value;
    return true;
  case FLAG_DIRECTION:
    options->direction = options->show.side = side_from_name(str_from(value));
    return options->direction != SIDE_NONE;
  case FLAG_FORMAT:
    options->format = value;
    return true;
  case FLAG_OUTPUT:
    options->export.path = strcmp(value, "-") == 0 ? NULL : value;
    return true;
  case FLAG_TIMEOUT:
    return take_timeout(&options->replay, value);
  default:
    VEC_PUSH(&options->replay.ignored, value);
    return true;
  }
}

static void take_switch(TraceOptions *options, FlagCode code) {
  if (code == FLAG_HELP || code == FLAG_VERSION)
    buf_add(&options->answer,
            str_from(code == FLAG_HELP ? trace_help : "magitrace " PACKAGE_VERSION "\n"));
  options->config.no_config |= code == FLAG_NO_CONFIG;
  options->show.only_findings |= code == FLAG_FINDINGS;
  options->show.folds |= code == FLAG_FOLD;
  options->show.is_full |= code == FLAG_FULL;
  options->show.keeps_secrets |= code == FLAG_NO_REDACT;
  options->export.keeps_secrets |= code == FLAG_NO_REDACT;
  options->export.normalizes |= code == FLAG_NORMALIZE;
}

static bool take_flag(TraceOptions *options, const Flag *flag, Failure *failure) {
  if (!flag->value)
    take_switch(options, flag->code);
  else if (!*optarg || !take_value(options, flag->code, optarg))
    return fail(failure, "--%s takes %s, not '%s'", flag->name, flag->value, optarg);
  return true;
}

static bool refuse_unknown(Failure *failure, const char *what, const char *dashes, const char *word,
                           Str nearest) {
  if (nearest.size)
    return fail(failure, "unknown %s '%s'; did you mean '%s%.*s'?", what, word, dashes,
                STR_ARG(nearest));
  return fail(failure, "unknown %s '%s'" SEE_HELP, what, word);
}

static bool take_action(TraceOptions *options, const char *word, Failure *failure) {
  Nearest nearest = {str_from(word)};
  for (options->action = 0; options->action < ACTION_COUNT; options->action++) {
    if (strcmp(word, action_names[options->action]) == 0)
      return true;
    nearest_offer(&nearest, str_from(action_names[options->action]));
  }
  return refuse_unknown(failure, "command", "", word, nearest.best);
}

static bool refuse_unknown_flag(const char *word, Failure *failure) {
  Nearest nearest = {.wanted = {word + strspn(word, "-")}};
  nearest.wanted.size = strcspn(nearest.wanted.data, "=");
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    nearest_offer(&nearest, str_from(flags[i].name));
  if (str_equal(nearest.best, nearest.wanted) && strchr(word, '='))
    return fail(failure, "--%.*s takes no value", STR_ARG(nearest.best));
  return refuse_unknown(failure, "option", "--", word, nearest.best);
}

static bool take_operand(TraceOptions *options, const char *word, Failure *failure) {
  if (options->action == ACTION_COUNT)
    return take_action(options, word, failure);
  if (options->path && options->action == ACTION_REPLAY)
    return fail(failure, "replay takes one trace; put -- before the command %s", word);
  if (options->path)
    return fail(failure, "%s takes one trace, and %s is a second", action_names[options->action],
                word);
  options->path = word;
  return true;
}

static const Flag *flag_for(int code) {
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (code == (int)flags[i].code)
      return &flags[i];
  return NULL;
}

/* Takes the words up to any "--", and notes in `given` which flags were among them. */
static bool take_words(TraceOptions *options, int argc, char **argv, bool *given,
                       Failure *failure) {
  struct option known[COUNT_OF(flags) + 1] = {0};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    known[i] = (struct option){flags[i].name, flags[i].value != NULL, NULL, (int)flags[i].code};

  while (!options->answer.size && !failure->message) {
    const char *word = argv[optind];
    /* The - has operands come in their place. */
    int code = getopt_long(argc, argv, "-:ho:", known, NULL);
    const Flag *flag = flag_for(code);
    if (code == -1)
      break;
    if (code == FLAG_OPERAND)
      take_operand(options, word, failure);
    else if (code == ':')
      fail(failure, "%s needs a value", word);
    else if (!flag)
      refuse_unknown_flag(word, failure);
    else
      given[flag - flags] = take_flag(options, flag, failure);
  }
  return !failure->message;
}

/* What follows "--" is the command to replay against; otherwise it is more operands. */
static bool take_rest(TraceOptions *options, char **rest, Failure *failure) {
  if (options->action == ACTION_REPLAY && strcmp(rest[-1], "--") == 0) {
    options->replay.command = rest;
    return *rest || fail(failure, "there is no command after --");
  }
  for (; *rest; rest++)
    if (!take_operand(options, *rest, failure))
      return false;
  return true;
}

static bool take_format(const char *format, const char *usual, const char *other, bool *is_other,
                        Failure *failure) {
  *is_other = format && strcmp(format, other) == 0;
  return !format || *is_other || strcmp(format, usual) == 0 ||
         fail(failure, "--format takes %s or %s, not '%s'", usual, other, format);
}

static bool settle(TraceOptions *options, const bool *given, Failure *failure) {
  if (options->action == ACTION_COUNT)
    return fail(failure, "no command was given" SEE_HELP);
  const char *action = action_names[options->action];
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (given[i] && !(flags[i].actions & 1U << options->action))
      return fail(failure, "%s does not take --%s" SEE_HELP, action, flags[i].name);
  if (!options->path)
    return fail(failure, "%s needs a trace" SEE_HELP, action);
  if (options->action == ACTION_CAT && !options->direction)
    return fail(failure, "cat needs --direction client, backend or stderr");
  if (options->action == ACTION_REPLAY && !options->replay.command &&
      strcmp(options->path, "-") == 0)
    return fail(failure, "standard input is the client's, so the trace must be a file");
  if (options->config.no_config && options->config.config_path)
    return fail(failure, "--config and --no-config exclude each other");
  return options->action == ACTION_STATS
             ? take_format(options->format, "text", "json", &options->wants_json, failure)
             : take_format(options->format, "fixture", "jsonl", &options->export.is_jsonl, failure);
}

bool trace_options_parse(TraceOptions *options, int argc, char **argv, Failure *failure) {
  *options = (TraceOptions){.action = ACTION_COUNT, .replay.timeout = SECONDS(10)};
  bool given[COUNT_OF(flags)] = {0};
  if (!take_words(options, argc, argv, given, failure))
    return false;
  return options->answer.size ||
         (take_rest(options, argv + optind, failure) && settle(options, given, failure));
}

void trace_options_free(TraceOptions *options) {
  buf_free(&options->answer);
  settings_free(&options->config.settings);
  VEC_FREE(&options->show.labels);
  VEC_FREE(&options->replay.ignored);
}
