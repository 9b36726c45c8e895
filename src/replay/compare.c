#include "replay/compare.h"

#include <stdio.h>
#include <unistd.h>

#include "diff/diff.h"
#include "export/records.h"

/* The rules should know as much of how the live conversation began and ended as they know of the
 * recorded one, so it gets the recorded events. The replay itself checks the exit status. */
static void add_events(LiveCopy *copy, bool are_closing) {
  JsonDoc doc = {0};
  bool has_begun = false;
  VEC_EACH (item, &copy->recording->items) {
    has_begun |= item_is_traffic(item);
    if (item->event != EVENT_UNKNOWN && has_begun == are_closing)
      export_add_item(&copy->records, item, &doc);
  }
  json_doc_free(&doc);
}

LiveCopy live_copy_start(const Transcript *recording) {
  LiveCopy copy = {recording, .like.time = NO_TIME};
  VEC_EACH (item, &recording->items) {
    if (item->kind == ITEM_FRAME) {
      copy.like.conn = item->conn;
      copy.like.connection = item->connection;
    }
  }
  add_events(&copy, false);
  return copy;
}

void live_copy_add(LiveCopy *copy, Side side, Str bytes) {
  if (!copy->recording || !bytes.size)
    return;
  copy->like.side = side;
  export_start_record(&copy->records, &copy->like);
  export_end_with_bytes(&copy->records, bytes);
}

bool live_copy_compare(LiveCopy *copy, const LabelGlobs *ignored, bool *differs, Failure *failure) {
  add_events(copy, true);
  Input live = input_draft(copy->recording->input);
  live.name = "the replay";
  live.bytes = copy->records;
  Page page = {.is_coloured = style_wanted(STDERR_FILENO)};
  DiffOptions options = {.ignored = *ignored, .ignores_latency = true};
  bool is_done = diff_describe(copy->recording->input, &live, &options, &page, differs, failure);
  if (is_done && *differs)
    fwrite(page.text.data, 1, page.text.size, stderr);
  buf_free(&page.text);
  return is_done;
}
