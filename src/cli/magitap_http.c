#include "cli/magitap_http.h"

#include "http/http.h"
#include "lang/catalog.h"

int magitap_run_http(const TapArguments *arguments, UNUSED char **argv) {
  /* Static, like the arguments: a thread may outlast this call. */
  static TapOptions options;
  options = arguments->tap;
  options.writer.http_terms = catalog_http_terms(catalog_new());
  return tap_http(&options, &arguments->route);
}
