#include "unit.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "base/map.h"
#include "base/mem.h"
#include "secrets/secrets.h"
#include "secrets/stream.h"
#include "json/escape.h"
#include "json/scan.h"

#define GITHUB "ghp_ThisIsNotARealGitHubToken12345678901"

/* Each example is `before`, the secret's `lead`, `count` bytes of `filler`, and `after`. */
typedef struct {
  const char *kind, *before, *lead;
  size_t count;
  const char *filler, *after;
} Example;

#define MIXED "NotReal1"
#define HEX "deadbeef01"
#define UPPER "NOTREAL2"

static const Example examples[] = {
    {"Anthropic API key", "", "sk-ant-api03-", 95, MIXED "-_", ""},
    {"OpenAI API key", "", "sk-proj-", 120, MIXED "-_", ""},
    {"OpenRouter API key", "", "sk-or-v1-", 64, HEX, ""},
    {"model provider API key", "KEY=", "sk-", 32, HEX, ""},
    {"Google API key", "?key=", "AIzaSy", 33, MIXED, "&a=1"},
    {"Groq API key", "", "gsk_", 52, MIXED, ""},
    {"Hugging Face token", "", "hf_", 34, "NotReal", ""},
    {"Perplexity API key", "", "pplx-", 48, MIXED, ""},
    {"xAI API key", "", "xai-", 80, MIXED, ""},
    {"GitHub token", "request-", "ghs_", 36, MIXED, "."},
    {"GitHub token", "", "github_pat_", 82, MIXED "_", ""},
    {"GitLab token", "", "glpat-", 20, MIXED, ""},
    {"npm token", "_authToken=", "npm_", 36, MIXED, ""},
    {"PyPI token", "", "pypi-AgE", 80, MIXED, ""},
    {"Docker Hub token", "", "dckr_pat_", 27, MIXED, ""},
    {"AWS access key id", "", "AKIA", 16, UPPER, ""},
    {"AWS secret access key", "AWS_SECRET_ACCESS_KEY=", "", 40, MIXED "/+", ""},
    {"AWS secret access key", "\\\"SecretAccessKey\\\": \\\"", "a\\/\\u002B", 37, MIXED, "\\\""},
    {"AWS session token", "aws_session_token = ", "", 300, MIXED "/+", ""},
    {"Azure storage key", "AccountKey=", "", 86, MIXED "/+", ";"},
    {"DigitalOcean token", "", "dop_v1_", 64, HEX, ""},
    {"Google OAuth token", "", "ya29.", 100, MIXED, ""},
    {"Google OAuth client secret", "", "GOCSPX-", 28, MIXED, ""},
    {"Vault token", "", "hvs.", 95, MIXED, ""},
    {"Linear API key", "", "lin_api_", 40, MIXED, ""},
    {"Notion token", "", "ntn_12345678901", 35, MIXED, ""},
    {"SendGrid API key", "", "SG." MIXED MIXED "123456.", 43, MIXED, ""},
    {"Slack token", "", "xoxb-1234-5678-", 24, MIXED, ""},
    {"Slack webhook", "https://hooks.slack.com/services/TNOTREAL1/BNOTREAL1/", "", 24, MIXED, ""},
    {"Stripe key", "", "sk_live_", 24, MIXED, ""},
    {"private key", "-----BEGIN PRIVATE KEY-----\\n", "", 138,
     MIXED MIXED MIXED MIXED MIXED "/+\\n", "\\n-----END PRIVATE KEY-----"},
    {"private key",
     "-----BEGIN RSA PRIVATE KEY-----\\\\nProc-Type: 4,ENCRYPTED\\\\nDEK-Info: AES,01\\\\n\\\\n",
     "", 83, MIXED MIXED MIXED MIXED MIXED "\\\\n", "\\\\nand so on"},
    {"age secret key", "", "AGE-SECRET-KEY-1", 58, UPPER, ""},
    {"JSON Web Token", "", "eyJ" MIXED MIXED ".eyJ" MIXED MIXED ".", 43, MIXED, ""},
    {"bearer token", "Authorization: Bearer ", "", 32, HEX, ". Next"},
    {"HTTP Basic credentials", "Authorization: Basic ", "", 24, MIXED, ""},
    {"password in a URL", "postgres://app:", "", 12, MIXED, "@db.internal/app"},
    {"password in a URL", "redis:\\/\\/:", "", 12, MIXED, "@cache"},
};

