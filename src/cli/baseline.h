/* A baseline lists the findings that a project has today, so that only new ones fail.
 *
 * It has a *section* for each input, named by the input's path from the baseline's folder. An
 * *entry* there says how many findings of one kind the input has. The kind is made only of what
 * another recording would repeat: the rule, the severity, the side at fault, what the frame was
 * about (topics.h), and the path of the value with indexes and ids left out. Messages are not used,
 * since they quote ids and text from the trace, and a release may reword them.
 *
 * The traces that `magitap -o DIR/` names by the clock have another name in every recording. Those
 * of one program in one folder share a section, and the counts are for all of them together. So a
 * baseline changes as it is applied, and is for one thread. */
#pragma once

#include "cli/settings.h"
#include "cli/topics.h"

typedef struct Baseline Baseline;

/* NULL on failure. */
Baseline *baseline_read(const char *path, Failure *failure);
void baseline_free(Baseline *baseline);

/* Takes the findings that are listed for the input at `path` out of its result. `has_seen_all` is
 * false when part of the input, or one side's findings, were left out. */
void baseline_apply(Baseline *baseline, const char *path, const Topics *topics, CheckResult *result,
                    bool has_seen_all);

/* Ahead of that, for each finding as it is made: whether there is an entry with room for it. */
bool baseline_will_hide(Baseline *baseline, const char *path, const Topics *topics,
                        const Finding *finding);

/* Once all inputs are applied, appends a message for each entry that lists more than was found.
 * Shared sections and files that are gone are judged only within `folders`, which were searched.
 */
void baseline_list_unneeded(Baseline *baseline, const Paths *folders, Messages *messages);

/* To write one: read it, absorb each result, and write it. The file need not exist yet, but it is a
 * failure if it holds something else. */
Baseline *baseline_read_to_update(const char *path, Failure *failure);

/* Moves all findings out of the result, and into the input's section in place of the old ones. */
void baseline_absorb(Baseline *baseline, const char *path, const Topics *topics,
                     CheckResult *result);

/* Replaces the file at once or not at all. The sections of inputs that were not absorbed are kept,
 * unless those are gone. */
bool baseline_write(Baseline *baseline, Failure *failure);
