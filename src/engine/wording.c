#include "engine/wording.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/text.h"
#include "engine/eval.h"
#include "engine/ledger.h"
#include "engine/shape_words.h"
#include "secrets/secrets.h"
#include "json/compact.h"
#include "json/escape.h"

enum { FRAME_VALUE_WIDTH = 72, OTHER_TEXT_WIDTH = 240 };

static Value keep_string(Machine *machine, Str text) {
  if (text.size > LIMIT_FRAME_BYTES)
    machine->limit = "a string that the rules made is over the frame limit of 256 MiB";
  if (machine->limit || !machine_spend(machine, text.size / BYTES_PER_STEP))
    return ABSENT;
  Value string = value_string(arena_str(&machine->scratch, text));
  return machine_is_within_limits(machine) ? string : ABSENT;
}

Value wording_take(Machine *machine, Buf *text) {
  Value string = keep_string(machine, buf_str(text));
  buf_free(text);
  return string;
}

/* The fewest digits that read back as the same number. */
static void add_real(Buf *out, double real) {
  size_t start = out->size;
  for (int digits = 15; digits <= 17; digits++) {
    out->size = start;
    buf_printf(out, "%.*g", digits, real);
    if (strtod(buf_cstr(out) + start, NULL) == real)
      break;
  }
}

static void add_json(Machine *machine, Buf *out, Value value) {
  const JsonNode *origin = machine_origin(machine, value);
  if (machine->is_wording && origin && origin->type >= NODE_STRING && value.kind == VALUE_JSON)
    value.node = ledger_masked(machine, origin);
  switch (value.kind) {
  case VALUE_BOOLEAN:
    buf_add(out, value.integer ? STR("true") : STR("false"));
    break;
  case VALUE_INTEGER:
    buf_printf(out, "%" PRId64, value.integer);
    break;
  case VALUE_REAL:
    add_real(out, value.real);
    break;
  case VALUE_HUGE:
    buf_add(out, value_text(value));
    break;
  case VALUE_STRING:
    json_add_string(out, value_text(value));
    break;
  case VALUE_JSON:
    json_add_compact(out, value.node);
    break;
  case VALUE_SCHEMA:
    json_add_compact(out, value.schema->stored->document);
    break;
  case VALUE_LIST:
    buf_add_char(out, '[');
    for (size_t i = 0; i < value.size && out->size <= LIMIT_FRAME_BYTES; i++) {
      buf_add(out, i ? STR(",") : STR(""));
      add_json(machine, out, value.items[i]);
    }
    buf_add_char(out, ']');
    break;
  default:
    buf_add(out, value.kind == VALUE_NULL  ? STR("null")
                 : value.kind == VALUE_ROW ? STR("a row")
                                           : STR("absent"));
  }
}

/* A string of the frame, as it reads once the frame's secrets are masked. */
static Value masked_string(Machine *machine, Value value) {
  const JsonNode *origin = machine_origin(machine, value);
  if (value.kind != VALUE_STRING || !origin || !json_is_text(origin, value_text(value)))
    return value;
  return value_string(json_decoded(ledger_masked(machine, origin), &machine->scratch));
}

static void add_value(Machine *machine, Buf *out, Value value, bool is_quoted) {
  Buf whole = {0};
  Buf *target = machine->is_wording ? &whole : out;
  Value shown = machine->is_wording ? masked_string(machine, value) : value;
  if (shown.kind == VALUE_STRING && !is_quoted)
    buf_add(target, value_text(shown));
  else
    add_json(machine, target, shown);
  if (whole.size) {
    secrets_mask_all(whole.data, whole.size);
    text_add_clipped(out, buf_str(&whole), value.origin ? FRAME_VALUE_WIDTH : OTHER_TEXT_WIDTH);
  }
  buf_free(&whole);
}

Value wording_interpolate(Machine *machine, const Expr *expr) {
  Buf text = {0};
  for (const Expr *part = expr->items; part; part = part->next) {
    if (part->kind == EXPR_CONSTANT && part->constant.kind == VALUE_STRING)
      buf_add(&text, value_text(part->constant));
    else
      add_value(machine, &text, eval(machine, part), false);
  }
  return wording_take(machine, &text);
}