/* Writes the example as a JSON string, and returns the secret within it. */
static Str write_example(Buf *out, const Example *example) {
  buf_printf(out, "\"%s", example->before);
  size_t start = out->size;
  buf_add(out, str_from(example->lead));
  for (size_t i = 0; i < example->count; i++)
    buf_add_char(out, example->filler[i % strlen(example->filler)]);
  size_t size = out->size - start;
  buf_printf(out, "%s\"", example->after);
  return (Str){out->data + start, size};
}

/* `json` must be a valid string. */
static Str decoded(Str json, Arena *arena) {
  JsonDoc doc = {0};
  assert_int_equal(json_scan(&doc, json), SCAN_OK);
  Str text = arena_str(arena, json_decoded(doc.nodes, arena));
  json_doc_free(&doc);
  return text;
}

static void *find_every_example(void *missed) {
  for (size_t i = 0; i < COUNT_OF(examples); i++) {
    Buf text = {0};
    Str expected = write_example(&text, &examples[i]);
    SecretList found = secrets_find(buf_str(&text));
    if (found.count != 1 || text.data + found.items->start != expected.data ||
        found.items->end - found.items->start != expected.size ||
        strcmp(found.items->kind, examples[i].kind) != 0)
      *(const char **)missed = examples[i].kind;
    VEC_FREE(&found);
    buf_free(&text);
  }
  return NULL;
}

/* Runs first, so that the threads race to compile the patterns. */
TEST(each_shape_is_found_exactly_on_any_thread) {
  pthread_t threads[3];
  const char *missed[] = {"", "", ""};
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, find_every_example, &missed[i]), 0);
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    assert_int_equal(pthread_join(threads[i], NULL), 0);
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    assert_string_equal(missed[i], "");
}

TEST(every_row_has_an_example) {
  const char *row = embedded_text("rules/secrets/patterns.tsv").data;
  for (; *row; row = strchr(row, '\n') + 1) {
    Str kind = {row, strcspn(row, "#\t\n")};
    bool is_covered = !kind.size || str_is(kind, "define") || str_is(kind, "placeholder");
    for (size_t i = 0; i < COUNT_OF(examples); i++)
      is_covered |= str_is(kind, examples[i].kind);
    if (!is_covered)
      fail_msg("no example of %.*s", STR_ARG(kind));
  }
}

TEST(masking_keeps_sizes_and_leaves_no_secret) {
  Arena arena = {0};
  for (size_t i = 0; i < COUNT_OF(examples); i++) {
    Buf text = {0};
    Str secret = write_example(&text, &examples[i]);
    Str plain = decoded(buf_str(&text), &arena);
    secrets_mask_all(text.data, text.size);
    secrets_mask_all((char *)plain.data, plain.size);
    assert_true(secret_is_mask(secret) && secret_is_placeholder(secret));
    assert_false(secrets_exist(buf_str(&text)));
    assert_str(decoded(buf_str(&text), &arena), plain.data);
    buf_free(&text);
  }
  arena_free(&arena);
}

/* `text` as a JSON string, with a third of its ASCII characters as \u escapes. */
static Str escaped_at_random(Str text, uint64_t *seed, Arena *arena) {
  Buf json = {0};
  buf_add_char(&json, '"');
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    if (c < ' ' || random_below(seed, 3) == 0)
      buf_printf(&json, random_below(seed, 2) ? "\\u%04x" : "\\u%04X", (unsigned)c);
    else
      buf_printf(&json, "%s%c", strchr("\"\\/", c) ? "\\" : "", c);
  }
  buf_add_char(&json, '"');
  Str kept = arena_str(arena, buf_str(&json));
  buf_free(&json);
  return kept;
}

TEST(escapes_change_neither_verdict_nor_mask) {
  Arena arena = {0};
  uint64_t seed = 3;
  for (size_t round = 0; round < 12 * COUNT_OF(examples); round++) {
    Buf example = {0};
    write_example(&example, &examples[round / 12]);
    Str plain = decoded(buf_str(&example), &arena);
    size_t levels = 1 + round % 3;
    Str text = plain;
    for (size_t level = 0; level < levels; level++)
      text = escaped_at_random(text, &seed, &arena);

    assert_true(secrets_exist(text));
    secrets_mask_all((char *)text.data, text.size);
    assert_false(secrets_exist(text));
    for (size_t level = 0; level < levels; level++)
      text = decoded(text, &arena);
    secrets_mask_all((char *)plain.data, plain.size);
    assert_str(text, plain.data);
    buf_free(&example);
    arena_reset(&arena);
  }
  assert_true(secret_is_placeholder(STR("\\u007b{token}}")));
  assert_false(secrets_exist(STR("AKIAIOSFODNN7\\u0045XAMPLE")));
  assert_false(secrets_exist(STR("la\\u0075" GITHUB)));
  arena_free(&arena);
}

