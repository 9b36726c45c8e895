/* What the user wants for one input. Flags, a config and each of its overrides are one Settings
 * each, laid over one another. */
#pragma once

#include <stdatomic.h>

#include "engine/check.h"

typedef enum { CHANGE_ENABLE, CHANGE_DISABLE, CHANGE_SEVERITY, CHANGE_TRACE } ChangeKind;

typedef struct {
  ChangeKind kind;
  const char *glob;   /* for rule ids; a pack's bare name stands for all its rules */
  Severity severity;  /* for CHANGE_SEVERITY */
  const char *origin; /* for messages: "--enable", or a place in a config */
} RuleChange;

/* A finding that a fixture has on purpose. */
typedef struct {
  const char *rule;
  uint64_t frame;     /* 0 for any */
  uint64_t count;     /* 0 for one or more */
  const char *reason; /* may be NULL */
  const char *origin;
} Expectation;

/* How long the replies to some requests may take. */
typedef struct {
  const char *label, *about; /* globs; `about` may be NULL */
  int64_t most;              /* microseconds */
  const char *origin;
  atomic_bool has_matched; /* a timed reply, in any input so far */
} Budget;

typedef VEC(const char *) Paths;
typedef VEC(const char *) Messages;

/* A zeroed one asks for the defaults. All texts are borrowed. */
typedef struct {
  Paths rule_paths, layout_paths;
  const char *protocol;
  const char *protocol_origin;
  VEC(RuleChange) changes; /* the last that applies wins */
  bool has_fail_on;
  Severity fail_on;
  VEC(Expectation) expectations;
  VEC(Budget *) budgets;
  const char *baseline_path;
  Catalog *catalog;          /* with the packs of `rule_paths`; set by configs_resolve */
  const LogLayouts *layouts; /* those of `layout_paths`; likewise */
} Settings;

/* Lists are appended, and single values replaced. */
void settings_overlay(Settings *settings, const Settings *layer);
void settings_free(Settings *settings);

Severity settings_fail_on(const Settings *settings);

/* A rule that is expected is enabled, whatever else is said of it. */
RuleSetting settings_for_rule(const Settings *settings, const Rule *rule);

/* Options with the catalog, the protocol and the rule settings. They borrow `settings`. */
CheckOptions settings_check_options(Settings *settings);
