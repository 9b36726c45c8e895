#include "cli/magitrace_options.h"

#include <getopt.h>

#include "base/clock.h"
#include "base/nearest.h"
#include "cli/magitrace_help.h"

#define ONLY(action) (1U << (action))
#define EVERY_ACTION (~0U)
#define SEE_HELP " (see magitrace --help)"
#define MOST_SECONDS 1e9

enum { FIRST_CODE = 256 }; /* getopt's codes for flags lie above those for letters */

typedef struct {
  const char *name;
  char letter;
  bool has_value;
  unsigned actions;
  /* Gives NULL, or what the value should have been. */
  const char *(*take)(TraceOptions *options, const char *value);
} Flag;

static const char *const action_names[] = {[ACTION_CAT] = "cat", [ACTION_REPLAY] = "replay"};

static const char *take_help(TraceOptions *options, const char *value) {
  (void)value;
  buf_add(&options->answer, str_from(trace_help));
  return NULL;
}

static const char *take_version(TraceOptions *options, const char *value) {
  (void)value;
  buf_add(&options->answer, STR("magitrace " PACKAGE_VERSION "\n"));
  return NULL;
}

static const char *take_protocol(TraceOptions *options, const char *value) {
  options->config.settings.protocol = value;
  options->config.settings.protocol_origin = "--protocol";
  return NULL;
}

static const char *take_rules(TraceOptions *options, const char *value) {
  VEC_PUSH(&options->config.settings.rule_paths, value);
  return NULL;
}

static const char *take_config(TraceOptions *options, const char *value) {
  options->config.config_path = value;
  options->config.no_config = value == NULL;
  return NULL;
}

static const char *take_direction(TraceOptions *options, const char *value) {
  options->direction = side_from_name(str_from(value));
  return options->direction ? NULL : "client, backend or stderr";
}

static const char *take_timeout(TraceOptions *options, const char *value) {
  char *end;
  double seconds = strtod(value, &end);
  if (end == value || *end || !(seconds >= 0 && seconds <= MOST_SECONDS))
    return "a number of seconds, or 0 for no limit";
  options->replay.timeout = seconds > 0 ? MAX_OF((int64_t)(seconds * 1e6), 1) : 0;
  return NULL;
}

static const char *take_ignore(TraceOptions *options, const char *value) {
  VEC_PUSH(&options->replay.ignored, value);
  return NULL;
}

static const Flag flags[] = {
    {"help", 'h', false, EVERY_ACTION, take_help},
    {"version", 0, false, EVERY_ACTION, take_version},
    {"protocol", 0, true, EVERY_ACTION, take_protocol},
    {"rules", 0, true, EVERY_ACTION, take_rules},
    {"config", 0, true, EVERY_ACTION, take_config},
    {"no-config", 0, false, EVERY_ACTION, take_config},
    {"direction", 0, true, ONLY(ACTION_CAT), take_direction},
    {"timeout", 0, true, ONLY(ACTION_REPLAY), take_timeout},
    {"ignore", 0, true, ONLY(ACTION_REPLAY), take_ignore},
};

static bool take_flag(TraceOptions *options, const Flag *flag, Failure *failure) {
  const char *wanted = flag->take(options, flag->has_value ? optarg : NULL);
  return !wanted || fail(failure, "--%s takes %s, not '%s'", flag->name, wanted, optarg);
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
    if (code == flags[i].letter || code == FIRST_CODE + (int)i)
      return &flags[i];
  return NULL;
}

/* Takes the words up to any "--", and notes in `given` which flags were among them. */
static bool take_words(TraceOptions *options, int argc, char **argv, bool *given,
                       Failure *failure) {
  struct option known[COUNT_OF(flags) + 1] = {0};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    known[i] = (struct option){flags[i].name, flags[i].has_value, NULL, FIRST_CODE + (int)i};

  while (!options->answer.size && !failure->message) {
    const char *word = argv[optind];
    /* The - has operands come in their place, as code 1. */
    int code = getopt_long(argc, argv, "-:h", known, NULL);
    const Flag *flag = flag_for(code);
    if (code == -1)
      break;
    if (code == 1)
      take_operand(options, word, failure);
    else if (code == ':' || (flag && flag->has_value && !*optarg))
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
  bool has_dashes = strcmp(rest[-1], "--") == 0;
  if (options->action == ACTION_REPLAY && has_dashes) {
    options->replay.command = rest;
    return *rest || fail(failure, "there is no command after --");
  }
  for (; *rest; rest++)
    if (!take_operand(options, *rest, failure))
      return false;
  return true;
}

static bool verify(const TraceOptions *options, const bool *given, Failure *failure) {
  if (options->action == ACTION_COUNT)
    return fail(failure, "no command was given" SEE_HELP);
  const char *action = action_names[options->action];
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (given[i] && !(flags[i].actions & ONLY(options->action)))
      return fail(failure, "%s does not take --%s" SEE_HELP, action, flags[i].name);
  if (!options->path)
    return fail(failure, "%s needs a trace" SEE_HELP, action);
  if (options->action == ACTION_CAT && !options->direction)
    return fail(failure, "cat needs --direction client, backend or stderr");
  if (options->action == ACTION_REPLAY && !options->replay.command &&
      strcmp(options->path, "-") == 0)
    return fail(failure, "standard input is the client's, so the trace must be a file");
  return true;
}

bool trace_options_parse(TraceOptions *options, int argc, char **argv, Failure *failure) {
  *options = (TraceOptions){.action = ACTION_COUNT, .replay.timeout = SECONDS(10)};
  bool given[COUNT_OF(flags)] = {0};
  if (!take_words(options, argc, argv, given, failure))
    return false;
  return options->answer.size ||
         (take_rest(options, argv + optind, failure) && verify(options, given, failure));
}

void trace_options_free(TraceOptions *options) {
  buf_free(&options->answer);
  settings_free(&options->config.settings);
  VEC_FREE(&options->replay.ignored);
}
