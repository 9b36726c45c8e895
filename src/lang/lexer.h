/* Splits a rule file into tokens, one at a time. After a mistake there is only TOKEN_END,
 * until the parser resumes at the next declaration. */
#pragma once

#include "lang/diagnostics.h"

typedef enum {
  TOKEN_END,
  TOKEN_NAME,
  TOKEN_NUMBER,
  TOKEN_QUOTE, /* only the opening one: strings hold expressions, so the parser reads them */
  TOKEN_SYMBOL,
} TokenKind;

typedef struct {
  const SourceFile *file;
  Diagnostics *diagnostics;
  bool has_failed;
  TokenKind kind;
  Str token;
  const char *previous_end; /* of the token before this one */
} Lexer;

void lexer_start(Lexer *lexer, const SourceFile *file, Diagnostics *diagnostics);
void lexer_advance(Lexer *lexer);

/* Records a mistake, unless it follows from an earlier one. */
void lexer_fail(Lexer *lexer, Span span, const char *message);

/* Reads the token at or after `at`, for a caller that has read up to there itself. */
void lexer_resume(Lexer *lexer, const char *at);

bool lexer_at_keyword(const Lexer *lexer);

/* Widens the token over hyphens and slashes, as in the name of a rule. */
void lexer_widen(Lexer *lexer);

static inline Span lexer_span(const Lexer *lexer) {
  return (Span){lexer->file, lexer->token};
}

/* Whether no white space comes before the token. */
static inline bool lexer_touches(const Lexer *lexer) {
  return lexer->token.data == lexer->previous_end;
}

static inline const char *lexer_end(const Lexer *lexer) {
  return lexer->file->text.data + lexer->file->text.size;
}
