#include "engine/functions.h"

#include "base/base64.h"
#include "base/hash.h"
#include "base/space.h"
#include "base/timestamp.h"
#include "base/utf8.h"
#include "engine/compare.h"
#include "engine/eval.h"
#include "engine/key.h"
#include "engine/ledger.h"
#include "engine/lists.h"
#include "engine/location.h"
#include "engine/schemas.h"
#include "engine/shape_unlisted.h"
#include "engine/texts.h"
#include "engine/wording.h"
#include "json/scan.h"

Value value_of_side(Side side) {
  return side == SIDE_CLIENT    ? value_string(STR("client"))
         : side == SIDE_BACKEND ? value_string(STR("backend"))
                                : ABSENT;
}

Side side_of_value(Value value) {
  return value.kind == VALUE_STRING ? side_from_name(value_text(value)) : SIDE_NONE;
}

Value fact_value(Machine *machine, Fact fact) {
  const Item *item = machine->item;
  switch (fact) {
  case FACT_SIDE:
    return value_of_side(machine->subject.side);
  case FACT_PEER:
    return value_of_side(side_peer(machine->subject.side));
  case FACT_TIME:
    return item->time == NO_TIME ? ABSENT : value_integer(item->time);
  case FACT_FRAME_NUMBER:
    return item->frame ? value_integer((int64_t)(item->frame - item->frames_elsewhere)) : ABSENT;
  case FACT_FRAME_SIZE:
    return item->size ? value_integer((int64_t)item->size) : ABSENT;
  case FACT_RECORD:
    return machine_value_of(machine, item->record);
  case FACT_FRAMING:
    return item->framing == FRAMING_AUTO ? ABSENT : value_word(framing_name(item->framing));
  case FACT_FRAME_HEADER:
    return item->header.size ? value_string(item->header) : ABSENT;
  case FACT_FORM:
    return value_word(form_name(machine->ledger->facts->form));
  case FACT_CAUSAL:
    return value_boolean(machine->ledger->facts->is_causal);
  case FACT_ENDING:
    return machine->ledger->is_ending ? value_word(ending_name(machine->ledger->ending)) : ABSENT;
  case FACT_ERRORS_RAISED:
    return value_integer((int64_t)machine->ledger->errors_raised);
  case FACT_HTTP_EXCHANGE:
    return item->http.exchange ? value_integer(item->http.exchange) : ABSENT;
  case FACT_HTTP_SHARED:
    return item->http.exchange ? value_boolean(item->http.is_shared) : ABSENT;
  case FACT_STDERR_TAIL:
    return value_string(stderr_tail_text(&machine->ledger->stderr_tail, &machine->scratch));
  }
  return ABSENT;
}

static const char *type_name(Value value) {
  static const char *const names[] = {
      [VALUE_ABSENT] = "absent",  [VALUE_NULL] = "null",   [VALUE_BOOLEAN] = "boolean",
      [VALUE_INTEGER] = "number", [VALUE_REAL] = "number", [VALUE_HUGE] = "number",
      [VALUE_STRING] = "string",  [VALUE_JSON] = "object", [VALUE_ROW] = "row",
      [VALUE_SCHEMA] = "schema",
  };
  return value_is_sequence(value) ? "array" : names[value.kind];
}

static Value length_of(Value value) {
  if (value.kind == VALUE_STRING)
    return value_integer((int64_t)utf8_count(value_text(value)));
  return value.kind > VALUE_STRING ? value_integer((int64_t)value_count(value)) : ABSENT;
}

static Value number_in(Machine *machine, Str text) {
  JsonDoc doc = {0};
  bool is_number = json_scan(&doc, text) == SCAN_OK && doc.nodes->type == NODE_NUMBER &&
                   doc.nodes->size == text.size;
  Value number = is_number ? machine_value_of(machine, doc.nodes) : ABSENT;
  json_doc_free(&doc);
  return number;
}

static Value timestamp_in(Str text) {
  int64_t microseconds;
  return timestamp_parse(text, &microseconds) ? value_integer(microseconds) : ABSENT;
}

static Value lower(Machine *machine, Str text) {
  char *copy = arena_alloc(&machine->scratch, text.size);
  for (size_t i = 0; i < text.size; i++)
    copy[i] = (char)(text.data[i] >= 'A' && text.data[i] <= 'Z' ? text.data[i] | 32 : text.data[i]);
  return value_string((Str){copy, text.size});
}

