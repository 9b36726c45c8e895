#include "cli/magitap_http.h"

#include "http/http.h"

int magitap_run_http(const TapArguments *arguments, UNUSED char **argv) {
  return tap_http(&arguments->tap, &arguments->route);
}
