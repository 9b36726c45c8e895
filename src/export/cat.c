#include "export/cat.h"

#include "view/output.h"
#include "wire/rewrite.h"

typedef struct {
  Side side;
  bool is_for_terminal;
  uint32_t connection; /* of the latest bytes */
  bool has_written, has_mixed;
  Buf wire, out;
  Failure failure; /* of writing */
} Cat;

static void write_item(void *context, const Item *item) {
  Cat *cat = context;
  if (item->side != cat->side || (item->kind != ITEM_FRAME && item->text.size == 0))
    return;
  cat->has_mixed |= cat->has_written && item->connection != cat->connection;
  cat->has_written = true;
  cat->connection = item->connection;
  cat->wire.size = 0;
  item_add_wire(&cat->wire, item);
  output_add_recorded(&cat->out, buf_str(&cat->wire), cat->is_for_terminal);
  output_flush_if_full(&cat->out, &cat->failure);
}

/* Only a pack knows who sent a bare frame. */
static bool write_bare_frames(Cat *cat, Input *input, Failure *failure) {
  CheckResult check;
  input_check(input, (Observer){cat, write_item}, &check);
  bool is_done = input_was_read(&check, failure);
  check_result_free(&check);
  return is_done;
}

static bool write_records(Cat *cat, Input *input, Reader *reader, Failure *failure) {
  Item item;
  ReadStatus status = READ_OK;
  bool has_directions = false;
  while (!cat->failure.message && (status = reader_next(reader, &item, failure)) == READ_OK) {
    if (item.kind == ITEM_FRAME && item.side == SIDE_NONE && !has_directions)
      return write_bare_frames(cat, input, failure);
    has_directions |= item.side != SIDE_NONE;
    write_item(cat, &item);
  }
  if (status == READ_END && reader_facts(reader)->ending == ENDING_CUT)
    output_notice("%s: the trace is cut short", input->name);
  return status == READ_END;
}

bool cat_run(Input *input, Side side, Failure *failure) {
  input->options.reader.giving = GIVE_RECORDS_ONLY;
  Reader *reader = input_reader(input, failure);
  if (!reader)
    return false;
  Cat cat = {.side = side, .is_for_terminal = isatty(STDOUT_FILENO)};
  bool is_done = write_records(&cat, input, reader, failure);
  if (!output_flush(&cat.out, &cat.failure))
    is_done = fail(failure, "%s", cat.failure.message);
  if (cat.has_mixed)
    output_notice("%s: these are the bytes of several connections; --connection chooses one",
                  input->name);
  failure_clear(&cat.failure);
  buf_free(&cat.wire);
  buf_free(&cat.out);
  reader_close(reader);
  return is_done;
}