Value wording_join(Machine *machine, Value parts) {
  Buf *text = &machine->joined;
  text->size = 0;
  for (size_t i = 0; i < parts.size; i++) {
    if (parts.items[i].kind == VALUE_STRING)
      buf_add(text, value_text(parts.items[i]));
    else
      add_json(machine, text, parts.items[i]);
  }
  return keep_string(machine, buf_str(text));
}

Value wording_json(Machine *machine, Value value) {
  Buf text = {0};
  add_value(machine, &text, value, true);
  return wording_take(machine, &text);
}

static void add_for_finding(Machine *machine, Buf *out, Value value, bool is_quoted) {
  bool was_wording = machine->is_wording;
  machine->is_wording = true;
  add_value(machine, out, value, is_quoted);
  machine->is_wording = was_wording;
}

void wording_add_text(Machine *machine, Buf *out, Str text) {
  add_for_finding(machine, out, value_string(text), false);
}

void wording_add_node(Machine *machine, Buf *out, const JsonNode *node) {
  /* A number is shown as it is written, since a double may round away what is wrong with it. */
  if (node->type == NODE_NUMBER)
    wording_add_text(machine, out, json_text(node));
  else
    add_for_finding(machine, out, machine_value_of(machine, node), true);
}

/* Appends the way from the current value, or else from the frame, as in "params.items[2]". */
static void add_path(Machine *machine, Buf *out, const JsonNode *node) {
  uint32_t current = machine->subject.value.origin;
  const JsonNode *parent = machine->root + (current ? current - 1 : 0);
  if (node < parent || node >= parent + parent->span)
    parent = machine->root;
  while (parent != node) {
    size_t index;
    const JsonNode *child = json_child_toward(parent, node, &index);
    if (parent->type == NODE_ARRAY) {
      buf_printf(out, "[%zu]", index);
    } else {
      buf_add(out, out->size ? STR(".") : STR(""));
      add_value(machine, out, value_string(json_raw_key(child)), false);
    }
    parent = child;
  }
}

static void add_name(Machine *machine, Buf *out, const ShapeMismatch *mismatch,
                     const Expr *tested) {
  if (mismatch->value.origin)
    add_path(machine, out, machine_origin(machine, mismatch->value));
  else if (value_is_absent(mismatch->value))
    buf_add(out, str_after(tested->span.text, str_starts_with(tested->span.text, STR("."))));

  if (mismatch->kind == MISMATCH_MISSING || (mismatch->kind == MISMATCH_EXTRA && !out->size)) {
    buf_add(out, out->size ? STR(".") : STR(""));
    add_value(machine, out, value_string(mismatch->member), false);
  } else if (out->size == 0) {
    buf_add(out, mismatch->value.origin == 1 ? STR("the frame") : STR("the value"));
  }
}

Value wording_mismatch(Machine *machine, const ShapeMismatch *mismatch, const Expr *tested) {
  Buf text = {0};
  add_name(machine, &text, mismatch, tested);
  if (mismatch->kind == MISMATCH_SCHEMA || mismatch->kind == MISMATCH_FAULTY_SCHEMA) {
    buf_add(&text, mismatch->kind == MISMATCH_SCHEMA ? STR(" ") : STR(": "));
    buf_add(&text, mismatch->words);
  } else if (mismatch->kind == MISMATCH_EXTRA) {
    buf_add(&text, STR(" is not allowed here"));
  } else if (mismatch->kind == MISMATCH_MISSING || value_is_absent(mismatch->value)) {
    buf_add(&text, STR(" is missing"));
    if (mismatch->other_member.size) {
      buf_add(&text, STR(", and so is "));
      add_value(machine, &text, value_string(mismatch->other_member), false);
    }
  } else {
    buf_add(&text, STR(" must be "));
    if (mismatch->kind == MISMATCH_TAG)
      shape_add_tag_words(&text, mismatch->type, mismatch->member);
    else
      shape_add_words(&text, mismatch->type);
    buf_add(&text, STR(", not "));
    add_value(machine, &text, mismatch->value, true);
  }
  return wording_take(machine, &text);
}