static Value from_base64(Machine *machine, Str text) {
  Buf bytes = {0};
  Value decoded = base64_decode(text, &bytes)
                      ? value_string(arena_str(&machine->scratch, buf_str(&bytes)))
                      : ABSENT;
  buf_free(&bytes);
  return decoded;
}

static Value split(Machine *machine, Str text, Str separator) {
  if (separator.size == 0)
    return ABSENT;
  size_t count = 1;
  Str rest = text;
  for (const char *found; (found = str_find(rest, separator)); count++)
    rest = str_after(rest, (size_t)(found - rest.data) + separator.size);
  Value list = machine_new_list(machine, count);
  for (size_t i = 0; i < list.size; i++) {
    const char *found = str_find(text, separator);
    list.items[i] = value_string(found ? str_between(text.data, found) : text);
    if (found)
      text = str_after(text, list.items[i].size + separator.size);
  }
  return list;
}

/* A character beyond 16 bits counts as its two surrogates, since a JavaScript sender may put those
 * in different pieces. */
static uint64_t hash_text(uint64_t hash, Str text) {
  size_t hashed = 0;
  for (size_t i = utf8_ascii_size(text); i < text.size; i++) {
    uint32_t c;
    if ((unsigned char)text.data[i] < 0xF0 || !utf8_decode(str_after(text, i), &c))
      continue;
    char pair[2 * UTF8_MAX_BYTES];
    size_t size = utf8_encode(0xD800 + ((c - 0x10000) >> 10), pair);
    size += utf8_encode(0xDC00 + (c & 0x3FF), pair + size);
    hash = hash_running(hash, (Str){text.data + hashed, i - hashed});
    hash = hash_running(hash, (Str){pair, size});
    hashed = i + UTF8_MAX_BYTES;
  }
  return hash_running(hash, str_after(text, hashed));
}

static Value call_on_strings(Machine *machine, Function function, Str text, Str other) {
  switch (function) {
  case FUNCTION_STARTS_WITH:
    return value_boolean(str_starts_with(text, other));
  case FUNCTION_ENDS_WITH:
    return value_boolean(str_ends_with(text, other));
  case FUNCTION_CONTAINS:
    return value_boolean(str_find(text, other));
  default:
    return split(machine, text, other);
  }
}

static Value call_on_string(Machine *machine, Function function, Str text, Value other) {
  switch (function) {
  case FUNCTION_NUMBER:
    return number_in(machine, text);
  case FUNCTION_CAPTURED:
    return value_boolean(machine->ledger->is_captured[side_from_name(text)]);
  case FUNCTION_FRAMES_FROM:
    return value_integer((int64_t)machine->ledger->frames_from[side_from_name(text)]);
  case FUNCTION_FRAMES_LOST:
    return value_integer((int64_t)losses_count(&machine->packs->losses, side_from_name(text)));
  case FUNCTION_TIMESTAMP:
    return timestamp_in(text);
  case FUNCTION_LOWER:
    return lower(machine, text);
  case FUNCTION_TRIM:
    return value_string(str_trim(text));
  case FUNCTION_FROM_BASE64:
    return from_base64(machine, text);
  case FUNCTION_WITHOUT_SPACE:
    return value_string(space_remove(text, arena_alloc(&machine->scratch, text.size)));
  default:
    return other.kind == VALUE_STRING ? call_on_strings(machine, function, text, value_text(other))
                                      : ABSENT;
  }
}

static Value join(Machine *machine, Iterator items, Value separator) {
  if (separator.kind != VALUE_STRING)
    return ABSENT;
  Buf text = {0};
  bool is_first = true;
  for (Value item; iterator_next(machine, &items, NULL, &item);) {
    if (item.kind != VALUE_STRING)
      continue;
    buf_add(&text, is_first ? STR("") : value_text(separator));
    buf_add(&text, value_text(item));
    is_first = false;
  }
  return wording_take(machine, &text);
}

static Value sum(Machine *machine, Iterator items) {
  Value total = value_integer(0);
  for (Value item; iterator_next(machine, &items, NULL, &item);)
    if (value_is_number(item))
      total = eval_arithmetic(machine, EXPR_ADD, total, item);
  return total;
}

static Value index_of(Machine *machine, Iterator items, Value wanted) {
  for (Value item; iterator_next(machine, &items, NULL, &item);)
    if (values_equal(machine, item, wanted))
      return value_integer(items.index - 1);
  return ABSENT;
}

static Value distinct(Machine *machine, Iterator items) {
  Map seen = {0};
  size_t count = 0;
  Str key;
  for (Value item; seen.count == count && iterator_next(machine, &items, NULL, &item);) {
    if (key_encode(machine, item, &key)) {
      map_obtain(&seen, key, 0);
      count++;
    }
  }
  Value is_distinct = value_boolean(seen.count == count);
  map_free(&seen);
  return is_distinct;
}

