/* Watches a check, and turns its items into the rows of a diagram. */
#pragma once

#include "engine/check.h"
#include "html/spool.h"

Observer html_observer_new(void);
void html_observer_free(void *context);

/* The rows, once the check is over. Secrets are masked in all but the frames. */
Spool *html_observer_finish(void *context);