/* Sends `text` in pieces of random sizes, and returns them joined again after masking. */
static Str stream_and_mask(Str text, uint64_t *seed, size_t *found, Arena *arena) {
  StreamMasks masks = {0};
  StreamScanner scanner = {.masks = &masks};
  VEC(Str) frames = {0};
  JsonDoc doc = {0};
  Buf buffer = {0};
  for (uint32_t longest = 1U << random_below(seed, 8); text.size; buffer.size = 0) {
    size_t size = 1 + random_below(seed, longest);
    size = MIN_OF(size, text.size);
    json_add_string(&buffer, (Str){text.data, size});
    text = str_after(text, size);
    VEC_PUSH(&frames, arena_str(arena, buf_str(&buffer)));
    stream_scanner_add(&scanner, STR("key"), (Str){buffer.data + 1, buffer.size - 2}, 0,
                       (Location){.frame = frames.count});
  }
  stream_scanner_finish(&scanner);
  *found = scanner.found.count;

  for (size_t i = 0; i < frames.count; i++) {
    Str frame = frames.items[i];
    *found += secrets_exist(frame);
    secrets_mask_all((char *)frame.data, frame.size);
    json_scan(&doc, frame);
    stream_masks_apply(&masks, i + 1, doc.nodes, (char *)frame.data);
    buf_add(&buffer, decoded(frame, arena));
  }
  Str joined = arena_str(arena, buf_str(&buffer));
  buf_free(&buffer);
  json_doc_free(&doc);
  VEC_FREE(&frames);
  stream_scanner_free(&scanner);
  stream_masks_free(&masks);
  return joined;
}

TEST(a_secret_in_pieces_is_found_once_and_masked_like_a_whole_one) {
  Arena arena = {0};
  uint64_t seed = 5;
  for (size_t round = 0; round < 30 * COUNT_OF(examples); round++) {
    Buf json = {0};
    write_example(&json, &examples[round / 30]);
    const char *lead_in = round % 2 ? "The key, which you asked for some time ago, is\n" : "";
    Str text =
        str_from(arena_printf(&arena, "%s%s", lead_in, decoded(buf_str(&json), &arena).data));
    for (size_t level = 0; level < round % 3; level++)
      text = escaped_at_random(text, &seed, &arena);

    size_t found;
    Str joined = stream_and_mask(text, &seed, &found, &arena);
    secrets_mask_all((char *)text.data, text.size);
    assert_str(joined, text.data);
    assert_int_equal(found, 1);
    buf_free(&json);
    arena_reset(&arena);
  }
  arena_free(&arena);
}

TEST(a_stream_of_ordinary_text_is_not_kept) {
  StreamScanner scanner = {0};
  Str piece = STR("Bearer of sk-learn, see https://");
  for (int i = 0; i < 1000; i++)
    stream_scanner_add(&scanner, STR("key"), piece, 0, (Location){0});
  assert_in_range(scanner.held_bytes, 1, 100);
  assert_int_equal(scanner.found.count, 0);
  stream_scanner_free(&scanner);
}

TEST(a_secret_starts_a_word) {
  const char *found[] = {GITHUB,       "a\\n" GITHUB, "\\u00e9" GITHUB,    "a%20" GITHUB,
                         "é" GITHUB,   "\\\\" GITHUB, "\033[1;31m" GITHUB, "a\\\\t" GITHUB,
                         "\xff" GITHUB};
  for (size_t i = 0; i < COUNT_OF(found); i++)
    assert_true(secrets_exist(str_from(found[i])));
  assert_false(secrets_exist(STR("lau" GITHUB)));
  assert_false(secrets_exist(STR("\\npm_" MIXED MIXED MIXED MIXED "1234")));
}

TEST(ordinary_text_is_no_secret) {
  const char *texts[] = {
      "",
      "sk",
      "task-0123456789abcdef0123456789abcdef01",
      "sk-learn-is-a-library-for-machine-learning-in-python",
      "hf_hub_download_with_a_very_long_name",
      "npm_config_registry and github_pat_expiry",
      "Bearer authentication-is-described-in-rfc-6750",
      "Authorization: Bearer ${ACCESS_TOKEN}",
      "AKIAIOSFODNN7EXAMPLE",
      "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
      "sk-ant-api03-put-your-own-key-in-here",
      "-----BEGIN PRIVATE KEY-----\\n...\\n-----END PRIVATE KEY-----",
      "-----BEGIN PUBLIC KEY-----\\n" MIXED MIXED MIXED MIXED MIXED MIXED,
      "postgres://user:password@db/app",
      "postgres://app:" MIXED "@localhost/app",
      "https://registry.invalid:8443/@scope/name",
      "eyJ" MIXED MIXED MIXED MIXED "==",
  };
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (secrets_exist(str_from(texts[i])))
      fail_msg("false alarm on %s", texts[i]);
}

