#include "engine/describe.h"

#include "engine/machine.h"
#include "secrets/secrets.h"

struct Describer {
  Machine machine;
  Item item; /* it has a frame number only while `description` is of that frame */
  Description description;
};

Describer *describer_new(const Program *program) {
  Describer *describer = MEM_NEW(Describer);
  machine_init(&describer->machine, program);
  return describer;
}

void describer_free(Describer *describer) {
  if (describer)
    machine_free(&describer->machine);
  free(describer);
}

Description describe_frame(Describer *describer, const JsonNode *frame, Side side) {
  Machine *machine = &describer->machine;
  describer->item = (Item){.kind = ITEM_FRAME, .side = side, .time = NO_TIME, .value = frame};
  machine->marks.count = 0;
  machine->limit = NULL;
  machine_enter(machine, &describer->item);
  machine_fire(machine, EVENT_DESCRIBE, NULL);

  Description description = {.marks = machine->marks.items, .count = machine->marks.count};
  VEC_EACH (mark, &machine->marks) {
    if (mark->kind == MARK_LABEL)
      description.label = mark->text;
    else if (mark->kind == MARK_ABOUT)
      description.about = mark->text;
  }
  return description;
}

Description describe_item(Describer *describer, const Item *frame) {
  const Item *known = &describer->item;
  if (!known->frame || known->frame != frame->frame || known->value != frame->value ||
      known->side != frame->side) {
    describer->description = describe_frame(describer, frame->value, frame->side);
    describer->item.frame = frame->frame;
  }
  return describer->description;
}

bool describe_shows_secrets(Description description, const JsonNode *frame) {
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_SECRET)
      return true;
  return secrets_exist(json_text(frame));
}

void describe_mask_secrets(Describer *describer, const JsonNode *frame, Side side, char *text) {
  Description description = describe_frame(describer, frame, side);
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    if (mark->kind != MARK_SECRET || mark->node->type != NODE_STRING)
      continue;
    Str secret = json_raw_string(mark->node);
    if (!secret_is_placeholder(secret))
      secret_mask(text + (secret.data - frame->text), secret.size);
  }
  secrets_mask_all(text, frame->size);
}
