#include "read/decoder.h"

#include <errno.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/limits.h"
#include "base/mem.h"
#include "base/utf8.h"

enum {
  CHUNK_SIZE = 128 * 1024, /* the most that a zstd block holds */
  MAGIC_SIZE = 4,
  BLOCK_HEADER_SIZE = 3,
  MOST_CHUNKS_TO_CHECKSUM = 256,
};

static bool give_up(Decoder *decoder, const char *problem, const char *detail) {
  decoder->state = TEXT_FAILED;
  buf_printf(&decoder->problem, "%s%s", problem, detail);
  return false;
}

static bool read_source(Decoder *decoder, Buf *out) {
  if (decoder->state != TEXT_GOES_ON)
    return false;
  ssize_t got = byte_source_read(&decoder->source, buf_reserve(out, CHUNK_SIZE), CHUNK_SIZE);
  if (got < 0)
    return give_up(decoder, "cannot read: ", strerror(errno));
  if (got == 0)
    decoder->state = decoder->source.is_mid_frame ? TEXT_CUT : TEXT_ENDED;
  out->size += (size_t)got;
  return got > 0;
}

static bool give_up_on_zstd(Decoder *decoder, size_t error) {
  ZSTD_ErrorCode code = ZSTD_getErrorCode(error);
  if (code == ZSTD_error_memory_allocation)
    mem_exhausted();
  if (code == ZSTD_error_frameParameter_windowTooLarge)
    return give_up(decoder, "over the zstd window limit of 128 MiB", "");
  return give_up(decoder, "the zstd data is damaged: ",
                 code == ZSTD_error_prefix_unknown ? "a frame does not start as one should"
                                                   : ZSTD_getErrorName(error));
}

/* A call to zstd that meets damage returns no output at all. So it is given one block at a time,
 * and the text before the damage is not lost. */
static size_t safe_input_size(const Decoder *decoder) {
  if (decoder->zstd_has_output)
    return 0;
  return decoder->zstd_wants > BLOCK_HEADER_SIZE ? decoder->zstd_wants - BLOCK_HEADER_SIZE : 1;
}

static bool decompress_step(Decoder *decoder, Buf *out) {
  if (decoder->packed_at == decoder->packed.size && !decoder->zstd_has_output) {
    decoder->packed_at = decoder->packed.size = 0;
    if (!read_source(decoder, &decoder->packed))
      return false;
  }
  Str packed = str_after(buf_str(&decoder->packed), decoder->packed_at);
  ZSTD_inBuffer from = {packed.data, MIN_OF(packed.size, safe_input_size(decoder)), 0};
  ZSTD_outBuffer to = {buf_reserve(out, CHUNK_SIZE), CHUNK_SIZE, 0};
  size_t wants = ZSTD_decompressStream(decoder->zstd, &to, &from);
  if (ZSTD_isError(wants))
    return give_up_on_zstd(decoder, wants);
  decoder->packed_at += from.pos;
  out->size += to.pos;
  decoder->zstd_wants = wants;
  decoder->zstd_has_output = wants != 0 && to.pos == to.size;
  decoder->source.is_mid_frame = wants != 0;
  return true;
}

static bool unpack(Decoder *decoder, Buf *out) {
  size_t before = out->size;
  if (decoder->zstd) {
    while (out->size == before)
      if (decoder->state != TEXT_GOES_ON || !decompress_step(decoder, out))
        return false;
    return true;
  }
  buf_add(out, buf_str(&decoder->packed));
  decoder->packed.size = 0;
  return out->size > before || read_source(decoder, out);
}

static bool is_skippable_frame(Str start) {
  return start.size >= MAGIC_SIZE && (start.data[0] & 0xF0) == 0x50 &&
         str_starts_with(str_after(start, 1), STR("\x2A\x4D\x18"));
}

/* A magic number with one wrong byte counts, so that such a file is reported as damaged instead
 * of being skipped as no JSON. No UTF-8 text comes that close. */
static bool is_zstd(Str start) {
  Str magic = STR("\x28\xB5\x2F\xFD");
  size_t matches = 0;
  for (size_t i = 0; i < MIN_OF(start.size, magic.size); i++)
    matches += start.data[i] == magic.data[i];
  return matches >= magic.size - 1 || is_skippable_frame(start);
}

static const char *other_compression(Str start) {
  static const struct {
    const char *magic, *name;
  } known[] = {{"\x1F\x8B", "gzip"}, {"\xFD\x37zX", "xz"}, {"BZh9", "bzip2"}};
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (str_starts_with(start, str_from(known[i].magic)))
      return known[i].name;
  return NULL;
}

