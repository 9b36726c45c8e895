/* A layout file, parsed. doc/logs.md describes its keywords. */
#pragma once

#include "base/arena.h"
#include "base/pattern.h"
#include "base/vec.h"
#include "wire/item.h"

/* A built-in layout's patterns are compiled when they are first used, since most runs use none. */
typedef struct {
  Str source;
  _Atomic(Pattern *) compiled;
} LayoutPattern;

/* A field is the name of a pattern's group, "rest", or a path such as ".params.code". A condition
 * holds when the entry has the field, and all of its text matches the pattern. */
typedef struct {
  Str field;
  LayoutPattern *pattern; /* NULL for any text */
} FieldTest;

typedef VEC(FieldTest) FieldTests;

typedef enum {
  ACTION_MESSAGE,
  ACTION_REPLY, /* a message from the other side, which the log keeps with its request */
  ACTION_STDERR,
  ACTION_UNPARSED, /* the client could not parse a line from the backend */
  ACTION_START,
  ACTION_END,
  ACTION_DIED, /* like ACTION_END, but the backend went first unless the run has ended already */
  ACTION_GAP,
  ACTION_REFUSE,
} ActionKind;

typedef struct {
  ActionKind kind;
  Str argument; /* a message's template, the field that holds a text, or the cause of a refusal */
} LayoutAction;

/* One kind of entry, and what it stands for. */
typedef struct {
  LayoutPattern *line; /* NULL in a JSON log */
  LayoutPattern *next; /* what the following line must match, or NULL */
  FieldTests tests;
  VEC(LayoutAction) actions;
  bool reads_json; /* it names a path, so a JSON value follows its patterns */
  bool reads_rest;
  bool has_message;
} LayoutCase;

typedef struct {
  Str title, advice;
  VEC(LayoutPattern *) detect_lines; /* any one will do */
  FieldTests detect_entry;           /* all must hold */
  FieldTest client, backend;
  Str time, conn, delay; /* fields */
  FieldTests openers, closers;
  LayoutPattern *clipped;
  Framing framing;
  VEC(LayoutCase) cases; /* none for a log that is only refused */
  bool is_json;
  bool is_guess;
  bool is_unordered;
  bool may_overlap;
  bool has_raw_stderr;
  bool has_next;

  VEC(LayoutPattern *) patterns; /* all of them */
  Arena arena;
} LogLayout;

enum { LAYOUT_MOST_OPENERS = 32 };

/* Fills a zeroed layout, which the caller frees whatever the outcome. `text` is borrowed. Only with
 * `verifies` are the patterns and templates checked. */
bool layout_parse(LogLayout *layout, const char *name, Str text, bool verifies, Failure *failure);
void layout_free(LogLayout *layout);

/* Safe to call from several threads. */
const Pattern *layout_pattern(LayoutPattern *pattern);

/* A template is JSON in which <FIELD> and "<FIELD>" stand for an entry's fields. */
typedef struct {
  Str literal;
  Str field; /* what follows the literal text; empty at the template's end */
  bool is_quoted;
} TemplatePart;

/* Takes one step off the front of `template`. */
TemplatePart template_next(Str *template);
