/* Each row of the table has literal prefixes and a pattern. One pass over the text hashes every
 * three bytes, to see where a prefix may start. A pattern runs only where its prefix stands, and is
 * compiled when that first happens, so most runs compile none. */
#include "secrets/patterns.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/buf.h"
#include "base/embedded.h"
#include "base/mem.h"
#include "base/pattern.h"
#include "secrets/mask.h"

#define PATTERNS_PATH "rules/secrets/patterns.tsv"

enum { FILTER_BYTES = 3, FILTER_BITS = 15 };

typedef struct {
  const char *kind;
  Str source;
  _Atomic(Pattern *) compiled;
} PatternRow;

typedef struct Prefix {
  Str text;
  PatternRow *row;
  struct Prefix *next; /* in the order of the file, which puts the more specific row first */
} Prefix;

static struct {
  unsigned char
      filter[1 << FILTER_BITS]; /* whether a prefix starts with bytes of that filter_index */
  Prefix *by_first_byte[UINT8_MAX + 1];
  Prefix *placeholders;
  size_t longest_prefix;
  Buf definitions;
  Arena arena;
  pthread_key_t matcher_key;
} table;

static pthread_once_t table_loaded = PTHREAD_ONCE_INIT;

/* Of the first FILTER_BYTES at `bytes`. It reads one more, since a whole word is quicker to load.
 */
static size_t filter_index(const char *bytes) {
  static const union {
    unsigned char bytes[sizeof(uint32_t)];
    uint32_t word;
  } wanted = {{0xFF, 0xFF, 0xFF, 0}};
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return (word & wanted.word) * 0x9E3779B1U >> (32 - FILTER_BITS);
}

/* Removes the text up to the next `separator` from `rest`, and returns it. */
static Str take_until(Str *rest, char separator) {
  const char *end = memchr(rest->data, separator, rest->size);
  Str taken = end ? str_between(rest->data, end) : *rest;
  *rest = str_after(*rest, taken.size + (end ? 1 : 0));
  return taken;
}

static void append_prefix(Prefix **list, Str text, PatternRow *row) {
  while (*list)
    list = &(*list)->next;
  *list = ARENA_NEW(&table.arena, Prefix);
  **list = (Prefix){text, row, NULL};
}

static void load_row(Str line) {
  Str kind = take_until(&line, '\t');
  Str prefixes = take_until(&line, '\t');
  if (str_is(kind, "define")) {
    buf_printf(&table.definitions, "(?<%.*s>%.*s)", STR_ARG(prefixes), STR_ARG(line));
    return;
  }
  PatternRow *row = ARENA_NEW(&table.arena, PatternRow);
  row->kind = arena_str(&table.arena, kind).data;
  row->source = line;
  if (str_is(kind, "placeholder")) {
    append_prefix(&table.placeholders, prefixes, row);
    return;
  }
  while (prefixes.size) {
    Str prefix = take_until(&prefixes, ' ');
    table.longest_prefix = MAX_OF(table.longest_prefix, prefix.size);
    table.filter[filter_index(prefix.data)] = true;
    append_prefix(&table.by_first_byte[(unsigned char)prefix.data[0]], prefix, row);
  }
}

static void release_matcher(void *matcher) {
  matcher_free(matcher);
}

static void load_table(void) {
  if (pthread_key_create(&table.matcher_key, release_matcher) != 0)
    mem_exhausted();
  for (Str rest = embedded_text(PATTERNS_PATH); rest.size;) {
    Str line = take_until(&rest, '\n');
    if (line.size && line.data[0] != '#')
      load_row(line);
  }
}

static Matcher *thread_matcher(void) {
  Matcher *matcher = pthread_getspecific(table.matcher_key);
  if (!matcher) {
    matcher = matcher_new();
    if (pthread_setspecific(table.matcher_key, matcher) != 0)
      mem_exhausted();
  }
  return matcher;
}

static Pattern *compile_row(const PatternRow *row) {
  Buf source = {0};
  buf_printf(&source, "(?:%.*s)(?(DEFINE)%.*s)", STR_ARG(row->source), STR_ARG(table.definitions));
  Failure failure = {0};
  size_t offset;
  Pattern *pattern = pattern_compile_anchored(buf_str(&source), &failure, &offset);
  buf_free(&source);
  /* The tests compile every row, so only a lack of memory is left as a cause. */
  if (!pattern)
    mem_exhausted();
  return pattern;
}

