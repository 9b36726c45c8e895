/* A baseline's content (see baseline.h), and its form as a file (see doc/ci.md). */
#pragma once

#include "base/map.h"
#include "cli/settings.h"
#include "cli/topics.h"

/* A kind of finding. A text that does not apply is "". */
typedef struct {
  const char *rule;
  Severity severity;
  Side side;
  FrameTopic topic;
  const char *pointer;
  /* Only the rule and the severity count. That is for a rule with more findings than are listed. */
  bool is_anywhere;
} FindingKind;

typedef struct {
  FindingKind kind;
  uint64_t count;
  const char *reason;        /* a person's note, or NULL */
  const char *origin;        /* its place in the file */
  uint64_t found, announced; /* so far: in results, and ahead of them in a live report */
  uint64_t most_found;       /* in any one input, or in all that share the section */
  bool is_unchecked;         /* its rule was off, or part of an input was not checked */
} BaselineEntry;

typedef struct {
  const char *name;
  Map entries;     /* BaselineEntry, by kind */
  bool was_met;    /* an input of this run belongs to it */
  bool is_written; /* it goes into the file */
} BaselineSection;

/* A zeroed one is empty. */
typedef struct {
  Map sections; /* BaselineSection, by name */
  Buf key;
  Arena arena;
} BaselineFile;

/* These add what is not there yet. The texts are copied. */
BaselineSection *baseline_file_section(BaselineFile *file, const char *name);
BaselineEntry *baseline_file_entry(BaselineFile *file, BaselineSection *section, FindingKind kind);

/* NULL when there is none. */
BaselineEntry *baseline_file_find(BaselineFile *file, const BaselineSection *section,
                                  FindingKind kind);

/* Free the file whatever the outcome. */
bool baseline_file_read(BaselineFile *file, const char *path, Failure *failure);
void baseline_file_free(BaselineFile *file);

/* Appends the file's text: sorted, and with a line to an entry. Entries of count 0 are left out. */
void baseline_file_format(const BaselineFile *file, Buf *out);
