/* Broken framing gives one flaw that names the cause, however the bytes are divided into reads. */
#include "wire/stream.h"

#include "base/mem.h"
#include "base/utf8.h"
#include "unit.h"
#include "wire/flaw.h"

#define A "{\"id\":1}"
#define B "{\"id\":2}"
#define WIDE                                                                                       \
  "{\"id\":3,\"s\":\"\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\"}" /* 24 bytes, 18 characters */
#define SIZED(length, body) "Content-Length: " #length "\r\n\r\n" body
#define PREFIXED(body) "\0\0\0\x08" body

typedef struct {
  Str bytes;
  const char *story; /* each frame's id and each flaw's kind, with "-" when a frame was lost */
  const char *cause; /* a part of a flaw's detail */
} Case;

static void tell_pieces(Stream *stream, FlushReason flush, Buf *story, Buf *causes) {
  for (Piece piece; stream_next(stream, flush, &piece) == STREAM_GIVES;) {
    const Flaw *flaw = &piece.flaw;
    if (flaw->kind && strcmp(flaw->kind, FLAW_MORE_NOISE) != 0) {
      buf_printf(story, "%s%s ", flaw->kind, flaw->lost_frame ? "-" : "");
      buf_add(causes, str_from(flaw->detail));
    }
    const JsonNode *id = json_member(piece.frame, "id");
    if (piece.frame)
      buf_printf(story, "%.*s ", STR_ARG(id ? json_text(id) : STR("?")));
  }
}

static void expect_story(const Case *example, size_t step) {
  Stream stream = {0};
  Buf story = {0};
  Buf causes = {0};
  Str bytes = example->bytes;
  for (size_t at = 0; at < bytes.size; at += step) {
    stream_add(&stream, (Str){bytes.data + at, MIN_OF(step, bytes.size - at)});
    tell_pieces(&stream, FLUSH_NONE, &story, &causes);
  }
  tell_pieces(&stream, FLUSH_EXITED, &story, &causes);
  if (!str_is(str_trim(buf_str(&story)), example->story) ||
      (example->cause && !strstr(buf_cstr(&causes), example->cause)))
    fail_msg("%.200s\nin reads of %zu gave \"%s\" (%s), not \"%s\"", bytes.data, step,
             buf_cstr(&story), buf_cstr(&causes), example->story);
  assert_int_equal(stream_pending(&stream).size, 0);
  buf_free(&story);
  buf_free(&causes);
  stream_free(&stream);
}

static void expect_stories(const Case *cases, size_t count) {
  for (const Case *example = cases; example < cases + count; example++)
    for (size_t step = 1; step <= example->bytes.size; step += 1 + step / 16)
      expect_story(example, step);
}

TEST(text_among_lines) {
  const Case cases[] = {
      {STR(A "\n" B "\n"), "1 2"},
      {STR("listening\n\non port 1\n" A "\nbye\n"), "noise 1 noise", "belongs on stderr"},
      {STR("[INFO] up\n[2026-01-01] up\n[1/3] up\n" A "\n"), "noise 1"},
      {STR("loading..." A "\n" B "\n"), "noise 1 2", "no newline runs into"},
      {STR("log\n\0" A "\n"), "noise 1"},
      {STR("got " A "\n" B "\n"), "noise- 2"},
      {STR("{\n  port: 80,\n  tags: [ 'a' ]\n}\n" A "\n"), "noise 1"},
      {STR("Status: ready\r\n" A "\n"), "noise 1"},
      {STR("Content-Type: text/html\n" A "\n"), "noise 1"},
      {STR(A "\n\0\0\1\2 binary\n" B "\n"), "1 noise 2"},
      {STR("\x1B[32mready\x1B[0m\n" A "\n"), "noise 1"},
      {STR("```json\n" A "\n```\n"), "noise 1 noise"},
      {STR(A "\n\n" B "\n\n"), "1 blank-line 2"},
      {STR(A "\r\n" B "\r\n"), "crlf 1 2"},
      {STR(A "\n" B), "1 no-newline 2"},
  };
  expect_stories(cases, COUNT_OF(cases));
}

