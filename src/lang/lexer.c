#include "lang/lexer.h"

#include "base/mem.h"
#include "base/utf8.h"

static bool is_name_character(char c) {
  return c == '_' || char_is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static const char *skip_space_and_comments(const char *at, const char *end) {
  while (at && at < end && (char_is_space(*at) || *at == '#'))
    at = *at == '#' ? memchr(at, '\n', (size_t)(end - at)) : at + 1;
  return at ? at : end;
}

static size_t word_size(Str rest) {
  bool is_number = char_is_digit(rest.data[0]);
  size_t size = 0;
  while (size < rest.size && (is_name_character(rest.data[size]) ||
                              (is_number && rest.data[size] == '.' && size + 1 < rest.size &&
                               char_is_digit(rest.data[size + 1]))))
    size++;
  return size;
}

static size_t symbol_size(Str rest) {
  char first = rest.data[0];
  char second = rest.size > 1 ? rest.data[1] : ' ';
  if ((second == '=' && first && strchr("=!<>+-", first)) || (first == '?' && second == '?') ||
      (first == '-' && second == '>'))
    return 2;
  return first && strchr("{}[]().,:?|~=<>+-*/%", first) ? 1 : 0;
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

void lexer_resume(Lexer *lexer, const char *at) {
  lexer->previous_end = at;
  Str rest = str_between(skip_space_and_comments(at, lexer_end(lexer)), lexer_end(lexer));
  lexer->token = (Str){rest.data, 0};
  lexer->kind = TOKEN_END;
  if (rest.size == 0 || lexer->has_failed)
    return;

  char first = rest.data[0];
  if (is_name_character(first)) {
    lexer->kind = char_is_digit(first) ? TOKEN_NUMBER : TOKEN_NAME;
    lexer->token.size = word_size(rest);
  } else if (first == '"' || first == '\'') {
    lexer->kind = TOKEN_QUOTE;
    lexer->token.size = 1;
  } else if ((lexer->token.size = symbol_size(rest))) {
    lexer->kind = TOKEN_SYMBOL;
  } else {
    Str stray = utf8_prefix(rest, 1);
    lexer->has_failed = true;
    diagnose_error(lexer->diagnostics, (Span){lexer->file, stray}, "unexpected character '%.*s'%s",
                   STR_ARG(stray), first == '!' || first == '&' ? "; write 'not' and 'and'" : "");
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
  while (at < lexer_end(lexer) && (is_name_character(*at) || *at == '-' || *at == '/'))
    at++;
  lexer->token = str_between(lexer->token.data, at);
}