static Value call_on_items(Machine *machine, Function function, Value container, Value other) {
  if (container.kind <= VALUE_STRING)
    return ABSENT;
  Iterator items = iterate(container);
  return function == FUNCTION_JOIN       ? join(machine, items, other)
         : function == FUNCTION_SUM      ? sum(machine, items)
         : function == FUNCTION_INDEX_OF ? index_of(machine, items, other)
                                         : distinct(machine, items);
}

static Value extreme(Value a, Value b, bool wants_least) {
  int order;
  if (value_is_absent(a) || value_is_absent(b))
    return value_is_absent(a) ? b : a;
  if (!values_order(a, b, &order))
    return ABSENT;
  return (order <= 0) == wants_least ? a : b;
}

static Value lost_since(Machine *machine, const Expr *since, Value remembered) {
  const Expr *side = since->next;
  Value kind = side->next ? eval(machine, side->next) : ABSENT;
  uint64_t frame = remembered.origin ? machine->item->frame
                                     : location_remembered(machine, since, remembered).frame;
  return value_boolean(losses_since(&machine->packs->losses, side_of_value(eval(machine, side)),
                                    kind.kind == VALUE_STRING ? value_text(kind) : STR(""), frame));
}

/* The steps that it takes to read all of a value, other than by an iterator. */
static size_t steps_to_read(Value value) {
  return value.kind == VALUE_STRING ? value.size / BYTES_PER_STEP
         : value.kind == VALUE_JSON ? value.node->size / BYTES_PER_STEP
                                    : 0;
}

Value function_apply(Machine *machine, Function function, const Value *arguments, size_t count) {
  Value a = arguments[0];
  Value b = arguments[1];
  if (function == FUNCTION_BYTES)
    return a.kind == VALUE_STRING ? value_integer(a.size) : ABSENT;
  if (function == FUNCTION_DEPTH)
    return value_is_absent(a) ? a : value_integer(a.kind == VALUE_JSON ? a.node->depth : 0);
  if (function == FUNCTION_LEN)
    return length_of(a);
  bool reads_little = function == FUNCTION_TYPE || function == FUNCTION_STARTS_WITH ||
                      function == FUNCTION_ENDS_WITH;
  if (!reads_little && !machine_spend(machine, steps_to_read(a)))
    return ABSENT;
  switch (function) {
  case FUNCTION_TYPE:
    return value_word(type_name(a));
  case FUNCTION_JSON:
    return wording_json(machine, a);
  case FUNCTION_MIN:
  case FUNCTION_MAX:
    return extreme(a, b, function == FUNCTION_MIN);
  case FUNCTION_RANGE:
    return iterator_collect(machine, iterate_range(a, b));
  case FUNCTION_HASH:
    if (b.kind != VALUE_STRING)
      return ABSENT;
    return value_integer(
        (int64_t)hash_text(a.kind == VALUE_INTEGER ? (uint64_t)a.integer : 1, value_text(b)));
  case FUNCTION_FINGERPRINT:
    return value_is_absent(a)
               ? a
               : value_integer((int64_t)value_fingerprint(machine, a, arguments + 1, count - 1));
  case FUNCTION_TEXT_LINES ... FUNCTION_CODE_UNITS:
    return text_function(machine, function, arguments);
  case FUNCTION_SORTED:
    return list_sorted(machine, a);
  case FUNCTION_NESTED:
    return list_nested(machine, a, b);
  case FUNCTION_JOIN:
  case FUNCTION_SUM:
  case FUNCTION_INDEX_OF:
  case FUNCTION_DISTINCT:
    return call_on_items(machine, function, a, b);
  default:
    return a.kind == VALUE_STRING ? call_on_string(machine, function, value_text(a), b) : ABSENT;
  }
}

Value function_call(Machine *machine, const Expr *call) {
  Function function = call->slot;
  if (function == FUNCTION_LOST_SINCE)
    return lost_since(machine, call->items, eval(machine, call->items));
  if (function == FUNCTION_UNLISTED)
    return shape_unlisted(machine, call->items);
  if (!builtin_takes_values(function))
    return schemas_call(machine, call);
  Value arguments[PARAMETERS_MAX];
  arguments[0] = arguments[1] = ABSENT;
  size_t count = 0;
  for (const Expr *item = call->items; item; item = item->next)
    arguments[count++] = eval(machine, item);
  return function_apply(machine, function, arguments, count);
}
