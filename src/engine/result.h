/* What a check of one input comes to: its connections, its findings, and a tally for each rule. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "engine/describe.h"
#include "engine/finding.h"
#include "read/reader.h"
#include "secrets/stream_masks.h"
#include "json/output.h"

typedef enum {
  CHECK_DONE,
  CHECK_FAILED,       /* findings from before the damage stand */
  CHECK_NOT_JSON,     /* the input holds nothing that looks like JSON */
  CHECK_UNRECOGNISED, /* sound JSON with no frames, or of no protocol that we know */
} CheckStatus;

/* What the user wants of one rule. It filters and grades findings, and never changes state. */
typedef struct {
  bool is_enabled;
  bool is_traced;
  bool has_severity;
  Severity severity; /* replaces that of each finding */
} RuleSetting;

/* One rule over all the connections that ran it. */
typedef struct {
  const Rule *rule;
  RuleSetting setting;
  uint64_t exercised;                   /* how often the rule's condition was really tested */
  uint64_t found;                       /* the omitted ones included */
  uint64_t omitted[SEVERITY_ERROR + 1]; /* past LIMIT_FINDINGS_PER_RULE, by severity */
} RuleTally;

/* A program, as the connections of one input use it. */
typedef struct {
  const Program *program;
  Describer *describer;
  RuleTally **tallies; /* by Rule.index */
} Protocol;

typedef struct {
  Str name;                 /* with secrets masked; empty for the connection that has none */
  const Protocol *protocol; /* NULL when none of its items was checked */
  uint64_t frames;
  Ending ending;
} ConnectionResult;

typedef struct {
  CheckStatus status;
  Failure failure; /* unless CHECK_DONE; the message names the input */
  /* That of the first connection whose protocol is known, else the neutral one. NULL when nothing
   * was checked. */
  const Program *program;
  uint64_t frames;
  InputFacts facts;
  uint64_t file_bytes, text_bytes;
  VEC(ConnectionResult) connections; /* by Item.connection */
  VEC(Finding) findings;             /* by line and column */
  uint64_t expected;        /* findings that a caller took out, since they are there on purpose */
  uint64_t baselined;       /* those that it took out since a baseline lists them */
  VEC(RuleTally *) tallies; /* of every rule that could run, in the order of the programs */
  Map tallies_by_id;
  VEC(Protocol *) protocols;
  StreamMasks stream_masks; /* empty unless the options asked for them */
  Arena arena;              /* holds what the findings point to */
} CheckResult;

/* Every pack uses this one, and it asks nothing of a frame. It checks a connection that has no
 * frames, or whose protocol is not known. */
#define NEUTRAL_PACK "trace"

/* The program's name, or NULL for the neutral one and for NULL. */
const char *protocol_name(const Program *program);

/* For the frames of that connection, from the moment that an observer is given one. */
static inline Describer *result_describer(const CheckResult *result, uint32_t connection) {
  return result->connections.items[connection].protocol->describer;
}

/* Whether any connection has a name, so that reports and views should say which one they mean. */
static inline bool result_has_named(const CheckResult *result) {
  return result->connections.count > 1;
}

/* The name, protocol, frames and end of each connection. Empty unless one has a name. */
json_t *result_connections_json(const CheckResult *result);

/* NULL when no connection ran a rule with that id. */
static inline RuleTally *result_tally(const CheckResult *result, Str rule_id) {
  return map_get(&result->tallies_by_id, rule_id);
}

/* How many findings of the rule were past the limit and are at least as grave as `least`. */
uint64_t tally_omitted(const RuleTally *tally, Severity least);

/* The same for all rules. */
uint64_t result_omitted(const CheckResult *result, Severity least);

/* Counts a finding that is not left out for its side, and gives it the severity that the user
 * wants. False when it is not to be listed: its rule is off, or has had too many. */
bool tally_admit(RuleTally *tally, Severity *severity);

/* Appends a finding that points only into the result's arena, and fills in `conn` and `serial`. */
void result_add_finding(CheckResult *result, Finding *finding);

/* Free it whatever its status, and before the catalog. */
void check_result_free(CheckResult *result);

/* The rest is for the checker. */

typedef RuleSetting (*SettingFor)(void *context, const Rule *rule);

/* Adds the program and a tally for each of its rules, unless they are there already. */
const Protocol *result_add_protocol(CheckResult *result, const Program *program,
                                    SettingFor setting_for, void *context);

/* Sorts the findings, and counts the frames as tests of each implicit rule. */
void result_finish(CheckResult *result);
