/* Checks one input from start to end: detects its protocol, runs the packs, keeps the findings. */
#pragma once

#include "base/vec.h"
#include "engine/finding.h"
#include "lang/catalog.h"
#include "read/reader.h"

/* Any member may be NULL. What a call is given lasts only for that call, except the program. */
typedef struct {
  void *context;
  /* Once, when the protocol is known and before any item. */
  void (*on_start)(void *context, const Program *program);
  /* Before the rules see the item. A bare frame has the side that its pack gave it. */
  void (*on_item)(void *context, const Item *item);
  /* Each finding that is kept. It may be placed at an earlier frame. */
  void (*on_finding)(void *context, const Finding *finding);
  /* A pack's `mark gauge`: a measure, and the negotiated limit that it must stay within. */
  void (*on_gauge)(void *context, Str name, int64_t value, int64_t limit, uint64_t frame);
} Observer;

/* What the user wants of one rule. It filters and grades findings, and never changes state. */
typedef struct {
  bool is_enabled;
  bool has_severity;
  Severity severity; /* replaces that of each finding */
} RuleSetting;

typedef struct {
  Catalog *catalog;
  const char *protocol; /* NULL to detect it */
  Side only_side;       /* drop findings against the other side; SIDE_NONE keeps all */
  /* Asked once for each rule. When NULL, the rules that are not `off` are enabled. */
  RuleSetting (*setting_for)(void *context, const Rule *rule);
  void *setting_context;
  ReaderOptions reader;
  Observer observer;
} CheckOptions;

typedef enum {
  CHECK_DONE,
  CHECK_FAILED,       /* findings from before the damage stand */
  CHECK_NOT_JSON,     /* the input holds nothing that looks like JSON */
  CHECK_UNRECOGNISED, /* sound JSON with no frames, or of no protocol that we know */
} CheckStatus;

typedef struct {
  bool is_enabled;
  uint64_t exercised;                   /* how often the rule's condition was really tested */
  uint64_t found;                       /* the omitted ones included */
  uint64_t omitted[SEVERITY_ERROR + 1]; /* past LIMIT_FINDINGS_PER_RULE, by severity */
} RuleTally;

typedef struct {
  CheckStatus status;
  Failure failure;        /* unless CHECK_DONE; the message names the input */
  const Program *program; /* NULL when no protocol was settled */
  uint64_t frames;
  InputFacts facts;
  uint64_t file_bytes, text_bytes;
  VEC(Finding) findings; /* by line and column */
  RuleTally *tallies;    /* by Rule.index; NULL when `program` is */
  Arena arena;           /* holds what the findings point to */
} CheckResult;

/* "-" is standard input. Free the result whatever its status, and before the catalog. */
void check_path(const char *path, const CheckOptions *options, CheckResult *result);

/* The same for an open reader, which the caller closes. `name` is for messages. */
void check_reader(Reader *reader, const char *name, const CheckOptions *options,
                  CheckResult *result);

void check_result_free(CheckResult *result);
