#include "cli/magitap_options.h"

#include "tap/warn.h"

#define SEE_HELP " (see magitap --help)"

static bool take_framing(void *target, const char *name) {
  return framing_from_name(str_from(name), &((TapArguments *)target)->tap.writer.framing);
}

static const Option options[] = {
    {"output", "FILE",
     "the trace (default: trace.zst). An earlier NAME.zst is kept, as NAME.1.zst, NAME.2.zst and "
     "so on",
     STORES(TapArguments, tap.output), .letter = 'o', .expects = "a path",
     .details = "It is created with mode 0600. A FIFO or a device is opened as it is."},
    {"output", "DIR/", "a trace with a name of its own in DIR, which is created",
     STORES(TapArguments, tap.output), .letter = 'o'},
    {"framing", "KIND", "%s", take_framing, .choices = "auto lines content-length u32be",
     .usual = "auto",
     .details = "This is how the trace divides bytes into frames. `u32be` is a 4-byte big-endian "
                "length, and `auto` decides for each message."},
    {"redact", NULL, "mask secrets in the trace; the traffic keeps them",
     SETS(TapArguments, tap.writer.redact),
     .details = "These are well-known credential shapes, and values that a built-in pack marks as "
                "secret. One that is spread over several frames stays; magitrace export masks it."},
    {"listen", "SOCKET", "take connections at this path or tcp://HOST:PORT, a trace for each",
     STORES(TapArguments, route.listen.text), .expects = "a path or a URL",
     .details = "With no HOST it is 127.0.0.1. Port 0 takes a free one, and stderr says which."},
    {"listen", "URL", "take HTTP requests at http://HOST:PORT, all in one trace",
     STORES(TapArguments, route.listen.text)},
    {"connect", "SOCKET", "join each connection to this path or tcp://HOST:PORT",
     STORES(TapArguments, route.connect.text), .expects = "a path or a URL",
     .details = "If it refuses, that connection is closed with an error message."},
    {"connect", "URL", "pass each request to http://HOST[:PORT] or https://HOST[:PORT]",
     STORES(TapArguments, route.connect.text),
     .details = "If it does not answer, the client gets status 502."},
    {"cacert", "FILE", "for https, trust only the certificates in this PEM file",
     STORES(TapArguments, route.ca_file), .expects = "a path",
     .details = "The default is `$SSL_CERT_FILE`, or else those of the system."},
    {"connector", "SIDE", "who connects to --listen: %s",
     STORES_SIDE(TapArguments, route.connector), .choices = "client backend", .usual = "client"},
    {0},
};

static const OptionGroup groups[] = {{NULL, "Options", options}};

static const char above[] =
    "Usage: magitap [OPTION...] -- COMMAND [ARG...]\n"
    "       magitap [OPTION...] --listen SOCKET --connect SOCKET [--connector SIDE]\n"
    "       magitap [OPTION...] --listen URL --connect URL [--cacert FILE]\n"
    "\n"
    "Stands between a client and its backend, passes every byte on unchanged, and\n"
    "records both directions in a trace for magilint and magitrace.\n";

static const char below[] =
    "Examples:\n"
    "  magitap -- clangd\n"
    "      Use this in place of `clangd`, then run `magilint trace.zst`.\n"
    "  magitap --redact -o /tmp/traces/ -- node server.js\n"
    "      For a client's launch settings: a trace for each run, secrets masked.\n"
    "  magitap -o traces/ --listen tap.sock --connect host.sock --connector backend\n"
    "      Record each worker that connects to tap.sock, until Ctrl-C.\n"
    "  magitap -o t.zst --listen http://127.0.0.1:8000 --connect https://example.org\n"
    "      Record a client that has http://127.0.0.1:8000/mcp as its server's URL.\n"
    "\n"
    "magitap ends as the backend does, with its exit status or by its signal. Its own\n"
    "statuses are 125 (cannot start), 126 (cannot run COMMAND) and 127 (not found).\n";

static const CommandLine command_line = {
    "magitap", above, below, groups, COUNT_OF(groups), .stops_at_operand = true};

static bool settle_endpoint(Endpoint *endpoint, const char *flag, Failure *failure) {
  if (!endpoint_parse(endpoint, flag, failure))
    return false;
  if (endpoint_lacks_scheme(endpoint))
    tap_say("warning: %s %s names a Unix socket; for TCP, write tcp://%s", flag, endpoint->text,
            endpoint->text);
  return true;
}

static bool settle_http(TapArguments *arguments, Failure *failure) {
  Route *route = &arguments->route;
  if (route->ca_file && route->connect.kind != ENDPOINT_HTTPS)
    return fail(failure, "--cacert is for --connect https://" SEE_HELP);
  if (!endpoint_is_http(&route->listen) && !endpoint_is_http(&route->connect))
    return true;
  if (route->listen.kind != ENDPOINT_HTTP || !endpoint_is_http(&route->connect))
    return fail(failure, "HTTP needs --listen http://, and --connect http:// or https://" SEE_HELP);
  if (route->connector != SIDE_CLIENT || arguments->tap.writer.framing != FRAMING_AUTO)
    return fail(failure, "--connector and --framing do not apply to HTTP" SEE_HELP);
  const char *given = getenv("SSL_CERT_FILE");
  if (!route->ca_file && given && *given)
    route->ca_file = given;
  return true;
}

static bool settle_mode(TapArguments *arguments, Failure *failure) {
  Route *route = &arguments->route;
  arguments->command = *arguments->words.rest ? arguments->words.rest : NULL;
  if (!route->listen.text && !route->connect.text && !route->connector && !route->ca_file)
    return arguments->command || fail(failure, "no command to run: put it after --" SEE_HELP);
  if (!route->listen.text || !route->connect.text)
    return fail(failure, "socket mode needs both --listen and --connect" SEE_HELP);
  if (arguments->command)
    return fail(failure, "socket mode runs no command" SEE_HELP);
  if (!route->connector)
    route->connector = SIDE_CLIENT;
  return settle_endpoint(&route->listen, "--listen", failure) &&
         settle_endpoint(&route->connect, "--connect", failure) && settle_http(arguments, failure);
}

bool magitap_parse(TapArguments *arguments, int argc, char **argv, Failure *failure) {
  return options_parse(&command_line, argc, argv, arguments, &arguments->words, failure) &&
         (arguments->words.answer.size || settle_mode(arguments, failure));
}
