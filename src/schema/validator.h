/* The state of one validation, and what its parts share. validate.c has the walk and the keywords
 * that combine subschemas, scalars.c and containers.c the other keywords, and explain.c and
 * message.c work out what to tell the user afterwards.
 *
 * Each check answers true or false, and notes a Violation before it answers false. When there can
 * be no answer the validation is stopped: no steps are left, so every check returns at once, and
 * what they return is ignored. */
#pragma once

#include "schema/canonical.h"
#include "schema/subschema.h"

/* Passing over this many bytes of a value counts as one step. */
enum { BYTES_PER_STEP = 8 };

typedef struct {
  const Check *check;         /* NULL when it is the type that is wrong */
  const Subschema *subschema; /* only then */
  const JsonNode *value;
  const JsonNode *detail; /* the name that a dependency misses; a second branch that matched */
  size_t count;           /* the size or the matches that were counted; an earlier index */
  bool is_about_name;     /* of `value`, which is a member, under `propertyNames` */
} Violation;

/* The `count` of a violation of KEYWORD_PROPERTIES. */
enum { VIOLATION_MISSING_MEMBER, VIOLATION_EXTRA_MEMBER };

/* The resources that validation has passed through, innermost first, for `$dynamicRef`. */
typedef struct DynamicScope {
  const Resource *resource;
  const struct DynamicScope *outer;
} DynamicScope;

struct Validator {
  int64_t steps_given, steps_left;
  int64_t remember_below; /* once fewer steps are left, the outcomes of references are kept */
  size_t depth;
  const Schema *schema;
  const DynamicScope *scope;
  Violation violation; /* the latest */

  /* Within `not`, `oneOf` and the like, where a subschema that passes can make the value fail. */
  size_t needs_certainty;
  bool has_guessed;      /* something that could not be decided was taken to pass */
  bool is_stopped;       /* by a limit, or by something that could not be decided */
  const char *limit_met; /* NULL in the second case */

  /* The children of the value that some keyword has evaluated, kept only where the checks `collect`
   * them for an `unevaluated...` keyword. A subschema that fails takes back those that it added. */
  VEC(const JsonNode *) evaluated;

  Map outcomes; /* of references; see check_reference */
  Canonicalizer canonicalizer;
  Buf decoded;
  RegexMatcher *matcher; /* made on first use */
};

/* These stop the validation, and return false. */
bool validator_meet_limit(Validator *validator, const char *limit);
bool validator_run_out_of_steps(Validator *validator);
bool validator_meet_exponent_limit(Validator *validator);

/* The answer to give for a keyword that cannot be decided. Where passing it can only help the value
 * to pass, that is true: a failure elsewhere then still proves the value invalid. */
bool validator_guess(Validator *validator);

static ALWAYS_INLINE bool validator_spend(Validator *validator, size_t steps) {
  if ((validator->steps_left -= (int64_t)steps) >= 0)
    return true;
  validator_run_out_of_steps(validator);
  return false;
}

/* Notes a violation of `check`, and returns false. */
static inline bool validator_fail(Validator *validator, const Check *check, const JsonNode *value,
                                  size_t count) {
  validator->violation = (Violation){.check = check, .value = value, .count = count};
  return false;
}

bool validate_in_full(Validator *validator, const Subschema *subschema, const JsonNode *value,
                      bool collects);

/* The caller spends a step. Most subschemas only ask for a type, and are settled here. */
static ALWAYS_INLINE bool validate(Validator *validator, const Subschema *subschema,
                                   const JsonNode *value, bool collects) {
  return (type_as_written(value) & subschema->types & ~subschema->checked) ||
         validate_in_full(validator, subschema, value, collects);
}

/* The same, where the answer must not be a guess. */
bool validate_for_certain(Validator *validator, const Subschema *subschema, const JsonNode *value,
                          bool collects);

/* scalars.c. The keywords that need no subschema. */
bool scalar_has_type(Validator *validator, unsigned types, const JsonNode *value);
bool scalar_check_values(Validator *validator, const Check *check, const JsonNode *value);
bool scalar_check_number(Validator *validator, const Check *check, const JsonNode *number);
bool scalar_check_length(Validator *validator, const Check *check, const JsonNode *string);
bool scalar_check_pattern(Validator *validator, const Check *check, const JsonNode *string);

/* REGEX_MATCH, REGEX_NO_MATCH, or else REGEX_UNDECIDED, also after meeting a limit. */
RegexOutcome scalar_search(Validator *validator, const Regex *regex, Str text);

/* containers.c */
bool container_check_size(Validator *validator, const Check *check, const JsonNode *container);
bool container_check_members(Validator *validator, const Check *check, const JsonNode *object,
                             bool collects);
bool container_check_names(Validator *validator, const Check *check, const JsonNode *object);
bool container_check_dependency(Validator *validator, const Check *check, const JsonNode *object,
                                bool collects);
bool container_check_items(Validator *validator, const Check *check, const JsonNode *array,
                           bool collects);
bool container_check_unique(Validator *validator, const Check *check, const JsonNode *array);
bool container_check_contains(Validator *validator, const Check *check, const JsonNode *array,
                              bool collects);

/* `mark` is where the children that count as evaluated start in `validator->evaluated`. */
bool container_check_unevaluated(Validator *validator, const Check *check,
                                 const JsonNode *container, size_t mark);
