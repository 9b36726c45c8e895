#include "cli/magitap_options.h"

#include <getopt.h>

#include "base/nearest.h"
#include "tap/warn.h"

#define SEE_HELP " (see magitap --help)"

static const char help[] =
    "Usage: magitap [OPTION...] -- COMMAND [ARG...]\n"
    "       magitap [OPTION...] --listen SOCKET --connect SOCKET [--connector SIDE]\n"
    "\n"
    "Stands between a client and its backend, passes every byte on unchanged, and\n"
    "records both directions in a trace for magilint and magitrace.\n"
    "\n"
    "  -o, --output FILE     the trace (default: trace.zst). An earlier NAME.zst is\n"
    "                        kept, as NAME.1.zst, NAME.2.zst and so on\n"
    "  -o, --output DIR/     a trace with a name of its own in DIR, which is created\n"
    "      --framing KIND    auto (default), lines, content-length or u32be\n"
    "      --redact          mask secrets in the trace; the traffic keeps them\n"
    "      --listen SOCKET   take connections on this Unix socket, a trace for each\n"
    "      --connect SOCKET  and join each to this one\n"
    "      --connector SIDE  who connects to --listen: client (default) or backend\n"
    "  -h, --help            show this help\n"
    "      --version         show the version\n"
    "\n"
    "Examples:\n"
    "  magitap -- clangd\n"
    "      Use this in place of `clangd`, then run `magilint trace.zst`.\n"
    "  magitap --redact -o /tmp/traces/ -- node server.js\n"
    "      For a client's launch settings: a trace for each run, secrets masked.\n"
    "  magitap -o traces/ --listen tap.sock --connect host.sock --connector backend\n"
    "      Record each worker that connects to tap.sock, until Ctrl-C.\n"
    "\n"
    "magitap ends as the backend does, with its exit status or by its signal. Its own\n"
    "statuses are 125 (cannot start), 126 (cannot run COMMAND) and 127 (not found).\n";

enum { FRAMING = 256, REDACT, LISTEN, CONNECT, CONNECTOR, SHOW_VERSION };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"framing", required_argument, NULL, FRAMING},
    {"redact", no_argument, NULL, REDACT},
    {"listen", required_argument, NULL, LISTEN},
    {"connect", required_argument, NULL, CONNECT},
    {"connector", required_argument, NULL, CONNECTOR},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, SHOW_VERSION},
    {0},
};

static bool refuse(const char *problem) {
  tap_say("error: %s" SEE_HELP, problem);
  return false;
}

static bool refuse_value(const char *word, const char *choices) {
  tap_say("error: %.*s takes %s, not '%s'", (int)strcspn(word, "="), word, choices, optarg);
  return false;
}

static bool refuse_unknown(const char *word) {
  Nearest nearest = {.wanted = {word + strspn(word, "-")}};
  nearest.wanted.size = strcspn(nearest.wanted.data, "=");
  for (const struct option *option = options; option->name; option++)
    nearest_offer(&nearest, str_from(option->name));
  if (word[1] == '-' && optopt)
    tap_say("error: %.*s takes no value", (int)strcspn(word, "="), word);
  else if (nearest.best.size)
    tap_say("error: unknown option '%s'; did you mean '--%.*s'?", word, STR_ARG(nearest.best));
  else
    tap_say("error: unknown option '%s'" SEE_HELP, word);
  return false;
}

static bool take_path(const char **path, const char *word) {
  *path = optarg;
  return optarg[0] || refuse_value(word, "a path");
}

static bool take_connector(Side *side, const char *word) {
  *side = side_from_name(str_from(optarg));
  return side_peer(*side) != SIDE_NONE || refuse_value(word, "client or backend");
}

/* `word` is the option as it was typed. */
static bool take_option(TapArguments *arguments, int option, const char *word) {
  switch (option) {
  case 'o':
    return take_path(&arguments->tap.output, word);
  case FRAMING:
    return framing_from_name(str_from(optarg), &arguments->tap.writer.framing) ||
           refuse_value(word, "auto, lines, content-length or u32be");
  case REDACT:
    arguments->tap.writer.redact = true;
    return true;
  case LISTEN:
    return take_path(&arguments->route.listen_path, word);
  case CONNECT:
    return take_path(&arguments->route.connect_path, word);
  case CONNECTOR:
    return take_connector(&arguments->route.connector, word);
  case 'h':
  case SHOW_VERSION:
    arguments->answer = option == 'h' ? help : "magitap " PACKAGE_VERSION "\n";
    return true;
  case ':':
    tap_say("error: %s needs a value" SEE_HELP, word);
    return false;
  default:
    return refuse_unknown(word);
  }
}

static bool settle_mode(TapArguments *arguments) {
  SocketRoute *route = &arguments->route;
  if (!route->listen_path && !route->connect_path && !route->connector)
    return arguments->command || refuse("no command to run: put it after --");
  if (!route->listen_path || !route->connect_path)
    return refuse("socket mode needs both --listen and --connect");
  if (arguments->command)
    return refuse("socket mode runs no command");
  if (!route->connector)
    route->connector = SIDE_CLIENT;
  return true;
}

bool magitap_parse(TapArguments *arguments, int argc, char **argv) {
  while (!arguments->answer) {
    const char *word = argv[optind];
    /* The + stops at the command, whose options are its own. */
    int option = getopt_long(argc, argv, "+:o:h", options, NULL);
    if (option == -1) {
      arguments->command = optind < argc ? argv + optind : NULL;
      return settle_mode(arguments);
    }
    if (!take_option(arguments, option, word))
      return false;
  }
  return true;
}