TEST(encoded_data_is_no_secret) {
  const char *last_digits[] = {"+/", "-_"};
  for (size_t i = 0; i < COUNT_OF(last_digits); i++) {
    Buf digits = {0};
    Buf blob = {0};
    buf_printf(&digits, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%s",
               last_digits[i]);
    for (uint64_t seed = 1; blob.size < 4000000;)
      buf_add_char(&blob, digits.data[random_below(&seed, 64)]);
    assert_false(secrets_exist(buf_str(&blob)));
    buf_free(&blob);
    buf_free(&digits);
  }
}

TEST(placeholders) {
  const char *stand_ins[] = {"",           "test-token", "<redacted>", "{{token}}", "${API_KEY}",
                             "$API_KEY",   "[FILTERED]", "********",   "changeme",  "your_key_here",
                             "Bearer <t>", "token-1",    "secret"};
  const char *secrets[] = {GITHUB, "test-9f86d081884c7d659a2f", "hunter2", "correct-horse-battery",
                           "$2b$12$" MIXED};
  for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
    if (!secret_is_placeholder(str_from(stand_ins[i])))
      fail_msg("%s is a placeholder", stand_ins[i]);
  for (size_t i = 0; i < COUNT_OF(secrets); i++)
    if (secret_is_placeholder(str_from(secrets[i])))
      fail_msg("%s is no placeholder", secrets[i]);
}

TEST(equal_secrets_get_equal_masks_in_every_run) {
  char text[] = GITHUB " Bearer " GITHUB;
  secrets_mask_all(text, strlen(text));
  assert_string_equal(text, "REDACTEDxxxxxxxxxxxxxxxxxxxxxx27q4v9uond "
                            "Bearer REDACTEDxxxxxxxxxxxxxxxxxxxxxx27q4v9uond");
}

TEST(different_secrets_stay_different) {
  Map masks = {0};
  for (uint32_t number = 0; number < 20000; number++) {
    Buf text = {0};
    buf_printf(&text, "ghp_ThisIsNotARealGitHubToken111111%05u", number);
    secrets_mask_all(text.data, text.size);
    assert_true(secret_is_mask(buf_str(&text)));
    map_obtain(&masks, buf_str(&text), 0);
    buf_free(&text);
  }
  assert_int_equal(masks.count, 20000);
  map_free(&masks);
}

TEST(any_string_is_masked_in_its_own_spelling) {
  const char *pieces[] = {"a",       "7",       "-",    " ",    "/",
                          "\\/",     "\\n",     "\\\"", "\\\\", "\\u0041",
                          "\\u00E9", "\\u20ac", "é",    "€",    "\\ud83d\\ude00",
                          "😀"};
  Arena arena = {0};
  uint64_t seed = 7;
  for (int round = 0; round < 5000; round++) {
    Buf text = {0};
    buf_add_char(&text, '"');
    for (uint32_t count = random_below(&seed, 24); count > 0; count--)
      buf_add(&text, str_from(pieces[random_below(&seed, COUNT_OF(pieces))]));
    buf_add_char(&text, '"');
    Str plain = decoded(buf_str(&text), &arena);
    secret_mask(text.data + 1, text.size - 2);
    assert_int_equal(decoded(buf_str(&text), &arena).size, plain.size);
    assert_true(secret_is_placeholder((Str){text.data + 1, text.size - 2}));

    Str once = arena_str(&arena, buf_str(&text));
    secret_mask(text.data + 1, text.size - 2);
    assert_str(buf_str(&text), once.data);
    buf_free(&text);
    arena_reset(&arena);
  }
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_shape_is_found_exactly_on_any_thread),
      cmocka_unit_test(every_row_has_an_example),
      cmocka_unit_test(masking_keeps_sizes_and_leaves_no_secret),
      cmocka_unit_test(escapes_change_neither_verdict_nor_mask),
      cmocka_unit_test(a_secret_in_pieces_is_found_once_and_masked_like_a_whole_one),
      cmocka_unit_test(a_stream_of_ordinary_text_is_not_kept),
      cmocka_unit_test(a_secret_starts_a_word),
      cmocka_unit_test(ordinary_text_is_no_secret),
      cmocka_unit_test(encoded_data_is_no_secret),
      cmocka_unit_test(placeholders),
      cmocka_unit_test(equal_secrets_get_equal_masks_in_every_run),
      cmocka_unit_test(different_secrets_stay_different),
      cmocka_unit_test(any_string_is_masked_in_its_own_spelling),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
