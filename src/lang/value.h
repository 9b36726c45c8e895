/* A value of the rule language. It borrows what it points to, unless state holds it. */
#pragma once

#include "json/node.h"

typedef enum {
  VALUE_ABSENT,
  VALUE_NULL,
  VALUE_BOOLEAN,
  VALUE_INTEGER,
  VALUE_REAL, /* never one that an integer could hold exactly */
  VALUE_HUGE, /* an integer beyond 64 bits, as its digits */
  VALUE_STRING,
  VALUE_JSON, /* an array or an object */
  VALUE_LIST,
  VALUE_ROW,    /* a row or a table */
  VALUE_KEY,    /* a list that has been encoded as a key already; only compiled code has these */
  VALUE_SCHEMA, /* a JSON Schema from a frame */
} ValueKind;

enum { LIST_NESTING_MAX = 7 };

/* Two words, so that it is passed in registers. A zeroed one is absent. */
typedef struct Value {
  union {
    struct {
      uint32_t kind : 4;
      uint32_t is_owned : 1; /* by the state that it was read from */
      uint32_t nesting : 3;  /* of lists in a list */
      uint32_t origin : 24;  /* 1 + the index of its node in the current frame, or 0 */
      uint32_t size;         /* of text or a list; for a row, the generation that is meant */
    };
    uint64_t head; /* never used: it keeps compilers from splitting and joining the word */
  };
  union {
    int64_t integer; /* a boolean too */
    double real;
    const char *text;
    const JsonNode *node;
    struct Value *items;
    struct Row *row;
    const struct SchemaHandle *schema;
  };
} Value;

#define ABSENT ((Value){.head = 0})

static inline Value value_boolean(bool truth) {
  return (Value){.kind = VALUE_BOOLEAN, .integer = truth};
}

static inline Value value_integer(int64_t integer) {
  return (Value){.kind = VALUE_INTEGER, .integer = integer};
}

static inline Value value_number(double real) {
  if (real >= -0x1p63 && real < 0x1p63 && real == (double)(int64_t)real)
    return value_integer((int64_t)real);
  return (Value){.kind = VALUE_REAL, .real = real};
}

static inline Value value_string(Str text) {
  return (Value){.kind = VALUE_STRING, .size = (uint32_t)text.size, .text = text.data};
}

/* Absent for NULL. */
static inline Value value_word(const char *word) {
  return word ? value_string(str_from(word)) : ABSENT;
}

static inline Str value_text(Value value) {
  return (Str){value.text, value.size};
}

static inline bool value_is_absent(Value value) {
  return value.kind == VALUE_ABSENT;
}

static inline bool value_is_number(Value value) {
  return value.kind >= VALUE_INTEGER && value.kind <= VALUE_HUGE;
}

static inline bool value_is_json_object(Value value) {
  return value.kind == VALUE_JSON && value.node->type == NODE_OBJECT;
}

static inline bool value_is_true(Value value) {
  return value.kind == VALUE_BOOLEAN ? value.integer != 0 : value.kind > VALUE_NULL;
}
