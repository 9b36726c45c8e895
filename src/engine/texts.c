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
  Rope *rope = state_write_text(&machine->state, row);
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

/* NULL when the value is no text. */
static const Rope *rope_in(Machine *machine, const Value *value) {
  machine_spend(machine, STEPS_PER_ACCESS);
  return value->kind == VALUE_ROW ? value->row->contents->text : NULL;
}

Value text_lines(Machine *machine, const Value *const *in) {
  const Rope *rope = rope_in(machine, in[0]);
  return rope ? value_integer((int64_t)rope_lines(rope)) : ABSENT;
}

Value text_line_width(Machine *machine, const Value *const *in) {
  const Rope *rope = rope_in(machine, in[0]);
  size_t line = (size_t)in[1]->integer;
  RopeEncoding encoding;
  if (!rope || !is_count(*in[1]) || line >= rope_lines(rope) || !is_encoding(*in[2], &encoding))
    return ABSENT;
  return value_integer((int64_t)rope_line_width(rope, line, encoding));
}

Value text_offset(Machine *machine, const Value *const *in) {
  const Rope *rope = rope_in(machine, in[0]);
  size_t found;
  RopeEncoding encoding;
  if (!rope || !is_count(*in[1]) || !is_count(*in[2]) || !is_encoding(*in[3], &encoding) ||
      !rope_offset(rope, (size_t)in[1]->integer, (size_t)in[2]->integer, encoding, &found))
    return ABSENT;
  return value_integer((int64_t)found);
}

Value text_slice(Machine *machine, const Value *const *in) {
  const Rope *rope = rope_in(machine, in[0]);
  if (!rope || !is_count(*in[1]) || !is_count(*in[2]))
    return ABSENT;
  Buf part = {0};
  rope_read(rope, (size_t)in[1]->integer, MIN_OF((size_t)in[2]->integer, rope_size(rope)), &part);
  return wording_take(machine, &part);
}

Value text_code_units(Machine *machine, const Value *const *in) {
  RopeEncoding encoding;
  if (!is_encoding(*in[1], &encoding))
    return ABSENT;
  Str text = value_text(function_read(machine, in[0]));
  return value_integer((int64_t)rope_code_units(text, encoding));
}
