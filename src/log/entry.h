/* One entry of a log: finding the case of the layout that fits it, and reading its fields. */
#pragma once

#include "log/layout.h"
#include "wire/item.h"

/* Offsets count from the start of the entry's text, which may move while the entry is read. */
typedef struct {
  const char *name;
  size_t offset, size;
} Capture;

typedef struct {
  Str text;
  Location start;        /* of `text` */
  size_t match_start;    /* where the case's first pattern matched */
  size_t match_end;      /* where its last one ended, which is where the JSON value starts */
  const JsonNode *value; /* NULL when there is none, or it is not whole */
  bool is_cut;           /* the log ends in one of its fields, so "id=1" may have been "id=19" */
  Capture captures[2 * PATTERN_MOST_GROUPS];
  size_t capture_count;
} LogEntry;

typedef struct {
  Str text;             /* as the file has it; its data is NULL when the entry lacks the field */
  const JsonNode *node; /* for a path */
} EntryField;

/* Looks for a case in `line`, from `offset` on; `next` is the line after it, in the same text. Of
 * the cases from `*index` on, the one that matches furthest to the left wins, and then the first.
 * Sets `*index` and the entry's offsets. The case's tests are left to the caller. */
bool entry_match(LogEntry *entry, const LogLayout *layout, size_t *index, Str line, size_t offset,
                 Str next, Matcher *matcher);

EntryField entry_field(const LogEntry *entry, Str name);

/* A JSON string's content, or else the text as it stands. */
Str field_decoded(EntryField field, Arena *arena);

bool entry_passes(const LogEntry *entry, const FieldTest *test, Matcher *matcher);
bool entry_passes_all(const LogEntry *entry, const FieldTests *tests, Matcher *matcher);

/* SIDE_NONE when the entry does not say. */
Side entry_side(const LogEntry *entry, const LogLayout *layout, Matcher *matcher);

/* Of `at`, which lies in the entry's text. */
Location entry_location(const LogEntry *entry, const char *at);
