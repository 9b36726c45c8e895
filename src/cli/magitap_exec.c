#include "cli/magitap_http.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "base/mem.h"
#include "base/path.h"
#include "tap/guard.h"
#include "tap/warn.h"

/* From magitap's own folder: in a build, and once installed. */
static const char *const places[] = {"magitap-http", "../libexec/" PACKAGE "/magitap-http"};

static bool find_own_path(char path[PATH_MAX]) {
#ifdef __APPLE__
  char link[PATH_MAX];
  return _NSGetExecutablePath(link, &(uint32_t){sizeof link}) == 0 && realpath(link, path);
#else
  return realpath("/proc/self/exe", path);
#endif
}

int magitap_run_http(UNUSED const TapArguments *arguments, char **argv) {
  char own_path[PATH_MAX];
  Arena arena = {0};
  if (find_own_path(own_path))
    for (size_t i = 0; i < COUNT_OF(places) && (i == 0 || errno == ENOENT); i++)
      execv(path_join(&arena, path_folder(&arena, own_path), places[i]), argv);
  tap_say("error: cannot run magitap-http: %s%s", strerror(errno),
          errno == ENOENT ? "; it is built only where libcurl and libmicrohttpd are found" : "");
  arena_free(&arena);
  return EXIT_TAP_FAILED;
}
