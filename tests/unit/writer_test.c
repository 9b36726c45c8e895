/* Any bytes, in any chunking, come back exactly from a trace. */
#include "unit.h"

#include <stdio.h>
#include <unistd.h>

#include "base/mem.h"
#include "read/records.h"
#include "write/encode.h"
#include "write/writer.h"

enum { ROUNDS = 300, SIDES = SIDE_STDERR + 1 };

/* A writer, and all that each side has given it. */
typedef struct {
  FILE *file;
  Writer *writer;
  Buf sent[SIDES];
  int64_t time;
} Recording;

typedef struct {
  Buf bytes[SIDES];
  size_t frames;
  Ending ending;
} Playback;

static Recording recording_start(Framing framing, bool redact) {
  Recording recording = {.file = tmpfile()};
  assert_non_null(recording.file);
  WriterOptions options = {"test", framing, redact};
  recording.writer = writer_new(fileno(recording.file), &options, (struct timespec){0});
  return recording;
}

static void recording_add(Recording *recording, Side side, Str bytes) {
  buf_add(&recording->sent[side], bytes);
  writer_add_bytes(recording->writer, ++recording->time, side, bytes);
}

static void recording_end(Recording *recording) {
  writer_add_event(recording->writer, ++recording->time, (TapEvent){TAP_EXIT});
}

static Buf file_bytes(FILE *file) {
  Buf bytes = {0};
  size_t size = (size_t)lseek(fileno(file), 0, SEEK_CUR);
  assert_int_equal(pread(fileno(file), buf_reserve(&bytes, size), size, 0), size);
  bytes.size = size;
  return bytes;
}

static Playback play_back(Str file) {
  Playback playback = {0};
  Records *records = records_open_memory("trace", file, NULL);
  Failure failure = {0};
  Record record;
  ReadStatus status;
  for (int64_t time = NO_TIME; (status = records_next(records, &record, &failure)) == READ_OK;) {
    assert_true(record.time >= time);
    time = record.time;
    record_add_wire(&playback.bytes[record.side], &record);
    playback.frames += record.kind == RECORD_FRAME;
  }
  if (status != READ_END)
    fail_msg("%s", failure.message);
  playback.ending = records_facts(records)->ending;
  records_close(records);
  return playback;
}

/* Checks and frees the recording. Returns how many of its records are frames. */
static size_t recording_check(Recording *recording, Ending ending) {
  assert_null(writer_problem(recording->writer));
  Buf file = file_bytes(recording->file);
  Playback playback = play_back(buf_str(&file));
  assert_int_equal(playback.ending, ending);
  for (size_t side = 0; side < SIDES; side++) {
    assert_true(str_equal(buf_str(&playback.bytes[side]), buf_str(&recording->sent[side])));
    buf_free(&playback.bytes[side]);
    buf_free(&recording->sent[side]);
  }
  buf_free(&file);
  writer_free(recording->writer);
  assert_int_equal(fclose(recording->file), 0);
  return playback.frames;
}

static void add_good_message(Buf *out, uint64_t *seed) {
  static const char *const bodies[] = {"{\"id\":1}", "[\"é€😀\", 1.0e0]", "null", "\"\\u0000\\n\""};
  framer_add_message(out, (Framing)random_below(seed, FRAMING_U32BE + 1),
                     str_from(bodies[random_below(seed, COUNT_OF(bodies))]));
}

static void add_anything(Buf *out, uint64_t *seed) {
  static const char *const scraps[] = {"\n",
                                       "\r\n",
                                       " ",
                                       "{",
                                       "}",
                                       "[",
                                       "\"",
                                       "\\",
                                       "7",
                                       "{}",
                                       "€",
                                       "\xEF\xBB\xBF",
                                       "\"\\ud800\"",
                                       "Content-",
                                       "Content-Length: ",
                                       "Content-Length: 2\r\n",
                                       "content-length:0\n\n",
                                       "-----BEGIN PRIVATE KEY-----\n",
                                       "-----END\n"};
  uint32_t kind = random_below(seed, 40);
  if (kind == 0)
    buf_add(out, (Str){"\0\0\0", 1 + random_below(seed, 3)});
  else if (kind < 8)
    buf_add_char(out, (char)random_below(seed, 256));
  else if (kind < 24)
    buf_add(out, str_from(scraps[random_below(seed, COUNT_OF(scraps))]));
  else
    add_good_message(out, seed);
}

static void add_in_chunks(Recording *recording, Side side, Str bytes, uint32_t most,
                          uint64_t *seed) {
  while (bytes.size) {
    size_t size = 1 + random_below(seed, (uint32_t)MIN_OF(most, bytes.size));
    recording_add(recording, side, (Str){bytes.data, size});
    bytes = str_after(bytes, size);
  }
}

