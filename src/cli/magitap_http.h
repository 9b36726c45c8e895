/* HTTP mode needs libraries that take many times longer to load than the whole tap. So it is a
 * program of its own, magitap-http, which has the same main function and options. The two differ
 * only in this function: magitap_http.c runs the proxy, and magitap_exec.c executes magitap-http.
 */
#pragma once

#include "cli/magitap_options.h"

/* Returns an exit status, if it returns. */
int magitap_run_http(const TapArguments *arguments, char **argv);
