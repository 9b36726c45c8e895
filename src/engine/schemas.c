#include "engine/schemas.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "engine/location.h"
#include "engine/wording.h"

/* A value as the validator needs it: its node in the frame or in state, or else its JSON scanned
 * afresh, which lasts until the next call. NULL when it is no JSON. */
static const JsonNode *node_of(Machine *machine, Value value) {
  if (value.kind == VALUE_JSON)
    return value.node;
  const JsonNode *origin = machine_origin(machine, value);
  if (origin && (value.kind != VALUE_STRING || json_is_text(origin, value_text(value))))
    return origin;
  bool was_wording = machine->is_wording;
  machine->is_wording = false;
  Value json = wording_json(machine, value);
  machine->is_wording = was_wording;
  JsonDoc *doc = &machine->schema_input;
  return json.kind == VALUE_STRING && json_scan(doc, value_text(json)) == SCAN_OK ? doc->nodes
                                                                                  : NULL;
}

static SchemaDraft draft_named(Value name) {
  Str text = name.kind == VALUE_STRING ? value_text(name) : STR("");
  return str_is(text, "2020-12") ? SCHEMA_DRAFT_2020
         : str_is(text, "7")     ? SCHEMA_DRAFT_7
                                 : SCHEMA_DRAFT_UNSTATED;
}

/* The schema that `source` gives, or that its JSON spells. NULL for any other value. */
static const SchemaHandle *eval_schema(Machine *machine, const Expr *source, SchemaDraft draft) {
  Value value = eval(machine, source);
  if (value.kind == VALUE_SCHEMA)
    return value.schema;
  bool is_object = value.kind == VALUE_JSON && value.node->type == NODE_OBJECT;
  const JsonNode *node = is_object || value.kind == VALUE_BOOLEAN ? node_of(machine, value) : NULL;
  if (!node || !machine_spend(machine, node->size / BYTES_PER_STEP))
    return NULL;
  SchemaHandle handle = {
      .stored = schema_store_add(&machine->state.schemas, node, &machine->state.bytes),
      .draft = draft,
      .location = value.origin ? location_of_node(machine, node)
                               : location_remembered(machine, source, value),
      .is_in_source = value.origin && machine->item->value_is_in_source && !machine->item->map,
      .origin = value.origin};
  return arena_copy(&machine->scratch, &handle, sizeof handle);
}

static const Schema *compiled(Machine *machine, const SchemaHandle *handle) {
  return schema_store_compile(handle, &machine->state.bytes);
}

static void quote(void *context, Buf *out, const JsonNode *value) {
  wording_add_node(context, out, value);
}

static void meet_limit(Machine *machine, const char *limit) {
  if (!machine->limit)
    machine->limit = limit;
}

static SchemaVerdict run_validator(Machine *machine, const Schema *schema, const JsonNode *node) {
  if (!machine_is_within_limits(machine))
    return SCHEMA_UNDECIDED;
  if (!machine->validator)
    machine->validator = validator_new();
  SchemaVerdict verdict = schema_validate(machine->validator, schema, node);
  if (verdict == SCHEMA_OVER_LIMIT)
    meet_limit(machine,
               arena_printf(&machine->scratch, "cannot check a value against its JSON Schema: %s",
                            validator_limit_met(machine->validator)));
  /* At this rate one validation always fits, and a frame cannot ask for any number of them. */
  machine_spend(machine, validator_steps_taken(machine->validator) / LIMIT_SCHEMA_STEPS_PER_BYTE);
  return verdict;
}

Value schemas_conforms(Machine *machine, Value value, const SchemaHandle *handle) {
  const JsonNode *node = value_is_absent(value) ? NULL : node_of(machine, value);
  if (!node)
    return ABSENT;
  SchemaVerdict verdict = run_validator(machine, compiled(machine, handle), node);
  return verdict <= SCHEMA_INVALID ? value_boolean(verdict == SCHEMA_VALID) : ABSENT;
}

static Value conforms(Machine *machine, const Expr *call) {
  const SchemaHandle *handle = eval_schema(machine, call->items->next, SCHEMA_DRAFT_UNSTATED);
  return handle ? schemas_conforms(machine, eval(machine, call->items), handle) : ABSENT;
}

static Value well_formed(Machine *machine, const Expr *call) {
  const SchemaHandle *handle = eval_schema(machine, call->items, SCHEMA_DRAFT_UNSTATED);
  if (!handle || !machine_is_within_limits(machine))
    return ABSENT;
  SchemaStatus status = schema_status(compiled(machine, handle));
  return status == SCHEMA_USABLE || status == SCHEMA_FAULTY ? value_boolean(status == SCHEMA_USABLE)
                                                            : ABSENT;
}