static void detect_compression(Decoder *decoder) {
  while (decoder->packed.size < MAGIC_SIZE && read_source(decoder, &decoder->packed))
    continue;
  const char *other = other_compression(buf_str(&decoder->packed));
  if (other) {
    decoder->packed.size = 0;
    give_up(decoder, other, " data, but only zstd is read: decompress it first");
  } else if (is_zstd(buf_str(&decoder->packed))) {
    decoder->zstd = ZSTD_createDCtx();
    if (!decoder->zstd)
      mem_exhausted();
    ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, LIMIT_ZSTD_WINDOW_LOG);
  }
}

/* By the byte order mark or, failing that, by the NULs beside the first two characters. */
static Encoding encoding_of(Str start) {
  if (start.size < MAGIC_SIZE)
    return ENCODING_UTF8;
  const char *byte = start.data;
  if (str_starts_with(start, STR("\xFF\xFE")) || (byte[0] && !byte[1] && byte[2] && !byte[3]))
    return ENCODING_UTF16LE;
  if (str_starts_with(start, STR("\xFE\xFF")) || (!byte[0] && byte[1] && !byte[2] && byte[3]))
    return ENCODING_UTF16BE;
  return ENCODING_UTF8;
}

static void detect_format(Decoder *decoder) {
  detect_compression(decoder);
  while (decoder->undecoded.size < MAGIC_SIZE && unpack(decoder, &decoder->undecoded))
    continue;
  Str start = buf_str(&decoder->undecoded);
  decoder->encoding = encoding_of(start);
  if (str_starts_with(start, STR("\xFF\xFE\0\0")) || str_starts_with(start, STR("\0\0\xFE\xFF"))) {
    decoder->undecoded.size = 0;
    give_up(decoder, "the text is UTF-32: save it as UTF-8", "");
  }
}

static uint32_t unit_at(const Decoder *decoder, size_t at) {
  const unsigned char *bytes = (const unsigned char *)decoder->undecoded.data + at;
  bool is_big = decoder->encoding == ENCODING_UTF16BE;
  return (uint32_t)bytes[!is_big] << 8 | bytes[is_big];
}

/* A lone surrogate becomes invalid UTF-8, which the scanner then points out. */
static void convert_utf16(Decoder *decoder, Buf *out) {
  size_t at = 0;
  for (; at + 2 <= decoder->undecoded.size; at += 2) {
    uint32_t character = unit_at(decoder, at);
    if ((character & 0xFC00) == 0xD800) {
      if (at + 4 > decoder->undecoded.size)
        break;
      uint32_t low = unit_at(decoder, at + 2);
      if ((low & 0xFC00) == 0xDC00) {
        character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
        at += 2;
      }
    }
    size_t size = utf8_encode(character, buf_reserve(out, UTF8_MAX_BYTES));
    out->size += size;
  }
  buf_drop(&decoder->undecoded, at);
}

static void read_utf16(Decoder *decoder, Buf *out) {
  size_t before = out->size;
  do
    convert_utf16(decoder, out);
  while (out->size == before && unpack(decoder, &decoder->undecoded));
  if (out->size == before && decoder->undecoded.size && decoder->state == TEXT_ENDED)
    decoder->state = TEXT_CUT;
}

bool decoder_read(Decoder *decoder, Buf *out) {
  size_t before = out->size;
  if (decoder->encoding == ENCODING_UNKNOWN)
    detect_format(decoder);
  if (decoder->encoding != ENCODING_UTF8) {
    read_utf16(decoder, out);
  } else if (decoder->undecoded.size) {
    buf_add(out, buf_str(&decoder->undecoded));
    buf_free(&decoder->undecoded);
  } else {
    unpack(decoder, out);
  }
  decoder->text_bytes += out->size - before;
  return out->size > before;
}

bool decoder_finds_damage(Decoder *decoder) {
  decoder->source.options.follow = false;
  if (!decoder->source.is_regular && decoder->source.fd >= 0)
    return false; /* a pipe might keep us waiting */
  Buf ignored = {0};
  for (size_t total = 0; total < (size_t)MOST_CHUNKS_TO_CHECKSUM * CHUNK_SIZE; ignored.size = 0) {
    if (decoder->state != TEXT_GOES_ON || !decoder->source.is_mid_frame ||
        !decompress_step(decoder, &ignored))
      break;
    total += ignored.size;
  }
  buf_free(&ignored);
  return decoder->zstd && decoder->state == TEXT_FAILED;
}

void decoder_close(Decoder *decoder) {
  ZSTD_freeDCtx(decoder->zstd);
  buf_free(&decoder->packed);
  buf_free(&decoder->undecoded);
  buf_free(&decoder->problem);
  byte_source_close(&decoder->source);
}
