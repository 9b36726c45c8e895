#include "engine/secret_events.h"

#include "engine/eval.h"
#include "engine/location.h"
#include "secrets/secrets.h"

/* Searching is the costly part, so it is skipped when nobody could hear of a secret. */
static bool is_heard(const Program *program, RuleTally *const *tallies) {
  const Decl *handler = program->events[EVENT_SECRET]->attached;
  for (; handler; handler = handler->next_attached)
    VEC_EACH (rule, &program->rules)
      if ((*rule)->pack == handler->pack && tallies[(*rule)->rule.index]->setting.is_enabled)
        return true;
  return false;
}

void secret_events_init(SecretEvents *events, const Program *program, const Ledger *ledger) {
  *events = (SecretEvents){.is_heard = is_heard(program, ledger->tallies)};
  if (ledger->options->keeps_stream_masks)
    events->streams.masks = &ledger->result->stream_masks;
}

/* `location` is NULL unless the secret lies elsewhere than `holder` says. */
static void fire(Machine *machine, const char *kind, Value holder, const Location *location) {
  Subject whole = machine->subject;
  machine->subject.has_location = location;
  if (location) {
    machine->subject.location = *location;
    machine->subject.side = location->side;
  }
  machine->subject.value = holder;
  machine_fire(machine, EVENT_SECRET, (Value[]){value_word(kind)});
  machine->subject = whole;
}

/* The nodes are in order of their text, so the last that starts at or before `at` holds it, unless
 * `at` is in the key of the next. */
static const JsonNode *node_holding(const JsonNode *root, const char *at) {
  size_t low = 0;
  for (size_t high = root->span; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    *(root[middle].text - root[middle].key_gap <= at ? &low : &high) = middle;
  }
  return root + low;
}

static void fire_by_shape(Machine *machine) {
  const Item *item = machine->item;
  Str text = item->value ? json_text(item->value) : item->text;
  SecretList found = secrets_find(text);
  const JsonNode *holder_node = NULL;
  Value holder = value_string(text);
  for (size_t i = 0; i < found.count && !machine->limit; i++) {
    const Secret *secret = &found.items[i];
    machine->ledger->focus = secret->start;
    machine->ledger->focus_size = secret->end - secret->start;
    /* Taking a string's value decodes all of it, so that is done once for all of its secrets. */
    const JsonNode *node =
        item->value ? node_holding(item->value, text.data + secret->start) : NULL;
    if (node != holder_node)
      holder = machine_value_of(machine, node);
    holder_node = node;
    fire(machine, secret->kind, holder, NULL);
  }
  VEC_FREE(&found);
}

static void fire_named(Machine *machine, Description description) {
  /* Raising a finding describes the frame again, so the marks are copied. */
  const Mark *marks =
      arena_copy(&machine->scratch, description.marks, description.count * sizeof(Mark));
  for (const Mark *mark = marks; mark < marks + description.count; mark++)
    if (mark->kind == MARK_SECRET && mark->node->type == NODE_STRING &&
        !secret_is_placeholder(json_raw_string(mark->node)) &&
        !secrets_exist(json_text(mark->node)))
      fire(machine, "named", machine_value_of(machine, mark->node), NULL);
}

/* Each sender has texts of its own. The key lasts until the next call. */
static Str text_key(SecretEvents *events, uint32_t connection, Side side, Str name) {
  uint32_t sender[] = {connection, side};
  events->key.size = 0;
  buf_add(&events->key, (Str){(const char *)sender, sizeof sender});
  buf_add(&events->key, name);
  return buf_str(&events->key);
}

/* The mark names a string, or a list of them. */
static void add_pieces(SecretEvents *events, Machine *machine, const Mark *mark) {
  const Item *item = machine->item;
  Str key = text_key(events, item->connection, item->side, mark->text);
  const JsonNode *end = mark->node + mark->node->span;
  const JsonNode *piece = mark->node + (mark->node->type == NODE_ARRAY);
  for (; piece < end; piece += piece->span)
    if (piece->type == NODE_STRING)
      stream_scanner_add(&events->streams, key, json_raw_string(piece),
                         (uint32_t)(piece - item->value), location_of_node(machine, piece));
}

/* Either side may end a text: a new prompt, for one, ends the last answer. */
static void end_text(SecretEvents *events, const Item *item, const Mark *mark) {
  Side sides[] = {item->side, side_peer(item->side)};
  for (size_t i = 0; i < COUNT_OF(sides); i++)
    stream_scanner_end(&events->streams, text_key(events, item->connection, sides[i], mark->text));
}

/* Where a pack marks pieces, they say more exactly than its streams what belongs together. */
static void scan_pieces(SecretEvents *events, Machine *machine, Description description) {
  MarkKind holder = MARK_STREAM;
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_PIECE && description.marks[i].node)
      holder = MARK_PIECE;
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    if (mark->kind == holder && mark->node)
      add_pieces(events, machine, mark);
    else if (mark->kind == MARK_PIECE)
      end_text(events, machine->item, mark);
  }
}

static void fire_streamed(SecretEvents *events, Machine *machine) {
  if (!events->streams.found.count)
    return;
  /* Findings must not quote the item in hand: masking it alone would leave part of the secret. */
  const Item *item = machine->item;
  Item textless = *item;
  textless.text = (Str){0};
  machine->item = &textless;
  VEC_EACH (secret, &events->streams.found)
    if (events->is_heard && !machine->limit)
      fire(machine, secret->kind, ABSENT, &secret->location);
  events->streams.found.count = 0;
  machine->item = item;
}

void secret_events_fire(SecretEvents *events, Machine *machine) {
  const Item *item = machine->item;
  if (events->is_heard && (item->kind != ITEM_EVENT || item->http.exchange))
    fire_by_shape(machine);
  if (item->kind == ITEM_FRAME && (events->is_heard || events->streams.masks)) {
    Description description = describe_item(machine->ledger->describer, item);
    scan_pieces(events, machine, description);
    if (events->is_heard)
      fire_named(machine, description);
  } else if (item->kind == ITEM_STDERR && events->is_heard) {
    /* Records divide stderr wherever a read ended. */
    stream_scanner_add(&events->streams, text_key(events, item->connection, SIDE_STDERR, STR("")),
                       item->text, 0, location_of_node(machine, NULL));
  }
  fire_streamed(events, machine);
}

void secret_events_finish(SecretEvents *events, Machine *machine) {
  stream_scanner_finish(&events->streams);
  fire_streamed(events, machine);
}

void secret_events_free(SecretEvents *events) {
  stream_scanner_free(&events->streams);
  buf_free(&events->key);
}
