#include "diff/diff.h"

#include "diff/print.h"
#include "view/output.h"

static bool verify_protocols(const Outline *old, const Outline *new, Failure *failure) {
  const char *first = protocol_name(old->transcript.check.program);
  const char *second = protocol_name(new->transcript.check.program);
  if (!first || !second || strcmp(first, second) == 0 ||
      (result_has_named(&old->transcript.check) && result_has_named(&new->transcript.check)))
    return true;
  return fail(failure, "%s is %s, but %s is %s; --protocol reads both as one",
              old->transcript.input->name, first, new->transcript.input->name, second);
}

bool diff_describe(Input *old, Input *new, const DiffOptions *options, Page *page, bool *differs,
                   Failure *failure) {
  Comparison comparison = {0};
  Outline *outlines = comparison.outlines;
  bool is_read = outline_open(&outlines[OLD], old, &options->ignored, failure) &&
                 outline_open(&outlines[NEW], new, &options->ignored, failure) &&
                 verify_protocols(&outlines[OLD], &outlines[NEW], failure);
  if (is_read) {
    compare_messages(&comparison);
    compare_findings(&comparison);
    compare_latencies(&comparison);
    *differs = comparison_differs(&comparison);
    (options->wants_json ? print_json : print_text)(page, &comparison);
  }
  comparison_free(&comparison);
  return is_read;
}

bool diff_run(Input *old, Input *new, const DiffOptions *options, bool *differs, Failure *failure) {
  Page page = {.is_coloured = style_wanted(STDOUT_FILENO)};
  bool is_done = diff_describe(old, new, options, &page, differs, failure) &&
                 output_flush(&page.text, failure);
  buf_free(&page.text);
  return is_done;
}
