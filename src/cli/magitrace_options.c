#include "cli/magitrace_options.h"

#include "base/clock.h"
#include "cli/config_options.h"

#define SEE_HELP " (see magitrace --help)"
#define MOST_SECONDS 1e9
#define MOST_SPEED 1e9
#define MOST_DIGITS 18
#define DIRECTIONS "client backend stderr"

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

static bool take_range(void *target, const char *text) {
  ShowOptions *show = &((TraceOptions *)target)->show;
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

static bool take_context(void *target, const char *text) {
  ShowOptions *show = &((TraceOptions *)target)->show;
  char *end;
  unsigned long long count = strtoull(text, &end, 10);
  show->context = MIN_OF(count, UINT32_MAX);
  show->only_findings = true;
  return char_is_digit(*text) && !*end;
}

static bool take_timeout(void *target, const char *text) {
  ReplayOptions *replay = &((TraceOptions *)target)->replay;
  char *end;
  double seconds = strtod(text, &end);
  if (*end || !(seconds >= 0 && seconds <= MOST_SECONDS))
    return false;
  replay->timeout = seconds > 0 ? MAX_OF((int64_t)(seconds * 1e6), 1) : 0;
  return true;
}

static bool take_speed(void *target, const char *text) {
  char *end;
  double speed = ((TraceOptions *)target)->replay.speed = strtod(text, &end);
  return !*end && speed > 0 && speed <= MOST_SPEED;
}

static bool take_fault(void *target, const char *text) {
  Fault fault;
  bool is_fault = fault_parse(&fault, text);
  if (is_fault)
    VEC_PUSH(&((TraceOptions *)target)->replay.faults, fault);
  return is_fault;
}

/* Digits alone, and few enough that a seed and a count can be added. */
static bool take_count(const char *text, uint64_t *count) {
  size_t digits = strspn(text, "0123456789");
  *count = strtoull(text, NULL, 10);
  return digits > 0 && digits <= MOST_DIGITS && !text[digits];
}

static bool take_rounds(void *target, const char *text) {
  TraceOptions *options = target;
  options->hunt_option = "--repeat";
  return take_count(text, &options->hunt.rounds) && options->hunt.rounds > 0;
}

static bool take_seed(void *target, const char *text) {
  TraceOptions *options = target;
  options->hunt_option = "--seed";
  return take_count(text, &options->hunt.seed);
}

static bool take_hunt_path(void *target, const char *path) {
  TraceOptions *options = target;
  options->hunt_option = "-o";
  options->hunt.path = path;
  return strcmp(path, "-") != 0;
}

static bool take_text_or_json(void *target, const char *format) {
  ((TraceOptions *)target)->wants_json = strcmp(format, "json") == 0;
  return true;
}

static bool take_export_format(void *target, const char *format) {
  ((TraceOptions *)target)->export.is_jsonl = strcmp(format, "jsonl") == 0;
  return true;
}

static const Option show_options[] = {
    {"frames", "RANGE", "only these frames: 7, 7-20, 7- or -20", take_range,
     .expects = "a frame or a range, such as 7, 7-20, 7- or -20"},
    {"label", "GLOB", "only frames with such a label, and their replies",
     APPENDS(TraceOptions, show.labels), .details = "May be repeated."},
    {"grep", "PATTERN", "only frames whose label or JSON matches (PCRE2)",
     STORES(TraceOptions, show.pattern),
     .details = "The JSON is compact. Stderr and stray output are searched too."},
    {"direction", "SIDE", "only %s", STORES_SIDE(TraceOptions, show.side), .choices = DIRECTIONS},
    {"findings", NULL, "only lines that have a finding", SETS(TraceOptions, show.only_findings)},
    {"context", "N", "only findings, with the N frames before and after each", take_context,
     .letter = 'C', .expects = "a number of frames"},
    {"id", "VALUE", "only the frames of the run, request or the like that has this id",
     STORES(TraceOptions, show.id)},
    {"follow", NULL, "show the trace as it grows, until it ends or Ctrl-C",
     SETS(TraceOptions, follows),
     .details = "The file is waited for, and its name is followed across rotation."},
    {"fold", NULL, "one line for the rest of a stream's adjacent pieces",
     SETS(TraceOptions, show.folds)},
    {"full", NULL, "each frame's JSON in full", SETS(TraceOptions, show.is_full)},
    {"no-redact", NULL, "leave secrets as they are", SETS(TraceOptions, show.keeps_secrets)},
    BASELINE_OPTIONS(TraceOptions),
    {0},
};

static const Option stats_options[] = {
    {"format", "FORMAT", "%s", take_text_or_json, .choices = "text json", .usual = "text"},
    {0},
};

static const Option cat_options[] = {
    {"direction", "SIDE", "%s", STORES_SIDE(TraceOptions, direction), .choices = DIRECTIONS},
    {0},
};

static const Option export_options[] = {
    {"output", "FILE", "where to write it (default: standard output)",
     STORES_OUTPUT(TraceOptions, export.path), .letter = 'o', .expects = "a path",
     .details = "FILE is replaced at once or not at all, and cannot be the input under any name."},
    {"format", "FORMAT", "%s", take_export_format, .choices = "fixture jsonl", .usual = "fixture",
     .details = "A fixture is `{\"fixture_version\": 1, \"frames\": [...]}`, with a trace's header "
                "and events among the `frames`. `jsonl` is the records alone."},
    {"normalize", NULL, "drop times and renumber ids, so that recordings diff",
     SETS(TraceOptions, export.normalizes),
     .details = "What a finding depends on stays, and a remark says so."},
    {"no-redact", NULL, "leave secrets as they are", SETS(TraceOptions, export.keeps_secrets)},
    {0},
};

static const Option reduce_options[] = {
    {"rule", "RULE", "keep the first finding of this rule (default: the gravest)",
     STORES(TraceOptions, rule), .details = "A rule that is off is turned on."},
    {"output", "FILE", "where to write it (default: standard output)",
     STORES_OUTPUT(TraceOptions, export.path), .letter = 'o', .expects = "a path",
     .details = "FILE is replaced at once or not at all, and cannot be the input."},
    {"format", "FORMAT", "%s", take_export_format, .choices = "fixture jsonl", .usual = "fixture"},
    {"no-redact", NULL, "leave secrets as they are", SETS(TraceOptions, export.keeps_secrets)},
    {0},
};

static bool take_diff_format(void *target, const char *format) {
  ((TraceOptions *)target)->diff.wants_json = strcmp(format, "json") == 0;
  return true;
}

static const Option diff_options[] = {
    {"format", "FORMAT", "%s", take_diff_format, .choices = "text json", .usual = "text"},
    {"ignore", "GLOB", "leave out messages with such a label, and their replies",
     APPENDS(TraceOptions, diff.ignored), .details = "May be repeated."},
    {0},
};

static const Option replay_options[] = {
    {"timeout", "SECONDS", "how long to wait for a frame (default 10; 0 for ever)", take_timeout,
     .expects = "a number of seconds, or 0 for no limit",
     .details = "0 suits a client that a person drives."},
    {"ignore", "GLOB", "let the peer's frames with such a label come or not",
     APPENDS(TraceOptions, replay.ignored),
     .details = "An example is `notifications/*`. May be repeated."},
    {"compare", NULL, "also fail on what diff would report, latency aside",
     SETS(TraceOptions, replay.compares)},
    {"speed", "FACTOR", "keep the recorded times (1), or go that much faster", take_speed,
     .expects = "a factor above 0, such as 1, 10 or 0.5"},
    {"inject", "KIND@FRAME", "misbehave at that frame of the replayed side", take_fault,
     .expects = "KIND@FRAME, where KIND is " FAULT_NAMES,
     .details = "KIND is " FAULT_NAMES ". May be repeated."},
    {"check", NULL, "hunt for races: let the rules judge COMMAND, not the recording",
     SETS(TraceOptions, is_hunt)},
    {"repeat", "N", "with --check: play N rounds, and stop at the first fault", take_rounds,
     .expects = "a number of rounds, from 1"},
    {"seed", "N", "with --check: the first round's seed (default 0)", take_seed,
     .expects = "a whole number of at most 18 digits",
     .details = "Each later round has the next one. With 0, nothing is moved."},
    {"output", "TRACE", "with --check: keep the trace of the last round played", take_hunt_path,
     .letter = 'o', .expects = "a path",
     .details = "It is compressed if its name ends in `.zst`, and its secrets are masked."},
    {0},
};

static const Option mock_options[] = {{0}};

static const Option input_options[] = {
    {"connection", "NAME", "only this connection of a trace that has several",
     STORES(TraceOptions, connection),
     .details = "`stats` lists the names. `-` is the connection of the records that name none."},
    {0},
};

static const OptionGroup groups[] = {
    [ACTION_SHOW] =
        {"show", "the conversation, a line to a frame, with findings in place", show_options,
         .details =
             "Stderr and the recorder's events are shown too. A line must pass every filter."},
    [ACTION_STATS] = {"stats", "frames, bytes, latency, stalls, compression and limits",
                      stats_options},
    [ACTION_CAT] = {"cat", "the bytes of one direction, exactly as they were recorded", cat_options,
                    .details =
                        "Secrets are included. Only on a terminal are control characters escaped."},
    [ACTION_EXPORT] = {"export", "a fixture with the same findings, and with secrets masked",
                       export_options},
    [ACTION_REDUCE] = {"reduce", "a small fixture that has one finding, and no other fault",
                       reduce_options},
    [ACTION_DIFF] = {"diff", "what differs between two traces, apart from ids, clocks and counters",
                     diff_options},
    [ACTION_REPLAY] =
        {"replay", "play the backend on stdin and stdout, or the client against COMMAND",
         replay_options,
         .details =
             "A frame is sent once the peer's earlier frames have come. Frames are matched by "
             "their label and by what they are about, such as a tool, and the peer's ids take the "
             "place of the recorded ones. A mismatch prints what was expected and what came."},
    [ACTION_MOCK] = {"mock", "be a backend that answers from fixtures, in any order", mock_options,
                     .details = "A request is answered by its content, any number of times, with "
                                "the notifications that belong to it. One that was never recorded "
                                "is refused, and named on standard error."},
    [ACTION_COUNT] = {NULL, "For every command", config_options, offsetof(TraceOptions, config)},
    {NULL, NULL, input_options},
};

static const char above[] =
    "Usage: magitrace show|export|reduce [OPTION...] TRACE\n"
    "       magitrace stats [OPTION...] TRACE...\n"
    "       magitrace diff [OPTION...] OLD NEW\n"
    "       magitrace cat --direction client|backend|stderr TRACE\n"
    "       magitrace replay [OPTION...] TRACE [-- COMMAND [ARG...]]\n"
    "       magitrace replay --check [OPTION...] FIXTURE -- COMMAND [ARG...]\n"
    "       magitrace mock FIXTURE...\n"
    "\n"
    "TRACE is anything that magilint reads, or - for standard input.\n";

static const char below[] =
    "Examples:\n"
    "  magitrace show -C 3 --full trace.zst\n"
    "      Look at the frames around each finding.\n"
    "  magitrace export --normalize -o fixtures/cancel.json trace.zst\n"
    "      Keep a recording as a fixture.\n"
    "  magitrace replay fixtures/cancel.json -- magitap -- node server.js\n"
    "      Put a backend through that conversation again, and record how it does.\n"
    "  magitrace replay --check --repeat 100 -o race.zst fixtures/cancel.json -- node server.js\n"
    "      Hunt for races in it.\n"
    "\n"
    "Exit status: 0 when done, 1 when traces differ, a replay's peer departs from the\n"
    "recording or a reduced fixture has other faults, 2 on any other trouble. A replayed\n"
    "backend ends as the recorded one did.\n";

static const CommandLine command_line = {"magitrace", above, below, groups, COUNT_OF(groups)};

static bool verify_fixtures(const Words *paths, Failure *failure) {
  VEC_EACH (path, paths)
    if (strcmp(*path, "-") == 0)
      return fail(failure, "standard input is the client's, so a fixture must be a file");
  return true;
}

/* For replay, what follows "--" is the command to run; otherwise it is more operands. */
static bool take_operands(TraceOptions *options, Failure *failure) {
  Arguments *arguments = &options->arguments;
  const Words *operands = &arguments->operands;
  const char *action = groups[options->action].command;
  if (options->action != ACTION_REPLAY || !arguments->has_dashes)
    arguments_take_rest(arguments);
  else if (*arguments->rest)
    options->replay.command = arguments->rest;
  else
    return fail(failure, "there is no command after --");

  if (options->action == ACTION_DIFF && operands->count != 2)
    return fail(failure, "diff takes two traces, OLD and NEW" SEE_HELP);
  if (operands->count == 0)
    return fail(failure, "%s needs a trace" SEE_HELP, action);
  options->path = operands->items[0];
  if (options->action == ACTION_MOCK)
    return verify_fixtures(operands, failure);
  if (options->action == ACTION_DIFF)
    return strcmp(options->path, "-") != 0 || strcmp(operands->items[1], "-") != 0 ||
           fail(failure, "only one of the traces can be standard input");
  if (operands->count > 1 && options->action == ACTION_REPLAY)
    return fail(failure, "replay takes one trace; put -- before the command %s",
                operands->items[1]);
  return operands->count == 1 || options->action == ACTION_STATS ||
         fail(failure, "%s takes one trace, and %s is a second", action, operands->items[1]);
}

static bool verify_hunt(const TraceOptions *options, Failure *failure) {
  const ReplayOptions *replay = &options->replay;
  if (!options->is_hunt)
    return !options->hunt_option || fail(failure, "%s needs --check", options->hunt_option);
  if (replay->ignored.count || replay->compares)
    return fail(failure, "%s does not go with --check, where only the rules judge",
                replay->compares ? "--compare" : "--ignore");
  if (replay->faults.count || replay->speed > 0)
    return fail(failure,
                "%s does not go with --check, which is a legal client and sets its own pace",
                replay->faults.count ? "--inject" : "--speed");
  return replay->command ||
         fail(failure, "--check needs a backend to run: put its command after --");
}

static bool verify_together(const TraceOptions *options, Failure *failure) {
  if (!verify_hunt(options, failure))
    return false;
  if (options->action == ACTION_CAT && !options->direction)
    return fail(failure, "cat needs --direction client, backend or stderr");
  if (options->action == ACTION_REPLAY && !options->replay.command &&
      strcmp(options->path, "-") == 0)
    return fail(failure, "standard input is the client's, so the trace must be a file");
  return config_options_verify(&options->config, failure);
}

bool trace_options_parse(TraceOptions *options, int argc, char **argv, Failure *failure) {
  *options = (TraceOptions){.replay.timeout = SECONDS(10), .hunt.rounds = 1};
  if (!options_parse(&command_line, argc, argv, options, &options->arguments, failure))
    return false;
  options->action = (Action)options->arguments.command;
  return options->arguments.answer.size ||
         (take_operands(options, failure) && verify_together(options, failure));
}

void trace_options_free(TraceOptions *options) {
  arguments_free(&options->arguments);
  settings_free(&options->config.settings);
  VEC_FREE(&options->show.labels);
  VEC_FREE(&options->diff.ignored);
  VEC_FREE(&options->replay.ignored);
  VEC_FREE(&options->replay.faults);
}
