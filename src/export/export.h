/* magitrace export: an input as a fixture that is fit to commit.
 *
 * The input is first copied, record for record and with secrets masked, into a draft in memory
 * (copy.h). --normalize then rewrites the draft message by message (normalize.h). Last, the draft
 * is read back and checked, so that no finding is lost or gained in silence. */
#pragma once

#include "view/input.h"

typedef struct {
  const char *path; /* NULL for standard output */
  bool is_jsonl;    /* rather than a fixture_version document */
  bool normalizes;
  bool keeps_secrets;
} ExportOptions;

/* Writes all of it or nothing. A remark names any finding that the export loses or gains. */
bool export_run(Input *input, const ExportOptions *options, Failure *failure);

/* The first and the last step of that, for a command that makes its own draft of JSON Lines.
 * `original` has the findings that the draft should have. */
bool export_verify_output(const Input *input, const char *path, Failure *failure);
bool export_save(Input *draft, const ExportOptions *options, const CheckResult *original,
                 Failure *failure);