/* Threads may race to compile. A lock would stay held by one that runs out of memory. */
static const Pattern *pattern_of(PatternRow *row) {
  Pattern *known = atomic_load(&row->compiled);
  if (known)
    return known;
  Pattern *fresh = compile_row(row);
  if (atomic_compare_exchange_strong(&row->compiled, &known, fresh))
    return fresh;
  pattern_free(fresh);
  return known;
}

static bool matches_whole(PatternRow *row, Str text) {
  return pattern_search(pattern_of(row), thread_matcher(), text, 0, NULL) == PATTERN_MATCH;
}

bool patterns_is_placeholder(Str text) {
  pthread_once(&table_loaded, load_table);
  for (const Prefix *prefix = table.placeholders; prefix; prefix = prefix->next)
    if (matches_whole(prefix->row, text))
      return true;
  return mask_matches(text);
}

static bool is_alphanumeric(char c) {
  return char_is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Whether `text` ends in \0, %20 or a colour code, whose letters and digits are part of no word. */
static bool ends_in_code(Str text) {
  const char *end = text.data + text.size;
  if ((text.size >= 2 && end[-2] == '\\') || (text.size >= 3 && end[-3] == '%'))
    return true;
  if (end[-1] != 'm')
    return false;
  const char *code = end - 1;
  while (code > text.data && (char_is_digit(code[-1]) || code[-1] == ';'))
    code--;
  return code > text.data && code[-1] == '[';
}

static bool is_inside_word(Str text, size_t at) {
  return at > 0 && is_alphanumeric(text.data[at]) && is_alphanumeric(text.data[at - 1]) &&
         !ends_in_code((Str){text.data, at});
}

/* Tries the rows whose prefix stands at `at`. What the first one matches may be a placeholder. */
static PatternOutcome match_at(Str text, size_t at, bool may_continue, Secret *secret) {
  const Prefix *prefix = table.by_first_byte[(unsigned char)text.data[at]];
  for (; prefix; prefix = prefix->next) {
    if (!str_starts_with(str_after(text, at), prefix->text) || is_inside_word(text, at))
      continue;
    Str match;
    PatternOutcome outcome = (may_continue ? pattern_search_partial : pattern_search)(
        pattern_of(prefix->row), thread_matcher(), text, at, &match);
    if (outcome == PATTERN_MATCH) {
      size_t start = (size_t)(match.data - text.data);
      *secret = (Secret){start, start + match.size, prefix->row->kind};
    }
    if (outcome == PATTERN_MATCH || outcome == PATTERN_PARTIAL)
      return outcome;
  }
  return PATTERN_NO_MATCH;
}

enum { GROUP = 8 };

static bool group_has_candidate(const char *bytes) {
  unsigned char found = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < GROUP; i++)
    found |= table.filter[filter_index(bytes + i)];
  return found;
}

/* The first place at or after `at` where a prefix may stand, or the end of the text. The last such
 * place cannot be looked up, so it always counts. */
static size_t next_candidate(Str text, size_t at) {
  while (at + GROUP + FILTER_BYTES <= text.size && !group_has_candidate(text.data + at))
    at += GROUP;
  while (at + FILTER_BYTES < text.size && !table.filter[filter_index(text.data + at)])
    at++;
  return at + FILTER_BYTES <= text.size ? at : text.size;
}

size_t patterns_search(Str text, size_t offset, bool may_continue, SecretList *found) {
  pthread_once(&table_loaded, load_table);
  for (size_t at = next_candidate(text, offset); at < text.size; at = next_candidate(text, at)) {
    Secret secret;
    PatternOutcome outcome = match_at(text, at, may_continue, &secret);
    if (outcome == PATTERN_PARTIAL)
      return at;
    if (outcome == PATTERN_NO_MATCH) {
      at++;
      continue;
    }
    if (!patterns_is_placeholder((Str){text.data + secret.start, secret.end - secret.start}))
      VEC_PUSH(found, secret);
    at = offset = secret.end;
  }
  /* The last bytes may be the first part of a prefix. */
  size_t unsure = may_continue ? MIN_OF(text.size, table.longest_prefix) : 0;
  return MAX_OF(offset, text.size - unsure);
}

bool patterns_is_unfinished_at(Str text, size_t at) {
  return at < text.size && match_at(text, at, true, &(Secret){0}) == PATTERN_PARTIAL;
}
