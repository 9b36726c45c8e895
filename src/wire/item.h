/* The model of src/wire, and the one type in which a conversation travels through the programs.
 *
 *     bytes of a file -> records -> items -> the checker, and the views
 *
 * A *record* (record.h) is one entry of a trace: a frame, some bytes, or an event. How the bytes
 * were divided among records is an accident of timing, so the assembler (assembler.h) joins them
 * and cuts them again into *items*. An item is one whole thing that happened:
 *
 *   - a *frame*, which is a message whose JSON could be read;
 *   - *noise*, which is bytes on the wire that are no frame, with a *flaw* that names the cause;
 *   - some text on the backend's stderr; or
 *   - an *event* that the recorder saw, such as the backend's exit.
 *
 * Each item carries its exact bytes, its sender, its time, its location in the file and its
 * *connection*, which is one client talking to one backend. An input may hold many connections.
 *
 * Below the assembler, stream.h keeps one direction's unfinished bytes, framer.h finds where a
 * message ends, and classify.h decides what the bytes are and what is wrong with them. Over HTTP
 * none of that is needed: a body or an SSE event (sse.h) is one message, and the requests and
 * responses around them are events (http.h). */
#pragma once

#include "json/node.h"

typedef enum { SIDE_NONE, SIDE_CLIENT, SIDE_BACKEND, SIDE_STDERR } Side;

/* The other of client and backend; otherwise SIDE_NONE. */
static inline Side side_peer(Side side) {
  return side == SIDE_CLIENT ? SIDE_BACKEND : side == SIDE_BACKEND ? SIDE_CLIENT : SIDE_NONE;
}

typedef enum {
  FRAMING_AUTO, /* as a setting: decide per message. On an item: not known, as for a bare frame */
  FRAMING_LINES,
  FRAMING_CONTENT_LENGTH,
  FRAMING_U32BE,
} Framing;

/* The container. All but the first three hold bare frames, which have no direction. */
typedef enum {
  FORM_TRACE,    /* records, after a recorder's header */
  FORM_RECORDS,  /* records alone, one after another or in an array */
  FORM_FIXTURE,  /* {"fixture_version":1,"frames":[...]} */
  FORM_LINES,    /* bare frames, one after another */
  FORM_ARRAY,    /* an array of bare frames */
  FORM_DOCUMENT, /* a single bare frame */
} Form;

typedef enum {
  ENDING_UNKNOWN, /* the input does not say, as in most fixtures */
  ENDING_WHOLE,   /* an exit or close event */
  ENDING_CUT,     /* a header and no such event, or a file that stops inside a record */
} Ending;

/* A place in a file's text, after decompression. Lines and columns count from 1, columns in code
 * points. A reader fills in only those two; a finding's location also names the sender, the
 * connection and the frame there. */
typedef struct {
  uint64_t line; /* 0 when there is no location */
  uint32_t column;
  Side side : 4;
  uint32_t connection : 28;
  uint64_t frame; /* 0 when the location is in no frame */
} Location;

/* A frame that was put together from the parts of a log's entry is not in the file as it stands. A
 * map says where each stretch of its text came from. */
typedef struct {
  size_t offset; /* in the frame's text. The part goes on to the next one's */
  Location start;
  bool is_copied; /* false for text that the file does not have, all of which lies at `start` */
} SourcePart;

typedef struct {
  const SourcePart *parts; /* in order; the first has the offset 0 */
  size_t count;
} SourceMap;

/* Something wrong with the bytes themselves. The `wire` pack turns it into a finding. */
typedef struct {
  const char *kind;    /* a static word, such as "duplicate-key"; NULL when there is no flaw */
  const char *detail;  /* one clause that names the likely cause */
  const JsonNode *at;  /* the value at fault within the item's frame, or NULL */
  bool lost_frame;     /* the bytes were probably meant as a frame, which is now missing */
  bool starts_overlap; /* from here on, the connection may have another's messages among its own */
} Flaw;

typedef enum {
  EVENT_UNKNOWN,
  EVENT_STALL,
  EVENT_EOF,
  EVENT_BROKEN, /* the receiver of this direction takes no more */
  EVENT_SIGNAL,
  EVENT_DIED, /* a log says that the backend ended by itself. More may follow */
  EVENT_EXIT,
  EVENT_KILLED,
  EVENT_CLOSE,
  EVENT_NO_MORE,   /* "end": the input has no more of this connection, and does not say why */
  EVENT_GAP,       /* messages are missing here: see gap.h */
  EVENT_UNORDERED, /* the recorder may log a reply ahead of its request */
  EVENT_ORIGIN,    /* the frames were exported from a container of this `form` */
  EVENT_HEADER,    /* no event, but the header of a trace: only on an ITEM_RECORD */
  /* Of an HTTP exchange: see http.h. */
  EVENT_REQUEST,
  EVENT_RESPONSE,
  EVENT_OMITTED,
  EVENT_FINISH,
  EVENT_BODY, /* a body or an SSE event that is no message, such as an error page */
} EventKind;

