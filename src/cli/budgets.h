/* Holds the time between a request and its reply to the config's budgets. */
#pragma once

#include "cli/settings.h"
#include "engine/pairing.h"

#define BUDGET_RULE "trace/over-budget"

/* The budget that applies to the request, or NULL. One that names an `about` beats one that does
 * not, then the more precise glob wins, and then the later budget. */
const Budget *budget_for(const Settings *settings, const Exchange *exchange);

/* Adds the finding for a reply that came too late, and returns it unless it is not to be listed.
 * The exchange's texts must have their secrets masked. */
const Finding *budget_raise(CheckResult *result, const Budget *budget, const Exchange *exchange,
                            Str reply_label);
