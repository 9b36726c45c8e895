#include "export/cat.h"

#include "view/output.h"
#include "view/transcript.h"

typedef struct {
  Side side;
  bool is_for_terminal;
  Buf wire, out;
  Failure failure; /* of writing */
} Cat;

static void write_wire(Cat *cat) {
  output_add_recorded(&cat->out, buf_str(&cat->wire), cat->is_for_terminal);
  cat->wire.size = 0;
  output_flush_if_full(&cat->out, &cat->failure);
}

static void write_passage(void *context, const Passage *passage) {
  Cat *cat = context;
  if (passage->is_message && passage->side == cat->side)
    wire_add(&cat->wire, &passage->message, passage->message.body);
  write_wire(cat);
}

/* Only a pack knows who sent a bare frame. */
static bool write_bare_frames(Cat *cat, Input *input, Failure *failure) {
  Transcript transcript;
  bool is_done = transcript_open(&transcript, input, failure) &&
                 transcript_read(&transcript, write_passage, cat, failure);
  transcript_close(&transcript);
  return is_done;
}

static bool write_records(Cat *cat, Input *input, Records *records, Failure *failure) {
  Record record;
  ReadStatus status = READ_OK;
  bool has_directions = false;
  while (!cat->failure.message && (status = records_next(records, &record, failure)) == READ_OK) {
    if (record.kind == RECORD_FRAME && record.side == SIDE_NONE && !has_directions)
      return write_bare_frames(cat, input, failure);
    has_directions |= record.side != SIDE_NONE;
    if (record.side == cat->side)
      record_add_wire(&cat->wire, &record);
    write_wire(cat);
  }
  if (status == READ_END && records_facts(records)->ending == ENDING_CUT)
    output_notice("%s: the trace is cut short", input->name);
  return status == READ_END;
}

bool cat_run(Input *input, Side side, Failure *failure) {
  Records *records = input_records(input, failure);
  if (!records)
    return false;
  Cat cat = {.side = side, .is_for_terminal = isatty(STDOUT_FILENO)};
  bool is_done = write_records(&cat, input, records, failure);
  if (!output_flush(&cat.out, &cat.failure))
    is_done = fail(failure, "%s", cat.failure.message);
  failure_clear(&cat.failure);
  buf_free(&cat.wire);
  buf_free(&cat.out);
  records_close(records);
  return is_done;
}
