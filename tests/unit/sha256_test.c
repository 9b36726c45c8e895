#include "unit.h"

#include "base/buf.h"
#include "base/sha256.h"

static void assert_digest(Str message, const char *expected) {
  unsigned char digest[SHA256_BYTES];
  sha256(message, digest);
  Buf hex = {0};
  for (size_t i = 0; i < sizeof digest; i++)
    buf_printf(&hex, "%02x", digest[i]);
  assert_string_equal(buf_cstr(&hex), expected);
  buf_free(&hex);
}

/* The padding needs a block of its own from 56 bytes on. The digests are those of sha256sum. */
TEST(sizes_around_the_end_of_a_block) {
  char text[1000];
  memset(text, 'a', sizeof text);
  assert_digest((Str){text, 0}, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  assert_digest((Str){text, 55},
                "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318");
  assert_digest((Str){text, 56},
                "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a");
  assert_digest((Str){text, 63},
                "7d3e74a05d7db15bce4ad9ec0658ea98e3f06eeecf16b4c6fff2da457ddc2f34");
  assert_digest((Str){text, 64},
                "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb");
  assert_digest((Str){text, 1000},
                "41edece42d63e8d9bf515a9ba6932e1c20cbc9f5a5d134645adb5db1b9737ea3");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_around_the_end_of_a_block)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
