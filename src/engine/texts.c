#include "engine/texts.h"

#include "base/rope.h"
#include "engine/wording.h"

/* The work of reading the few pieces that one look-up or change touches. */
enum { STEPS_PER_ACCESS = 8 };

static size_t clamp(int64_t offset, size_t least, size_t most) {
  return offset < (int64_t)least ? least : MIN_OF((size_t)offset, most);
}

void text_edit(Machine *machine, Row *row, int64_t from, int64_t to, Str inserted) {
  if (!machine_spend(machine, STEPS_PER_ACCESS + inserted.size / BYTES_PER_STEP))
    return;
  Rope *rope = state_obtain_text(&machine->state, row);
  size_t start = clamp(from, 0, rope_size(rope));
  machine->state.bytes -= rope->held;
  rope_replace(rope, start, clamp(to, start, rope_size(rope)), inserted);
  machine->state.bytes += rope->held;
  machine_is_within_limits(machine);
}

static bool is_encoding(Value name, RopeEncoding *encoding) {
  Str text = name.kind == VALUE_STRING ? value_text(name) : STR("");
  *encoding = str_equal(text, STR("utf-16"))  ? ROPE_UTF16
              : str_equal(text, STR("utf-8")) ? ROPE_UTF8
                                              : ROPE_UTF32;
  return *encoding != ROPE_UTF32 || str_equal(text, STR("utf-32"));
}

static bool is_count(Value value) {
  return value.kind == VALUE_INTEGER && value.integer >= 0;
}

static Value line_width(const Rope *rope, Value line, Value encoding_name) {
  RopeEncoding encoding;
  if (!is_count(line) || (size_t)line.integer >= rope_lines(rope) ||
      !is_encoding(encoding_name, &encoding))
    return ABSENT;
  return value_integer((int64_t)rope_line_width(rope, (size_t)line.integer, encoding));
}

static Value offset_of(const Rope *rope, Value line, Value column, Value encoding_name) {
  size_t found;
  RopeEncoding encoding;
  if (!is_count(line) || !is_count(column) || !is_encoding(encoding_name, &encoding) ||
      !rope_offset(rope, (size_t)line.integer, (size_t)column.integer, encoding, &found))
    return ABSENT;
  return value_integer((int64_t)found);
}

static Value slice(Machine *machine, const Rope *rope, Value from, Value to) {
  if (!is_count(from) || !is_count(to))
    return ABSENT;
  Buf part = {0};
  rope_read(rope, (size_t)from.integer, MIN_OF((size_t)to.integer, rope_size(rope)), &part);
  return wording_take(machine, &part);
}

static Value code_units(Value string, Value encoding_name) {
  RopeEncoding encoding;
  if (string.kind != VALUE_STRING || !is_encoding(encoding_name, &encoding))
    return ABSENT;
  return value_integer((int64_t)rope_code_units(value_text(string), encoding));
}

Value text_function(Machine *machine, Function function, const Value *arguments) {
  if (function == FUNCTION_CODE_UNITS)
    return code_units(arguments[0], arguments[1]);
  const Rope *rope = arguments[0].kind == VALUE_ROW ? arguments[0].row->text : NULL;
  if (!rope || !machine_spend(machine, STEPS_PER_ACCESS))
    return ABSENT;
  switch (function) {
  case FUNCTION_TEXT_LINES:
    return value_integer((int64_t)rope_lines(rope));
  case FUNCTION_TEXT_WIDTH:
    return line_width(rope, arguments[1], arguments[2]);
  case FUNCTION_TEXT_OFFSET:
    return offset_of(rope, arguments[1], arguments[2], arguments[3]);
  default:
    return slice(machine, rope, arguments[1], arguments[2]);
  }
}
