/* Finds where the messages in one direction's bytes end, in whatever pieces the bytes come. It
 * keeps none of them, so the caller decides how much of an unfinished message to hold. */
#pragma once

#include "wire/item.h"

/* How the bytes taken since the end of the previous message divide. */
typedef struct {
  Framing framing;      /* FRAMING_AUTO until that is known */
  uint64_t size;        /* all of them: header, body, and a line's LF */
  uint64_t header_size; /* where the body starts */
  uint64_t body_size;   /* of a line, less its LF; otherwise as the header declares it */
  uint64_t stray_size;  /* bytes that ran into a Content-Length header, counted as part of it */
  bool has_length;      /* the header declares one */
  bool is_plain;        /* framer_add_message would frame the body in just this way */
} MessageSizes;

typedef enum { FRAMER_START, FRAMER_LINE, FRAMER_HEADER, FRAMER_PREFIX, FRAMER_BODY } FramerPhase;

/* Start with only `setting` set. */
typedef struct {
  Framing setting;
  MessageSizes message;
  FramerPhase phase;
  uint64_t line_size;
  char head[8], tail[56]; /* the first and the latest bytes of the current line */
} Framer;

/* Takes bytes off the front of `bytes`, up to the end of the current message. True when that end
 * was reached: `framer->message` then describes the whole message, until the next call. */
bool framer_take(Framer *framer, Str *bytes);

/* Appends `body` with the plain framing. FRAMING_AUTO gives a line. */
void framer_add_message(Buf *out, Framing framing, Str body);
