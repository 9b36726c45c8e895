#include "http/decoder.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "base/mem.h"

enum {
  STEP_BYTES = 64 << 10,
  ZLIB_OR_GZIP = 32,    /* added to the window's bits, it has zlib accept either header */
  ZSTD_WINDOW_LOG = 23, /* the most that RFC 9659 allows in HTTP */
};

/* One of the three is in use. */
typedef struct {
  BrotliDecoderState *brotli;
  ZSTD_DCtx *zstd;
  z_stream zlib;
} Decoding;

/* Each step takes from `input` and fills some of `room`, which is left with its unused size. */
typedef struct {
  const uint8_t *input;
  size_t input_size;
  uint8_t *room;
  size_t room_size;
} DecodeStep;

static void *open_decoding(Str encoding) {
  Decoding *decoding = MEM_NEW(Decoding);
  bool has_memory;
  if (str_is(encoding, "br")) {
    decoding->brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    has_memory = decoding->brotli;
  } else if (str_is(encoding, "zstd")) {
    decoding->zstd = ZSTD_createDCtx();
    has_memory = decoding->zstd;
    if (has_memory)
      ZSTD_DCtx_setParameter(decoding->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
  } else if (str_is(encoding, "gzip") || str_is(encoding, "x-gzip") ||
             str_is(encoding, "deflate")) {
    has_memory = inflateInit2(&decoding->zlib, MAX_WBITS + ZLIB_OR_GZIP) == Z_OK;
  } else {
    free(decoding);
    return NULL;
  }
  if (!has_memory)
    mem_exhausted();
  return decoding;
}

static void close_decoding(void *state) {
  Decoding *decoding = state;
  if (decoding->brotli)
    BrotliDecoderDestroyInstance(decoding->brotli);
  else if (decoding->zstd)
    ZSTD_freeDCtx(decoding->zstd);
  else
    inflateEnd(&decoding->zlib);
  free(decoding);
}

static DecodeStatus step_brotli(BrotliDecoderState *brotli, DecodeStep *step) {
  BrotliDecoderResult result = BrotliDecoderDecompressStream(
      brotli, &step->input_size, &step->input, &step->room_size, &step->room, NULL);
  if (result == BROTLI_DECODER_RESULT_SUCCESS)
    return step->input_size ? DECODE_FAILED : DECODE_FINISHED;
  return result == BROTLI_DECODER_RESULT_ERROR ? DECODE_FAILED : DECODE_UNFINISHED;
}

static DecodeStatus step_zstd(ZSTD_DCtx *zstd, DecodeStep *step) {
  ZSTD_inBuffer input = {step->input, step->input_size, 0};
  ZSTD_outBuffer output = {step->room, step->room_size, 0};
  size_t wanted = ZSTD_decompressStream(zstd, &output, &input);
  step->input_size -= input.pos;
  step->room_size -= output.pos;
  return ZSTD_isError(wanted) ? DECODE_FAILED : wanted ? DECODE_UNFINISHED : DECODE_FINISHED;
}

static DecodeStatus step_zlib(z_stream *zlib, DecodeStep *step) {
  zlib->next_in = step->input;
  zlib->avail_in = (uInt)step->input_size;
  zlib->next_out = step->room;
  zlib->avail_out = (uInt)step->room_size;
  int result = inflate(zlib, Z_NO_FLUSH);
  step->input_size = zlib->avail_in;
  step->room_size = zlib->avail_out;
  /* Another gzip member may follow, as from a server that compresses each event by itself. */
  if (result == Z_STREAM_END)
    return inflateReset(zlib) == Z_OK ? DECODE_FINISHED : DECODE_FAILED;
  return result == Z_OK || result == Z_BUF_ERROR ? DECODE_UNFINISHED : DECODE_FAILED;
}

static DecodeStatus decode(void *state, Str *input, Buf *output) {
  Decoding *decoding = state;
  DecodeStep step = {(const uint8_t *)input->data, input->size,
                     (uint8_t *)buf_reserve(output, STEP_BYTES), STEP_BYTES};
  DecodeStatus status = decoding->brotli ? step_brotli(decoding->brotli, &step)
                        : decoding->zstd ? step_zstd(decoding->zstd, &step)
                                         : step_zlib(&decoding->zlib, &step);
  *input = str_after(*input, input->size - step.input_size);
  output->size += STEP_BYTES - step.room_size;
  bool may_hold_output =
      status == DECODE_UNFINISHED &&
      (!step.room_size || (decoding->brotli && BrotliDecoderHasMoreOutput(decoding->brotli)));
  return status != DECODE_FAILED && (input->size || may_hold_output) ? DECODE_MORE : status;
}

const ContentDecoder http_decoder = {open_decoding, decode, close_decoding};
