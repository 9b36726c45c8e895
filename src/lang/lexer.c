#include "lang/lexer.h"

#include "base/mem.h"
#include "base/utf8.h"

enum { IS_SPACE = 1, IS_IN_NAME = 2, IS_SYMBOL = 4, GOES_BEFORE_EQUALS = 8 };

static const unsigned char classes[256] = {
    ['\t' ... '\r'] = IS_SPACE,
    [' '] = IS_SPACE,
    ['0' ... '9'] = IS_IN_NAME,
    ['A' ... 'Z'] = IS_IN_NAME,
    ['a' ... 'z'] = IS_IN_NAME,
    ['_'] = IS_IN_NAME,
    ['!'] = GOES_BEFORE_EQUALS,
    ['+'] = IS_SYMBOL | GOES_BEFORE_EQUALS,
    ['-'] = IS_SYMBOL | GOES_BEFORE_EQUALS,
    ['<' ... '>'] = IS_SYMBOL | GOES_BEFORE_EQUALS, /* < = > */
    ['(' ... '*'] = IS_SYMBOL,                      /* ( ) * */
    ['{' ... '~'] = IS_SYMBOL,                      /* { | } ~ */
    ['['] = IS_SYMBOL,
    [']'] = IS_SYMBOL,
    ['.'] = IS_SYMBOL,
    [','] = IS_SYMBOL,
    [':'] = IS_SYMBOL,
    ['?'] = IS_SYMBOL,
    ['/'] = IS_SYMBOL,
    ['%'] = IS_SYMBOL,
};

static bool has_class(char c, unsigned class) {
  return classes[(unsigned char)c] & class;
}

static const char *skip_class(const char *at, unsigned class) {
  while (has_class(*at, class))
    at++;
  return at;
}

static const char *skip_space_and_comments(const Lexer *lexer, const char *at) {
  while (*(at = skip_class(at, IS_SPACE)) == '#')
    if (!(at = memchr(at, '\n', (size_t)(lexer_end(lexer) - at))))
      return lexer_end(lexer);
  return at;
}

static const char *skip_number(const char *at) {
  while (*(at = skip_class(at, IS_IN_NAME)) == '.' && char_is_digit(at[1]))
    at++;
  return at;
}

/* 0 when no symbol starts there. */
static size_t symbol_size(const char *at) {
  if ((has_class(at[0], GOES_BEFORE_EQUALS) && at[1] == '=') || (at[0] == '?' && at[1] == '?') ||
      (at[0] == '-' && at[1] == '>'))
    return 2;
  return has_class(at[0], IS_SYMBOL);
}

/* The words that cannot be names, by their first letter. */
static bool is_keyword(Str word) {
  static const char *const keywords[26][6] = {
      ['a' - 'a'] = {"absent", "absorbing", "and", "as", "at"},
      ['b' - 'a'] = {"blame"},
      ['d' - 'a'] = {"delete"},
      ['e' - 'a'] = {"else", "emit", "expect"},
      ['f' - 'a'] = {"false", "for"},
      ['h' - 'a'] = {"has"},
      ['i' - 'a'] = {"if", "in", "is"},
      ['l' - 'a'] = {"let"},
      ['m' - 'a'] = {"mark"},
      ['n' - 'a'] = {"not", "null"},
      ['o' - 'a'] = {"or"},
      ['p' - 'a'] = {"push"},
      ['r' - 'a'] = {"report", "require", "return"},
      ['s' - 'a'] = {"see", "splice"},
      ['t' - 'a'] = {"then", "true"},
      ['w' - 'a'] = {"where", "with"},
  };
  if (word.size < 2 || word.data[0] < 'a' || word.data[0] > 'z')
    return false;
  for (const char *const *keyword = keywords[word.data[0] - 'a']; *keyword; keyword++)
    if ((*keyword)[1] == word.data[1] && str_is(word, *keyword))
      return true;
  return false;
}

bool lexer_at_keyword(const Lexer *lexer) {
  return lexer->kind == TOKEN_NAME && is_keyword(lexer->token);
}

void lexer_fail(Lexer *lexer, Span span, const char *message) {
  if (!lexer->has_failed)
    diagnose_error(lexer->diagnostics, span, "%s", message);
  lexer->has_failed = true;
  lexer->kind = TOKEN_END;
}

OUT_OF_LINE static void fail_at_character(Lexer *lexer, const char *at) {
  Str stray = utf8_prefix(str_between(at, lexer_end(lexer)), 1);
  lexer->has_failed = true;
  diagnose_error(lexer->diagnostics, (Span){lexer->file, stray}, "unexpected character '%.*s'%s",
                 STR_ARG(stray), *at == '!' || *at == '&' ? "; write 'not' and 'and'" : "");
}

void lexer_resume(Lexer *lexer, const char *at) {
  lexer->previous_end = at;
  at = skip_space_and_comments(lexer, at);
  lexer->token = (Str){at, 0};
  lexer->kind = TOKEN_END;
  if (lexer->has_failed)
    return;

  if (char_is_digit(*at)) {
    lexer->kind = TOKEN_NUMBER;
    lexer->token = str_between(at, skip_number(at));
  } else if (has_class(*at, IS_IN_NAME)) {
    lexer->kind = TOKEN_NAME;
    lexer->token = str_between(at, skip_class(at, IS_IN_NAME));
  } else if (*at == '"' || *at == '\'') {
    lexer->kind = TOKEN_QUOTE;
    lexer->token.size = 1;
  } else if ((lexer->token.size = symbol_size(at))) {
    lexer->kind = TOKEN_SYMBOL;
  } else if (at < lexer_end(lexer)) {
    fail_at_character(lexer, at);
  }
}

void lexer_advance(Lexer *lexer) {
  lexer_resume(lexer, lexer->token.data + lexer->token.size);
}

void lexer_start(Lexer *lexer, const SourceFile *file, Diagnostics *diagnostics) {
  *lexer = (Lexer){.file = file, .diagnostics = diagnostics};
  Str byte_order_mark = STR("\xEF\xBB\xBF");
  lexer_resume(lexer,
               file->text.data +
                   (str_starts_with(file->text, byte_order_mark) ? byte_order_mark.size : 0));
}

void lexer_widen(Lexer *lexer) {
  const char *at = lexer->token.data;
  while (has_class(*at, IS_IN_NAME) || *at == '-' || *at == '/')
    at++;
  lexer->token = str_between(lexer->token.data, at);
}
