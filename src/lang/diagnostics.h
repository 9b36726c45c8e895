/* Collects the errors and warnings of loading rule files, and shows each under its line. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/failure.h"
#include "base/nearest.h"
#include "base/vec.h"
#include "lang/source.h"

typedef struct {
  Span span;
  bool is_error;
  char *message;
} PackDiagnostic;

/* A zeroed one is empty. */
typedef struct {
  VEC(PackDiagnostic) list; /* the first hundred, each once */
  size_t errors;            /* counts them all, repeats too */
  bool has_more;
} Diagnostics;

void diagnose_error(Diagnostics *diagnostics, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void diagnose_warning(Diagnostics *diagnostics, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* "; did you mean 'name'?", or "" when nothing was near. */
const char *diagnose_suggestion(const Nearest *nearest, Arena *arena);

/* The error "unknown WHAT 'name'", with the suggestion if there is one. */
void diagnose_unknown(Diagnostics *diagnostics, Span span, const char *what,
                      const Nearest *nearest);

/* Gives all that was collected, in order of place, and leaves `diagnostics` empty. The text is safe
 * to print, and is the caller's to free. NULL when there was nothing. */
char *diagnostics_take(Diagnostics *diagnostics);

/* If there were errors, takes the text as the message of `failure` and returns false. */
bool diagnostics_pass(Diagnostics *diagnostics, Failure *failure);

/* Appends "FILE:LINE". */
void span_add_place(Buf *out, Span span);

/* Appends the text on one line. */
void span_add_text(Buf *out, Span span);
