/* A validator for JSON Schema, drafts 2020-12 and 7, over the scanner's nodes.
 *
 * A schema is compiled once into a graph of subschemas, with its references resolved and its
 * patterns compiled. Compiling never fails: a schema that cannot be used says why, and at which of
 * its nodes. Nothing is ever fetched. Validating walks the graph and the value together, and stops
 * at the first keyword that the value breaks.
 *
 * Neither the schema nor the value is trusted. Each validation has a budget of steps that grows
 * with the value's size, and patterns draw on the same budget. So besides "valid" and "invalid"
 * there are two answers that say "not known", and neither is ever passed off as one of the first.
 *
 * `format` and the content keywords only annotate, as both drafts allow. */
#pragma once

#include "json/node.h"

/* Immutable once compiled, so threads may share one. */
typedef struct Schema Schema;

/* The working memory of a validation. Each thread needs its own. */
typedef struct Validator Validator;

/* How to read a schema that has no `$schema`. */
typedef enum {
  SCHEMA_DRAFT_2020,
  SCHEMA_DRAFT_7,
  /* For when nothing says which draft applies: 2020-12, or 7 if the schema is valid only in that.
   * One that mixes the two, or is in the style of a still older draft, is unsupported, and not
   * faulty. */
  SCHEMA_DRAFT_UNSTATED,
} SchemaDraft;

/* When several apply, a schema has the last of them. */
typedef enum {
  SCHEMA_USABLE,
  SCHEMA_UNSUPPORTED, /* it needs another document or dialect */
  SCHEMA_TOO_COMPLEX, /* it is past a limit */
  SCHEMA_FAULTY,      /* it is invalid, or a reference dangles or goes round in a circle */
} SchemaStatus;

typedef enum {
  SCHEMA_VALID,
  SCHEMA_INVALID,
  SCHEMA_UNDECIDED,  /* the schema is unsupported or faulty, or the answer hangs on a pattern that
                        cannot be read */
  SCHEMA_OVER_LIMIT, /* the schema is too complex, or validation was given up */
} SchemaVerdict;

/* Messages quote values, and only the caller knows how those are to be masked and clipped. `add`
 * appends `value` as JSON. No other text from a schema or a value gets into a message. */
typedef struct {
  void (*add)(void *context, Buf *out, const JsonNode *value);
  void *context;
} SchemaQuoter;

/* The schema borrows `document`. `fragment` picks the part of it to validate against, such as
 * "/$defs/Job" or an anchor's name, and is empty for the whole. Only what that part refers to can
 * then make the schema faulty. */
Schema *schema_compile(const JsonNode *document, Str fragment, SchemaDraft draft);
void schema_free(Schema *schema);

/* The memory that it holds, without the document. */
size_t schema_bytes(const Schema *schema);

SchemaStatus schema_status(const Schema *schema);

/* For a schema that is not usable: appends why, as in `"minimum" must be a number, not "1"`, and
 * returns the node of the document that is at fault. That is NULL when the fragment is. */
const JsonNode *schema_explain_status(const Schema *schema, const SchemaQuoter *quoter, Buf *out);

Validator *validator_new(void);
void validator_free(Validator *validator);

SchemaVerdict schema_validate(Validator *validator, const Schema *schema, const JsonNode *value);

/* Of the latest validation. */
size_t validator_steps_taken(const Validator *validator);

/* After SCHEMA_OVER_LIMIT: which, as in "an exponent is over the limit of 15 digits". The words
 * last as long as the schema. */
const char *validator_limit_met(const Validator *validator);

typedef struct {
  const JsonNode *value;   /* the part of the value that is at fault */
  const JsonNode *keyword; /* the value of the keyword that it breaks, in the schema's document */
} SchemaMismatch;

/* Straight after SCHEMA_INVALID: finds the most telling mismatch, and appends words that follow the
 * name of its value, as in "must be at least 1, not 0". Where no branch of an `anyOf` or a `oneOf`
 * fits, the mismatch is that of the branch that the value was most likely meant for. */
SchemaMismatch schema_explain(Validator *validator, const SchemaQuoter *quoter, Buf *out);
