/* What a run says at its end about rules that no input put to the test. */
#pragma once

#include "cli/inputs.h"
#include "report/report.h"

/* For --trace-rule: says how often each traced rule was exercised, or why it never was. */
void exercised_explain(const Inputs *inputs, const Report *report, Tracer *tracer);

/* For --fail-unexercised: names each enabled rule of a user's pack that never was, also where the
 * pack itself never ran. True if there is none. */
bool exercised_all(const Inputs *inputs, const Report *report);