Value schemas_call(Machine *machine, const Expr *call) {
  if (call->slot != FUNCTION_SCHEMA)
    return call->slot == FUNCTION_CONFORMS ? conforms(machine, call) : well_formed(machine, call);
  const Expr *draft = call->items->next;
  const SchemaHandle *handle =
      eval_schema(machine, call->items, draft_named(draft ? eval(machine, draft) : ABSENT));
  return handle ? (Value){.kind = VALUE_SCHEMA, .schema = handle} : ABSENT;
}

/* Where `node` is, or its key if it has one, given that the text at `start` is at `location`. */
static Location locate(Location location, const char *start, const JsonNode *node) {
  Str before = str_between(start, node->key_gap ? json_raw_key(node).data - 1 : node->text);
  size_t lines = str_count_newlines(before);
  location.line += lines;
  location.column = (lines ? 1 : location.column) + (uint32_t)utf8_count(str_last_line(before));
  return location;
}

static Location locate_in_frame(const SchemaHandle *handle, const JsonNode *node) {
  return handle->is_in_source ? locate(handle->location, handle->stored->document->text, node)
                              : handle->location;
}

/* Within a value that is not in the frame, the finding cannot point at a part, so it names it. */
static void add_place_within(Machine *machine, Buf *out, const JsonNode *root,
                             const JsonNode *part) {
  if (part == root || machine_origin_of(machine, part))
    return;
  Buf pointer = {0};
  json_add_pointer(&pointer, root, part);
  buf_add(out, STR("at "));
  wording_add_text(machine, out, buf_str(&pointer));
  buf_add_char(out, ' ');
  buf_free(&pointer);
}

/* Straight after the validator has found `root` invalid. */
static ShapeMismatch explain_value(Machine *machine, const JsonNode *root,
                                   const JsonNode **keyword) {
  Buf predicate = {0};
  SchemaMismatch found =
      schema_explain(machine->validator, &(SchemaQuoter){quote, machine}, &predicate);
  *keyword = found.keyword;
  Buf words = {0};
  add_place_within(machine, &words, root, found.value);
  buf_add(&words, buf_str(&predicate));
  buf_free(&predicate);
  return (ShapeMismatch){.kind = MISMATCH_SCHEMA,
                         .value = machine_value_of(machine, found.value),
                         .words = value_text(wording_take(machine, &words))};
}

static ShapeMismatch explain_fault(Machine *machine, const SchemaHandle *handle) {
  Buf words = {0};
  const JsonNode *node =
      schema_explain_status(compiled(machine, handle), &(SchemaQuoter){quote, machine}, &words);
  ShapeMismatch mismatch = {.kind = MISMATCH_FAULTY_SCHEMA,
                            .words = value_text(wording_take(machine, &words))};
  Location here = location_of_node(machine, NULL);
  size_t index = handle->origin - 1 + (size_t)(node - handle->stored->document);
  if (handle->origin && index < machine->root_span && handle->location.frame == here.frame &&
      handle->location.connection == here.connection)
    mismatch.value = machine_value_of(machine, machine->root + index);
  else
    mismatch.keyword = locate_in_frame(handle, node);
  return mismatch;
}

ShapeMismatch schemas_call_mismatch(Machine *machine, const Expr *call) {
  bool is_about_value = call->slot == FUNCTION_CONFORMS;
  const SchemaHandle *handle =
      eval_schema(machine, is_about_value ? call->items->next : call->items, SCHEMA_DRAFT_UNSTATED);
  if (handle && !is_about_value)
    return explain_fault(machine, handle);
  const JsonNode *node = handle ? node_of(machine, eval(machine, call->items)) : NULL;
  /* The answer is the same as before, unless a limit has been met since. */
  if (!node || run_validator(machine, compiled(machine, handle), node) != SCHEMA_INVALID)
    return (ShapeMismatch){.kind = MISMATCH_SCHEMA};
  const JsonNode *keyword;
  ShapeMismatch mismatch = explain_value(machine, node, &keyword);
  mismatch.keyword = locate_in_frame(handle, keyword);
  return mismatch;
}

bool schemas_shape_matches(Machine *machine, const SchemaShape *shape, Value value) {
  const JsonNode *node = node_of(machine, value);
  return node && run_validator(machine, shape->schema, node) != SCHEMA_INVALID;
}

ShapeMismatch schemas_shape_mismatch(Machine *machine, const Type *type, Value value) {
  const JsonNode *node = node_of(machine, value);
  if (!node || run_validator(machine, type->schema->shape->schema, node) != SCHEMA_INVALID)
    return (ShapeMismatch){MISMATCH_TYPE, value, type};
  const JsonNode *keyword;
  ShapeMismatch mismatch = explain_value(machine, node, &keyword);
  const SourceFile *file = &type->schema->shape->file->source;
  mismatch.keyword = locate((Location){.line = 1, .column = 1}, file->text.data, keyword);
  mismatch.keyword_file = file->name;
  return mismatch;
}