static void add_random_traffic(Recording *recording, uint64_t *seed) {
  Buf bytes = {0};
  for (uint32_t turns = random_below(seed, 60); turns; turns--) {
    for (uint32_t parts = random_below(seed, 6); parts; parts--)
      add_anything(&bytes, seed);
    add_in_chunks(recording, SIDE_CLIENT + random_below(seed, 3), buf_str(&bytes),
                  1U << random_below(seed, 9), seed);
    bytes.size = 0;
    if (random_below(seed, 4) == 0)
      writer_flush(recording->writer, recording->time - random_below(seed, 20));
  }
  buf_free(&bytes);
}

TEST(any_bytes_in_any_chunking_come_back) {
  size_t frames = 0;
  for (uint64_t seed = 1, round = 0; round < ROUNDS; round++) {
    Recording recording = recording_start((Framing)(round % (FRAMING_U32BE + 1)), round % 3 == 0);
    add_random_traffic(&recording, &seed);
    recording_end(&recording);
    frames += recording_check(&recording, ENDING_WHOLE);
  }
  assert_true(frames > ROUNDS);
}

TEST(all_comes_back_from_a_trace_that_was_only_flushed) {
  for (uint64_t seed = 2, round = 0; round < ROUNDS; round++) {
    Recording recording = recording_start(FRAMING_AUTO, false);
    add_random_traffic(&recording, &seed);
    assert_false(writer_flush(recording.writer, recording.time));
    recording_check(&recording, ENDING_CUT);
  }
}

TEST(good_messages_are_frames_in_any_chunking) {
  uint64_t seed = 3;
  Buf bytes = {0};
  for (size_t i = 0; i < ROUNDS; i++)
    add_good_message(&bytes, &seed);
  for (uint32_t most = 1; most < bytes.size; most *= 3) {
    Recording recording = recording_start(FRAMING_AUTO, false);
    add_in_chunks(&recording, SIDE_CLIENT, buf_str(&bytes), most, &seed);
    recording_end(&recording);
    assert_int_equal(recording_check(&recording, ENDING_WHOLE), ROUNDS);
  }
  buf_free(&bytes);
}

/* Records a JSON string of `size` bytes, mostly of wide characters. */
static size_t frames_of_string(Framing framing, size_t size) {
  Buf body = {0};
  buf_add_char(&body, '"');
  while (body.size < size - 1)
    buf_add(&body, size - body.size > 3 ? STR("€") : STR("x"));
  buf_add_char(&body, '"');
  Buf bytes = {0};
  framer_add_message(&bytes, framing, buf_str(&body));
  Recording recording = recording_start(FRAMING_AUTO, false);
  add_in_chunks(&recording, SIDE_BACKEND, buf_str(&bytes), 1 << 16, &(uint64_t){size});
  recording_end(&recording);
  buf_free(&body);
  buf_free(&bytes);
  return recording_check(&recording, ENDING_WHOLE);
}

TEST(a_frame_holds_at_most_one_mebibyte) {
  for (Framing framing = FRAMING_LINES; framing <= FRAMING_U32BE; framing++) {
    assert_int_equal(frames_of_string(framing, ENCODE_PAYLOAD_BYTES), 1);
    assert_int_equal(frames_of_string(framing, ENCODE_PAYLOAD_BYTES + 1), 0);
    assert_int_equal(frames_of_string(framing, 5 * ENCODE_PAYLOAD_BYTES), 0);
  }
}

TEST(a_half_message_waits_only_until_it_is_overdue) {
  Recording recording = recording_start(FRAMING_AUTO, false);
  recording_add(&recording, SIDE_CLIENT, STR("[1"));
  assert_true(writer_flush(recording.writer, recording.time - 1));
  recording_add(&recording, SIDE_CLIENT, STR("]\n[2"));
  assert_false(writer_flush(recording.writer, recording.time));
  recording_add(&recording, SIDE_CLIENT, STR("]\n[3]\n"));
  recording_end(&recording);
  assert_int_equal(recording_check(&recording, ENDING_WHOLE), 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_bytes_in_any_chunking_come_back),
      cmocka_unit_test(all_comes_back_from_a_trace_that_was_only_flushed),
      cmocka_unit_test(good_messages_are_frames_in_any_chunking),
      cmocka_unit_test(a_frame_holds_at_most_one_mebibyte),
      cmocka_unit_test(a_half_message_waits_only_until_it_is_overdue),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
