/* The keywords for numbers and strings, and `enum` and `const`. */
#include "base/utf8.h"
#include "schema/validator.h"
#include "json/escape.h"

/* For one digit, long division takes about as long as this many steps. */
enum { DIVISION_STEPS = 2 };

static bool read_number(Validator *validator, const JsonNode *number, Decimal *decimal) {
  return validator_spend(validator, number->size / BYTES_PER_STEP) &&
         (decimal_read(number, decimal) || validator_meet_exponent_limit(validator));
}

bool scalar_has_type(Validator *validator, unsigned types, const JsonNode *value) {
  unsigned type = type_as_written(value);
  Decimal decimal;
  return (types & type) ||
         (type == TYPES_FRACTION && (types & TYPES_INTEGER) &&
          read_number(validator, value, &decimal) && decimal_is_integer(&decimal));
}

bool scalar_check_values(Validator *validator, const Check *check, const JsonNode *value) {
  if (!(check->values.types & type_as_written(value)))
    return validator_fail(validator, check, value, 0);
  if (!validator_spend(validator, value->span + value->size / BYTES_PER_STEP))
    return false;
  Str spelling = canonical_spelling(&validator->canonicalizer, value);
  if (validator->canonicalizer.is_inexact)
    return validator_meet_exponent_limit(validator);
  return map_find(check->values.spellings, spelling) || validator_fail(validator, check, value, 0);
}

/* `order` says how the number compares with the bound. */
static bool is_within(Keyword bound, int order) {
  if (order == 0)
    return bound == KEYWORD_MINIMUM || bound == KEYWORD_MAXIMUM;
  return (order > 0) == (bound == KEYWORD_MINIMUM || bound == KEYWORD_EXCLUSIVE_MINIMUM);
}

bool scalar_check_number(Validator *validator, const Check *check, const JsonNode *number) {
  bool is_divisor = check->keyword == KEYWORD_MULTIPLE_OF;
  const Decimal *operand = &check->number.decimal;
  bool holds;
  int64_t integer;
  Decimal decimal;
  if (check->number.is_integer && json_int64(number, &integer)) {
    int64_t other = check->number.integer;
    holds = is_divisor ? integer % other == 0
                       : is_within(check->keyword, (integer > other) - (integer < other));
  } else if (!read_number(validator, number, &decimal)) {
    return false;
  } else if (is_divisor) {
    holds =
        validator_spend(validator, DIVISION_STEPS * (size_t)(decimal.count + 4 * operand->count)) &&
        decimal_is_multiple(&decimal, operand);
  } else {
    holds = is_within(check->keyword, decimal_compare(&decimal, operand));
  }
  return holds || validator_fail(validator, check, number, 0);
}

/* It lasts until the next call. */
static Str decode(Validator *validator, const JsonNode *string) {
  Str raw = json_raw_string(string);
  if (!(string->flags & NODE_ESCAPED))
    return raw;
  char *text = buf_reserve(&validator->decoded, raw.size);
  return (Str){text, json_unescape(raw, text)};
}

bool scalar_check_length(Validator *validator, const Check *check, const JsonNode *string) {
  /* A character is written in 1 to 12 bytes, which mostly settles it without counting. */
  size_t size = json_raw_string(string).size;
  bool is_least = check->keyword == KEYWORD_MIN_LENGTH;
  if (is_least ? (size + 11) / 12 >= check->count : size <= check->count)
    return true;
  if (!validator_spend(validator, size / BYTES_PER_STEP))
    return false;
  size_t length = utf8_count(decode(validator, string));
  return (is_least ? length >= check->count : length <= check->count) ||
         validator_fail(validator, check, string, length);
}

RegexOutcome scalar_search(Validator *validator, const Regex *regex, Str text) {
  if (!validator_spend(validator, 1))
    return REGEX_UNDECIDED;
  if (!validator->matcher)
    validator->matcher = regex_matcher_new();
  RegexOutcome outcome = regex_search(regex, validator->matcher, text, &validator->steps_left);
  if (outcome == REGEX_OUT_OF_STEPS)
    validator_run_out_of_steps(validator);
  else if (outcome == REGEX_OUT_OF_MEMORY)
    validator_meet_limit(validator, "matching a pattern is over its limit of 256 MiB");
  else
    return outcome;
  return REGEX_UNDECIDED;
}

bool scalar_check_pattern(Validator *validator, const Check *check, const JsonNode *string) {
  RegexOutcome outcome = scalar_search(validator, check->regex, decode(validator, string));
  if (outcome == REGEX_UNDECIDED)
    return validator_guess(validator);
  return outcome == REGEX_MATCH || validator_fail(validator, check, string, 0);
}
