/* What a reader hands on: one frame, or one other thing that happened, whatever the container. */
#pragma once

#include "json/node.h"

typedef enum { SIDE_NONE, SIDE_CLIENT, SIDE_BACKEND, SIDE_STDERR } Side;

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
 * points. A reader fills in only those two; a finding's location also names the frame there. */
typedef struct {
  uint64_t line; /* 0 when there is no location */
  uint32_t column;
  Side side;
  uint64_t frame; /* 0 when the location is in no frame */
} Location;

/* Something wrong with the bytes themselves. The `wire` pack turns it into a finding. */
typedef struct {
  const char *kind;   /* a static word, such as "duplicate-key"; NULL when there is no flaw */
  const char *detail; /* one clause that names the likely cause */
  const JsonNode *at; /* the value at fault within the item's frame, or NULL */
  bool lost_frame;    /* the bytes were probably meant as a frame, which is now missing */
} Flaw;

typedef enum {
  ITEM_FRAME,  /* `value`, perhaps with a flaw that did not stop it being read */
  ITEM_NOISE,  /* `text` that is no frame, with the flaw that says why */
  ITEM_STDERR, /* `text` */
  ITEM_EVENT,  /* the recorder's own: `value` is the record */
} ItemKind;

#define NO_TIME INT64_MIN

/* Everything that an item points to is borrowed from whoever produced it. */
typedef struct {
  ItemKind kind;
  Side side;
  Str conn; /* the name of its connection; empty when the record names none */
  Framing framing;
  uint64_t frame; /* counts ITEM_FRAMEs from 1; 0 for other kinds */
  int64_t time;   /* microseconds, or NO_TIME */
  size_t size;    /* wire bytes less framing; for a pretty-printed frame, the compact size */
  const JsonNode *value;
  uint64_t layout_id;     /* of `value`: see json_layout_id */
  const JsonNode *record; /* NULL for a bare frame */
  Str text;
  Str header; /* a frame's header lines as sent, where they are more than a plain Content-Length */
  Flaw flaw;

  Str source;              /* the file's text of the record or bare frame, which may span lines */
  Location start;          /* of `source` */
  bool value_is_in_source; /* false when the frame was decoded from text or base64 records */
} Item;

/* "client", "backend", "stderr"; NULL for SIDE_NONE. */
const char *side_name(Side side);
/* SIDE_NONE for any other name. */
Side side_from_name(Str name);
/* The other of client and backend; otherwise SIDE_NONE. */
Side side_peer(Side side);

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
