/* Names what is wrong with a message's bytes. rules/wire/pack.rules gives each kind its rule. */
#pragma once

#include "wire/item.h"
#include "json/scan.h"

#define FLAW_NOISE "noise"
#define FLAW_MORE_NOISE "more-noise" /* goes on from a flaw that has been reported */
#define FLAW_INVALID_JSON "invalid-json"
#define FLAW_TRUNCATED "truncated"
#define FLAW_UNFINISHED "unfinished" /* the stream ends inside a message, for no known reason */
#define FLAW_TORN "torn"             /* the same, but the sender was killed or the trace is cut */
#define FLAW_SPLICED "spliced"
#define FLAW_PRETTY "pretty-printed"
#define FLAW_BOM "bom"
#define FLAW_UTF8 "invalid-utf8"
#define FLAW_DUPLICATE_KEY "duplicate-key"
#define FLAW_HEADER "header"
#define FLAW_LENGTH "length"
#define FLAW_CHARSET "charset"
#define FLAW_NO_NEWLINE "no-newline"
#define FLAW_CRLF "crlf"
#define FLAW_BLANK_LINE "blank-line"
#define FLAW_GAP "gap"
#define FLAW_CLIPPED "clipped"         /* a log has only a part of the message */
#define FLAW_PLACEHOLDER "placeholder" /* the detail is the text that stands for hidden values */
#define FLAW_TITLE "title"

static inline bool flaw_is_placeholder(const Flaw *flaw) {
  return flaw->kind && strcmp(flaw->kind, FLAW_PLACEHOLDER) == 0;
}

/* The functions here write a flaw's detail into `detail`, replacing what it held. */

Flaw flaw_new(Buf *detail, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Of what the scanner noticed, that which lies within `frame`. Either may be NULL. */
Flaw flaw_of_frame(Buf *detail, const JsonNode *frame, const char *bad_utf8,
                   const JsonNode *repeated);

/* Of a frame in which `placeholder` stands for hidden values. As the name of a member, it stands
 * for any members, and then the frame also counts as lost: it may have said anything. */
Flaw flaw_of_placeholder(Buf *detail, const JsonNode *frame, Str placeholder);

/* Of the lines before a Content-Length body, the empty one included. */
Flaw flaw_of_header(Buf *detail, Str header);

/* Of a message whose JSON stops after `size` bytes. */
Flaw flaw_of_cut(Buf *detail, const char *kind, size_t size);

/* Of a message that another starts in, after `size` bytes. */
Flaw flaw_of_splice(Buf *detail, size_t size);

/* Of a line that ends before its JSON does. */
Flaw flaw_of_short_line(Buf *detail, Str text);

/* Of bytes that are JSON in a form that nobody reads, such as UTF-16; otherwise none. */
Flaw flaw_of_encoding(Str bytes);

/* Of `text`, which `doc` found to be invalid. */
Flaw flaw_of_syntax(Buf *detail, const JsonDoc *doc, Str text);

/* Of an HTTP body or an SSE event that is no JSON. */
Flaw flaw_of_body(Buf *detail, Str text);

/* Whether `line` has the form "Name: value", in ASCII, and ends in CRLF. */
bool is_header_field(Str line);
