#include "engine/texts.h"

#include "base/rope.h"
#include "engine/eval.h"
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

static bool eval_encoding(Machine *machine, const Expr *expr, RopeEncoding *encoding) {
  static const char *const names[] = {
      [ROPE_UTF8] = "utf-8", [ROPE_UTF16] = "utf-16", [ROPE_UTF32] = "utf-32"};
  Value name = eval(machine, expr);
  for (size_t i = 0; name.kind == VALUE_STRING && i < COUNT_OF(names); i++) {
    *encoding = (RopeEncoding)i;
    if (str_is(value_text(name), names[i]))
      return true;
  }
  return false;
}

static bool eval_count(Machine *machine, const Expr *expr, size_t *count) {
  Value value = eval(machine, expr);
  *count = (size_t)value.integer;
  return value.kind == VALUE_INTEGER && value.integer >= 0;
}

static Value line_width(Machine *machine, const Rope *rope, const Expr *arguments) {
  size_t line;
  RopeEncoding encoding;
  if (!eval_count(machine, arguments, &line) || line >= rope_lines(rope) ||
      !eval_encoding(machine, arguments->next, &encoding))
    return ABSENT;
  return value_integer((int64_t)rope_line_width(rope, line, encoding));
}

static Value offset_of(Machine *machine, const Rope *rope, const Expr *arguments) {
  size_t line;
  size_t column;
  size_t found;
  RopeEncoding encoding;
  if (!eval_count(machine, arguments, &line) || !eval_count(machine, arguments->next, &column) ||
      !eval_encoding(machine, arguments->next->next, &encoding) ||
      !rope_offset(rope, line, column, encoding, &found))
    return ABSENT;
  return value_integer((int64_t)found);
}

static Value slice(Machine *machine, const Rope *rope, const Expr *arguments) {
  size_t from;
  size_t to;
  if (!eval_count(machine, arguments, &from) || !eval_count(machine, arguments->next, &to))
    return ABSENT;
  Buf part = {0};
  rope_read(rope, from, MIN_OF(to, rope_size(rope)), &part);
  return wording_take(machine, &part);
}

static Value code_units(Machine *machine, Value string, const Expr *argument) {
  RopeEncoding encoding;
  if (string.kind != VALUE_STRING || !eval_encoding(machine, argument, &encoding))
    return ABSENT;
  return value_integer((int64_t)rope_code_units(value_text(string), encoding));
}

Value text_function(Machine *machine, const Expr *call, Value first) {
  if (call->slot == FUNCTION_CODE_UNITS)
    return code_units(machine, first, call->items->next);
  const Rope *rope = first.kind == VALUE_ROW ? first.row->text : NULL;
  if (!rope || !machine_spend(machine, STEPS_PER_ACCESS))
    return ABSENT;
  switch (call->slot) {
  case FUNCTION_TEXT_LINES:
    return value_integer((int64_t)rope_lines(rope));
  case FUNCTION_TEXT_WIDTH:
    return line_width(machine, rope, call->items->next);
  case FUNCTION_TEXT_OFFSET:
    return offset_of(machine, rope, call->items->next);
  default:
    return slice(machine, rope, call->items->next);
  }
}
