/* magitrace reduce: a small fixture that still has one finding.
 *
 * The input is exported, with secrets masked, into a *draft* that has one message or event on each
 * line (draft.h). The search then proposes a *cut*: records to drop (drop.h), or values to shorten
 * (shorten.h). The draft is written out without them, and that text is read and checked like any
 * file, so what is judged is exactly what would be saved. If it has the same fault and nothing new
 * (verdict.h), it becomes the draft (search.h).
 *
 * Three things make most cuts come out legal, and all come from the pack's marks. A record goes
 * together with those that need it, such as its reply (links.h). Counters close up over what is
 * gone (counters.h). A text that repeats a stream loses the pieces that the stream lost (echoes.h).
 * None of them has to be right, since the rules judge every cut. */
#pragma once

#include "export/export.h"

/* `rule` is NULL for the gravest finding. Of the options, all but `normalizes` apply. Writes the
 * whole fixture or nothing. `*is_alone` is false when it still has other errors or warnings, which
 * a remark names. */
bool reduce_run(Input *input, const Rule *rule, const ExportOptions *options, bool *is_alone,
                Failure *failure);
