/* Violations in a user's words. */
#pragma once

#include "schema/validator.h"

/* A longer list of allowed values is cut short. */
enum { MOST_VALUES_SHOWN = 8 };

/* What some subschemas allow between them: any value of `types`, or one of `values`. */
typedef struct {
  unsigned types;
  const JsonNode *values[MOST_VALUES_SHOWN];
  size_t shown, hidden; /* how many values are in that array, and how many more there are */
} Choices;

/* Adds the values of a `const` or an `enum`. */
void choices_add_values(Choices *choices, const Check *check);

/* As in `must be "a", "b" or null, not 7`. */
void message_add_choices(Buf *out, const SchemaQuoter *quoter, const Choices *choices,
                         const JsonNode *value);

/* Appends what is wrong with `violation->value`, and returns the keyword that says so. */
const JsonNode *message_add_violation(Buf *out, const SchemaQuoter *quoter,
                                      const Violation *violation);
