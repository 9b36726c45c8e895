/* magitap: records what a client and a backend say to each other. */
#include <errno.h>
#include <unistd.h>

#include "base/io.h"
#include "base/path.h"
#include "cli/magitap_http.h"
#include "cli/magitap_masker.h"
#include "cli/magitap_options.h"
#include "tap/fd.h"
#include "tap/guard.h"
#include "tap/warn.h"

static int print(Str text) {
  if (io_write_all(STDOUT_FILENO, text))
    return 0;
  tap_say("error: cannot write to standard output: %s", strerror(errno));
  return EXIT_TAP_FAILED;
}

int main(int argc, char **argv) {
  guard_install();
  if (!fd_fill_standard()) {
    tap_say("error: cannot open /dev/null: %s", strerror(errno));
    return EXIT_TAP_FAILED;
  }
  /* Static, for the threads that a stuck disk leaves running as we exit. */
  static TapArguments arguments;
  Failure failure = {0};
  if (!magitap_parse(&arguments, argc, argv, &failure)) {
    tap_say("error: %s", failure.message);
    failure_clear(&failure);
    return EXIT_TAP_FAILED;
  }
  if (arguments.words.answer.size)
    return print(buf_str(&arguments.words.answer));

  WriterOptions *writer = &arguments.tap.writer;
  writer->path_masker = &magitap_masker;
  writer->program = arguments.command ? path_name(arguments.command[0])
                                      : endpoint_program(&arguments.route.connect);
  if (arguments.command)
    return tap_command(&arguments.tap, arguments.command);
  return endpoint_is_http(&arguments.route.listen) ? magitap_run_http(&arguments, argv)
                                                   : tap_sockets(&arguments.tap, &arguments.route);
}