static inline bool event_is_ending(EventKind event) {
  return event == EVENT_EXIT || event == EVENT_KILLED || event == EVENT_CLOSE;
}

/* Whether nothing more is to come on a named connection. */
static inline bool event_is_last(EventKind event) {
  return event_is_ending(event) || event == EVENT_NO_MORE;
}

typedef enum {
  ITEM_FRAME,  /* `value`, perhaps with a flaw that did not stop it being read */
  ITEM_NOISE,  /* `text` that is no frame, with the flaw that says why */
  ITEM_STDERR, /* `text` */
  ITEM_EVENT,  /* the recorder's own: `value` is the record */
  /* A record that rules do not see, given only to a caller that asks (see Giving): the `text` of
   * one that holds bytes, or the `value` of a header or of another event. */
  ITEM_RECORD,
} ItemKind;

#define NO_TIME INT64_MIN

/* Where an item stands in HTTP. All zero for any other transport. */
typedef struct {
  uint32_t exchange; /* from 1 */
  uint16_t status;   /* of the response, once that has come; 0 on what the client sent */
  bool is_shared;    /* the exchange names no session, and may be another client's */
} HttpPlace;

/* Everything that an item points to is borrowed from whoever produced it. */
typedef struct {
  ItemKind kind;
  Side side;
  Framing framing;
  EventKind event;
  int64_t time; /* microseconds, or NO_TIME */

  uint64_t frame;            /* counts the ITEM_FRAMEs of the input from 1; 0 for other kinds */
  uint64_t frames_elsewhere; /* how many of those were on other connections; the checker sets it */
  Str conn;                  /* the name of its connection; empty when the record names none */
  uint32_t connection;       /* 0 for that one; named ones count from 1, in order of appearance */
  /* The name is from the member "child". Views keep such connections apart, but they are checked
   * as the one that has no name, and it is the pack's `state per` that separates their state. */
  bool is_child;

  bool is_derived; /* it is no record of the file: it was cut from a stream, or copied from an event
                      for all connections */
  bool is_pretty;  /* `value` spans lines of the file, and stands for its compact form */
  bool is_foreign; /* `record` is another recorder's, so its members are not those of format 1 */
  bool value_is_in_source; /* false when the frame was decoded from text or base64 records */

  HttpPlace http;

  const JsonNode *value;
  size_t size; /* wire bytes less framing; for a pretty-printed frame, the compact size */
  /* The bytes as they were sent. A frame has them, with `value` inside, only if it was cut from a
   * stream; item_add_wire gives them in either case. */
  Str text;
  Str header; /* a frame's header lines as sent, where they are more than a plain Content-Length */
  Flaw flaw;

  const JsonNode *record; /* the one in which it ends; NULL for a bare frame */
  Str source;             /* the file's text of the record or bare frame, which may span lines */
  Location start;         /* of `source` */
  const SourceMap *map;   /* NULL unless `source` is a frame from a log, and not the file's text */
} Item;

/* Whether it is bytes that the client or the backend sent. */
static inline bool item_is_traffic(const Item *item) {
  return item->kind == ITEM_FRAME || (item->text.size && side_peer(item->side) != SIDE_NONE);
}

/* The connection whose streams and state the item uses: see is_child. */
static inline uint32_t item_owner(const Item *item) {
  return item->is_child ? 0 : item->connection;
}

/* Where it starts, as a finding would say. */
static inline Location item_location(const Item *item) {
  return (Location){item->start.line, item->start.column, item->side, item->connection,
                    item->frame};
}

/* How a connection is shown, and named on a command line: "-" for the one that has no name. */
static inline Str connection_label(Str conn) {
  return conn.size ? conn : STR("-");
}

/* "client", "backend", "stderr"; NULL for SIDE_NONE. */
const char *side_name(Side side);
/* SIDE_NONE for any other name. */
Side side_from_name(Str name);

/* "auto", "lines", "content-length", "u32be". */
const char *framing_name(Framing framing);
bool framing_from_name(Str name, Framing *framing);

const char *form_name(Form form);
const char *ending_name(Ending ending);

/* Orders as memcmp does. */
int location_compare(Location a, Location b);

/* Where `text` ends, when it starts at `start`. */
Location location_after(Location start, Str text);

/* A copy that borrows from `arena` alone. */
Item item_copy(const Item *item, Arena *arena);
