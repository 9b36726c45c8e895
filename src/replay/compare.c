/* A replay has neither the recording's times nor its recorder's events, and findings depend on
 * both. So the recording is put into the same form as the replay: just the bytes, all at time 0. */
#include "replay/compare.h"

#include <stdio.h>
#include <unistd.h>

#include "diff/diff.h"
#include "export/records.h"

void compare_keep(Buf *said, Side side, Str bytes) {
  if (!said || !bytes.size)
    return;
  export_start_record(said, &(Item){.side = side});
  export_end_with_bytes(said, bytes);
}

static Input start_input(const Transcript *recording) {
  Input input = input_draft(recording->input);
  buf_add(&input.bytes, STR("{\"magitap\":1}\n"));
  if (!recording->check.facts.is_causal)
    buf_add(&input.bytes, STR("{\"event\":\"unordered\"}\n"));
  return input;
}

bool compare_replay(const Transcript *recording, Str said, const LabelGlobs *ignored, bool *differs,
                    Failure *failure) {
  Input recorded = start_input(recording);
  Buf wire = {0};
  VEC_EACH (item, &recording->items) {
    wire.size = 0;
    if (item_is_traffic(item))
      item_add_wire(&wire, item);
    compare_keep(&recorded.bytes, item->side, buf_str(&wire));
  }
  Input live = start_input(recording);
  live.name = "the replay";
  buf_add(&live.bytes, said);

  Page page = {.is_coloured = style_wanted(STDERR_FILENO)};
  bool is_done =
      diff_describe(&recorded, &live, &(DiffOptions){.ignored = *ignored}, &page, differs, failure);
  if (is_done && *differs)
    fwrite(page.text.data, 1, page.text.size, stderr);
  buf_free(&page.text);
  buf_free(&wire);
  input_close(&recorded);
  input_close(&live);
  return is_done;
}
