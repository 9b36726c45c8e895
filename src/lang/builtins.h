/* The names that the language itself provides. The engine gives them their meaning. */
#pragma once

#include "lang/source.h"

typedef enum {
  FACT_SIDE,
  FACT_PEER,
  FACT_TIME,
  FACT_FRAME_NUMBER,
  FACT_FRAME_SIZE,
  FACT_RECORD,
  FACT_FRAMING,
  FACT_FRAME_HEADER,
  FACT_FORM,
  FACT_CAUSAL,
  FACT_ENDING,
  FACT_ERRORS_RAISED,
  FACT_STDERR_TAIL,
  FACT_HTTP_EXCHANGE,
  FACT_HTTP_SHARED,
} Fact;

typedef enum {
  FUNCTION_LEN,
  FUNCTION_BYTES,
  FUNCTION_DEPTH,
  FUNCTION_TYPE,
  FUNCTION_JSON,
  FUNCTION_NUMBER,
  FUNCTION_CAPTURED,
  FUNCTION_FRAMES_FROM,
  FUNCTION_STARTS_WITH,
  FUNCTION_ENDS_WITH,
  FUNCTION_CONTAINS,
  FUNCTION_LOWER,
  FUNCTION_TRIM,
  FUNCTION_WITHOUT_SPACE,
  FUNCTION_FROM_BASE64,
  FUNCTION_JOIN,
  FUNCTION_SPLIT,
  FUNCTION_SUM,
  FUNCTION_MIN,
  FUNCTION_MAX,
  FUNCTION_RANGE,
  FUNCTION_INDEX_OF,
  FUNCTION_DISTINCT,
  FUNCTION_HASH,
  FUNCTION_FINGERPRINT,
  FUNCTION_TIMESTAMP,
  FUNCTION_FRAMES_LOST,
  FUNCTION_LOST_SINCE,
  FUNCTION_UNLISTED, /* its two arguments become one EXPR_IS when the pack loads */
  FUNCTION_SCHEMA,
  FUNCTION_CONFORMS,
  FUNCTION_WELL_FORMED,
  FUNCTION_SORTED,
  FUNCTION_NESTED,
  FUNCTION_TEXT_LINES,
  FUNCTION_TEXT_WIDTH,
  FUNCTION_TEXT_OFFSET,
  FUNCTION_TEXT_SLICE,
  FUNCTION_CODE_UNITS,
  FUNCTION_METHOD_NAMES, /* becomes a constant when the pack loads */
} Function;

typedef enum {
  MARK_LABEL,   /* `text` names the frame; a later label replaces an earlier one */
  MARK_ABOUT,   /* `text` names what the frame is about, such as a tool; a later one replaces it */
  MARK_REQUEST, /* `text` is an opaque key, which its MARK_REPLY will have; `node` may hold it */
  MARK_REPLY,   /* likewise */
  MARK_STREAM,  /* `text` is the stream's opaque key; `node`, if any, holds this piece's words */
  MARK_PIECE,   /* `node` holds the next part of the text whose key is `text`; NULL ends it */
  MARK_ID,      /* `node` holds an id, and `text` says of which kind */
  MARK_CLOCK,   /* `node` holds a time or a duration, which differs from run to run */
  MARK_SECRET,  /* `node` holds a secret, whatever its shape */
  MARK_COUNTER, /* `node` holds the frame's number in the count whose key is `text` */
  MARK_CITES,   /* `node` holds the number that another frame has in that count */
  MARK_NAME,    /* `node` holds the name of the list element that it lies in */

  /* For the commands that take part in a conversation. */
  MARK_OPENS,      /* `text` is the opaque key of work that goes on after this frame */
  MARK_ENDS,       /* that work, or the request with this key, is over */
  MARK_TOPIC,      /* `text` is an opaque key, which the client's cause and its effects share */
  MARK_LAST,       /* the client's last word, after which the backend leaves */
  MARK_MOVABLE,    /* the client may send it at another moment, and more than once */
  MARK_CANCEL,     /* `text` is a frame with which the client may call this one's work off */
  MARK_ANSWER,     /* `text` is a frame that answers this one, and needs no recording */
  MARK_REFUSAL,    /* `text` is a frame that turns this one down */
  MARK_INCIDENTAL, /* `node` makes no difference to what is asked */
  MARK_PID,        /* `node` holds the client's process id */

  MARK_GAUGE, /* goes to the observer of a check, never into a description */
} MarkKind;

/* Whether the mark's first argument is a value of the frame, and not a text or a key. */
static inline bool mark_starts_with_path(MarkKind kind) {
  return kind == MARK_CLOCK || kind == MARK_SECRET || kind == MARK_NAME ||
         kind == MARK_INCIDENTAL || kind == MARK_PID;
}

/* In the order in which the prelude declares them. */
typedef enum {
  EVENT_FRAME,
  EVENT_FLAW,
  EVENT_RECORDER,
  EVENT_SECRET,
  EVENT_DESCRIBE,
  EVENT_END,
  EVENT_SETTLE,
  EVENT_COUNT,
} BuiltinEvent;

enum { PARAMETERS_MAX = 12, MARK_ARGUMENTS_MAX = 3 };

/* The kinds of value that are told apart when a pack loads. */
enum {
  KIND_NULL = 1,
  KIND_BOOLEAN = 2,
  KIND_NUMBER = 4,
  KIND_STRING = 8,
  KIND_LIST = 16,   /* or a JSON array */
  KIND_OBJECT = 32, /* or a row, or a table */
  KIND_ANY = 63,
  KIND_CONTAINER = KIND_LIST | KIND_OBJECT,
};

typedef struct {
  const char *name; /* NULL ends a table */
  unsigned char least_arguments, most_arguments;
  unsigned char gives;    /* KIND_ bits; none stands for any */
  unsigned char takes[2]; /* likewise, of the first two arguments */
  bool needs_check;       /* it means nothing for one frame alone, as in `detect` */
} Builtin;

/* Indexed by Fact, Function and MarkKind. */
extern const Builtin builtin_facts[];
extern const Builtin builtin_functions[];
extern const Builtin builtin_marks[];

/* The index of `name` in one of those tables, or -1. */
int builtin_find(const Builtin *table, Str name);

/* Declares the built-in events and constants, which every pack sees. */
extern const SourceFile builtin_prelude;