TEST(faulty_lines) {
  const Case cases[] = {
      {STR(UTF8_BOM A "\n" B "\n"), "bom 1 2", "byte order mark"},
      {STR("\xFF\xFE{\0\"\0a\0\"\0:\0\x31\0}\0\r\0\n\0{\0\"\0a\0\"\0:\0\x32\0}\0\r\0\n\0"),
       "invalid-utf8-", "UTF-16"},
      {STR("{\"id\":1,\"s\":\"\xE9\"}\n" B "\n"), "invalid-utf8 1 2", "0xE9"},
      {STR("{\"id\":0,\"id\":1}\n" B "\n"), "duplicate-key 1 2", "\"id\""},
      {STR("{\"id\":NaN}\n" B "\n"), "invalid-json- 2", "NaN"},
      {STR("{'id': 1}\n" B "\n"), "invalid-json- 2", "double quotes"},
      {STR("{\"id\":1,}\n" B "\n"), "invalid-json- 2", "trailing comma"},
      {STR(A " done\n" B "\n"), "invalid-json 1 2"},
      {STR("{\n  \"id\": 1,\n  \"a\": [\n    {}\n  ]\n}\n" B "\n"), "pretty-printed 1 2",
       "6 lines"},
      {STR("{\r\n  \"id\": 1\r\n}\r\n" B "\n"), "pretty-printed 1 2"},
      {STR("{\n  \"id\": 1,\n  \"a\": oops,\n  \"b\": [\n    1\n  ]\n}\n" B "\n"),
       "invalid-json- 2"},
      {STR("{\"id\":1,\"s\":\"one\ntwo\nthree\"}\n" B "\n"), "truncated- 2", "not escaped"},
      {STR("{\"id\":1,\n" B "\n"), "truncated- 2"},
      {STR(A "\n{\"id\":2,\"s\":\"hal"), "1 truncated-"},
  };
  expect_stories(cases, COUNT_OF(cases));
}

TEST(spliced_writes) {
  const Case cases[] = {
      {STR(A B "\n\n" A "\n"), "spliced 1 2 1", "share a line"},
      {STR(A B A B "\n"), "spliced 1 2 1 2"},
      {STR("{\"id\":1,\"s\":\"he" B "\nllo\"}\n" A "\n"), "spliced- 2 1", "spliced"},
      {STR("{\"id\":1,\"s\":\"he" B "\n" B "\nllo\"}\nlog\n" A "\nlog\n"), "spliced- 2 2 1 noise"},
      {STR("{\"id\":1,\"a\":" B "\n{\"b\":3}}\n" A "\n"), "spliced- 2 1"},
      {STR("{\"id\":1,\"s\":\"he" B "\nlog line\n"), "spliced- 2 noise"},
      {STR("{\"id\":1,\"s\":\"he{\"id\":2,\"s\":\"wollo\"}\nrld\"}\n" A "\n"), "spliced- 2 1"},
      {STR("{\"id\":1,\"s\":\"he{\"id\":2,\"n\":[llo\"}\n]}\n" A "\n"), "spliced- 1"},
  };
  expect_stories(cases, COUNT_OF(cases));
}

TEST(lines_cut_at_64_kib) {
  const Case cases[] = {
      {STR("\n" B "\n"), "truncated- 2"}, {STR(B "\n"), "spliced- 2"}, {STR(""), "truncated-"}};
  for (const Case *rest = cases; rest < cases + COUNT_OF(cases); rest++) {
    Buf bytes = {0};
    buf_printf(&bytes, "{\"id\":1,\"s\":\"%0*d%s", 65536 - 13, 0, rest->bytes.data);
    expect_story(&(Case){buf_str(&bytes), rest->story, "exactly 64 KiB"}, 1000);
    buf_free(&bytes);
  }
}

