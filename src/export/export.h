/* magitrace export: an input as a fixture that is fit to commit. */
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
