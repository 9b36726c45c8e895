/* What an HTTP proxy tells the writer. An *exchange* is one request and its response, and is given
 * as a series of parts, each with some bytes. The parts of different exchanges may be mixed. */
#pragma once

#include "base/buf.h"
#include "wire/item.h"

typedef enum {
  /* Of the request or the response. Its bytes are strings, each with its NUL: for a request the
   * method and the target, and then the name and the value of each header. */
  HTTP_HEAD,
  HTTP_BODY, /* some more of it, with its Content-Encoding but no transfer coding */
  HTTP_BODY_END,
  HTTP_FINISH, /* comes last; its bytes say what went wrong, if anything did */
} HttpPartKind;

/* Who ended an exchange before its response was complete. */
typedef enum { CUT_BY_NOBODY, CUT_BY_CLIENT, CUT_BY_BACKEND, CUT_BY_RECORDER } CutBy;

/* No larger than a TapEvent, with which it shares a journal's entries. */
typedef struct {
  uint64_t exchange;
  HttpPartKind kind : 4;
  Side side : 4;
  CutBy cut_by : 4;
  bool has_more : 1; /* the rest of its bytes come with a copy of this part */
  uint16_t status;   /* of a response's head; in a finish, of the proxy's own answer, or 0 */
} HttpPart;

/* Takes the next string, with its NUL, off the bytes of a head. */
static inline Str http_head_next(Str *head) {
  Str text = str_from(head->data);
  *head = str_after(*head, text.size + 1);
  return text;
}

typedef enum {
  DECODE_MORE,       /* call again */
  DECODE_UNFINISHED, /* all the input is used, and the encoded data goes on */
  DECODE_FINISHED,   /* all the input is used, and the encoded data may end here */
  DECODE_FAILED,
} DecodeStatus;

/* Undoes a Content-Encoding. The proxy provides it, so that no other program needs its libraries.
 */
typedef struct {
  /* `encoding` is in lower case. NULL when it is unknown. */
  void *(*open)(Str encoding);
  /* Takes some of `input`, and appends a bounded amount to `output`. */
  DecodeStatus (*decode)(void *state, Str *input, Buf *output);
  void (*close)(void *state);
} ContentDecoder;