TEST(legal_headers) {
  const Case cases[] = {
      {STR(SIZED(8, A) SIZED(24, WIDE)), "1 3"},
      {STR(SIZED(10, A "\r\n") SIZED(11, "{\n\"id\": 2\n}")), "1 2"},
      {STR("content-length: 8\r\nContent-Type: a/b; charset=utf8\r\n\r\n" A), "1"},
      {STR("X-Trace: 7\r\nContent-Length: 8\r\n\r\n" A SIZED(8, B)), "1 2"},
  };
  expect_stories(cases, COUNT_OF(cases));
}

TEST(faulty_headers) {
  const Case cases[] = {
      {STR(SIZED(18, WIDE) SIZED(8, B)), "length 3 2", "counts characters"},
      {STR(SIZED(19, WIDE) SIZED(19, WIDE)), "length 3 length 3", "counts characters"},
      {STR(SIZED(9, A) SIZED(8, B)), "length 1 2", "is 9, but the body has 8"},
      {STR(SIZED(29, A) SIZED(8, B) SIZED(8, A)), "length 1 2 1"},
      {STR(SIZED(99999999999, A) SIZED(8, B)), "length 1 2"},
      {STR(SIZED(8, A) SIZED(20, B)), "1 length 2"},
      {STR(SIZED(0, A) SIZED(8, B)), "length 1 2"},
      {STR(SIZED(x, A) SIZED(8, B)), "length 1 2", "not a number"},
      {STR("Content-Type: a/b\r\n\r\n" A SIZED(8, B)), "length 1 2", "no Content-Length"},
      {STR("Content-Length: 8\n\n" A SIZED(8, B)), "header 1 2", "LF alone"},
      {STR("Content-Length: 8\r\r\n\r\r\n" A SIZED(8, B)), "header 1 2", "text mode"},
      {STR("Content-Length: 8\r\n" A SIZED(8, B)), "header 1 2", "no empty line"},
      {STR("Content-Length:8\r\n\r\n" A SIZED(8, B)), "header 1 2"},
      {STR(SIZED(8, A) B SIZED(8, A)), "1 header 2 1", "no header"},
      {STR("Content-Length: 8\r\nContent-Type: a; charset=latin1\r\n\r\n" A), "charset 1"},
      {STR(SIZED(8, A) "log\n" SIZED(8, B) "log" SIZED(8, A)), "1 noise 2 noise 1"},
      {STR(SIZED(8, A) "\r\n" SIZED(8, B) "\r\n" SIZED(8, A)), "1 header 2 1", "line end"},
      {STR(UTF8_BOM SIZED(8, A) SIZED(11, UTF8_BOM B)), "bom 1 bom 2"},
      {STR(SIZED(8, "{\"id\":1]") SIZED(8, B)), "invalid-json- 2"},
      {STR(SIZED(24, "{\"id\":3,") SIZED(8, B)), "truncated- 2"},
      {STR(SIZED(8, A) "Content-Len"), "1 truncated-"},
  };
  expect_stories(cases, COUNT_OF(cases));
}

TEST(length_prefixes) {
  const Case cases[] = {
      {STR(PREFIXED(A) PREFIXED(B)), "1 2"},
      {STR("\0\0\0\x12" WIDE PREFIXED(B)), "length 3 2", "counts characters"},
      {STR("\0\0\0\x0C" A PREFIXED(B)), "length 1 2"},
      {STR(PREFIXED(A) "\n" PREFIXED(B) "\n" PREFIXED(A)), "1 header 2 1"},
      {STR(PREFIXED(A) PREFIXED("not json") PREFIXED(B)), "1 invalid-json- 2"},
      {STR("\x08\0\0\0" A "\x08\0\0\0" B), "length-", "little-endian"},
      {STR(PREFIXED(A) "\0\0"), "1 truncated-"},
  };
  expect_stories(cases, COUNT_OF(cases));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_among_lines), cmocka_unit_test(faulty_lines),
      cmocka_unit_test(spliced_writes),   cmocka_unit_test(lines_cut_at_64_kib),
      cmocka_unit_test(legal_headers),    cmocka_unit_test(faulty_headers),
      cmocka_unit_test(length_prefixes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
