#include "schema/ecma.h"

#include <ctype.h>

#include "base/mem.h"
#include "base/utf8.h"

#define CALLOUT "(?C)"

/* What "\s" and "\S" stand for, as the inside of a class. */
#define SPACES                                                                                     \
  "\\t-\\r\\x20\\xa0\\x{1680}\\x{2000}-\\x{200a}\\x{2028}\\x{2029}\\x{202f}\\x{205f}\\x{3000}"     \
  "\\x{feff}"
#define NON_SPACES                                                                                 \
  "\\x00-\\x08\\x0e-\\x1f\\x21-\\x9f\\xa1-\\x{167f}\\x{1681}-\\x{1fff}\\x{200b}-\\x{2027}"         \
  "\\x{202a}-\\x{202e}\\x{2030}-\\x{205e}\\x{2060}-\\x{2fff}\\x{3001}-\\x{fefe}\\x{ff00}-"         \
  "\\x{10ffff}"

/* PCRE2 knows the general categories by their short names only. */
static const char *const categories[][2] = {
    {"Letter", "L"},
    {"Cased_Letter", "L&"},
    {"LC", "L&"},
    {"Uppercase_Letter", "Lu"},
    {"Lowercase_Letter", "Ll"},
    {"Titlecase_Letter", "Lt"},
    {"Modifier_Letter", "Lm"},
    {"Other_Letter", "Lo"},
    {"Mark", "M"},
    {"Combining_Mark", "M"},
    {"Nonspacing_Mark", "Mn"},
    {"Spacing_Mark", "Mc"},
    {"Enclosing_Mark", "Me"},
    {"Number", "N"},
    {"Decimal_Number", "Nd"},
    {"digit", "Nd"},
    {"Letter_Number", "Nl"},
    {"Other_Number", "No"},
    {"Punctuation", "P"},
    {"punct", "P"},
    {"Connector_Punctuation", "Pc"},
    {"Dash_Punctuation", "Pd"},
    {"Open_Punctuation", "Ps"},
    {"Close_Punctuation", "Pe"},
    {"Initial_Punctuation", "Pi"},
    {"Final_Punctuation", "Pf"},
    {"Other_Punctuation", "Po"},
    {"Symbol", "S"},
    {"Math_Symbol", "Sm"},
    {"Currency_Symbol", "Sc"},
    {"Modifier_Symbol", "Sk"},
    {"Other_Symbol", "So"},
    {"Separator", "Z"},
    {"Space_Separator", "Zs"},
    {"Line_Separator", "Zl"},
    {"Paragraph_Separator", "Zp"},
    {"Other", "C"},
    {"Control", "Cc"},
    {"cntrl", "Cc"},
    {"Format", "Cf"},
    {"Private_Use", "Co"},
    {"Unassigned", "Cn"},
};

typedef struct {
  Str rest; /* of the source */
  Buf *out;
  EcmaStatus status; /* the first trouble ends the translation */
} Translator;

static void give_up(Translator *translator, EcmaStatus status) {
  if (translator->status == ECMA_OK)
    translator->status = status;
  translator->rest.size = 0;
}

/* NUL at the end. */
static unsigned char peek(const Translator *translator) {
  return translator->rest.size ? (unsigned char)translator->rest.data[0] : 0;
}

static Str take(Translator *translator, size_t size) {
  Str taken = {translator->rest.data, size};
  translator->rest = str_after(translator->rest, size);
  return taken;
}

static bool accept(Translator *translator, const char *text) {
  return str_starts_with(translator->rest, str_from(text)) && take(translator, strlen(text)).size;
}

/* Takes a name of letters, digits, "_" and "=", and the `closer` after it. */
static Str take_name(Translator *translator, const char *closer) {
  Str name = {translator->rest.data, 0};
  for (; isalnum(peek(translator)) || peek(translator) == '_' || peek(translator) == '=';
       name.size++)
    take(translator, 1);
  if (!accept(translator, closer))
    give_up(translator, ECMA_FOREIGN);
  return name;
}

/* Takes between `least` and `most` digits. A large number is cut down to one still too large. */
static uint32_t take_number(Translator *translator, uint32_t base, size_t least, size_t most) {
  uint32_t number = 0;
  size_t count = 0;
  for (; count < most && (base == 16 ? isxdigit : isdigit)(peek(translator)); count++) {
    char digit = take(translator, 1).data[0];
    number = MIN_OF(number, 1U << 24) * base +
             (uint32_t)(char_is_digit(digit) ? digit - '0' : (digit | 32) - 'a' + 10);
  }
  if (count < least)
    give_up(translator, ECMA_FOREIGN);
  return number;
}

/* After "\u". */
static uint32_t take_unicode_escape(Translator *translator) {
  if (accept(translator, "{")) {
    uint32_t code_point = take_number(translator, 16, 1, SIZE_MAX);
    if (!accept(translator, "}"))
      give_up(translator, ECMA_FOREIGN);
    return code_point;
  }
  uint32_t high = take_number(translator, 16, 4, 4);
  if (high >> 10 != 0xD800 >> 10 || !accept(translator, "\\u"))
    return high; /* PCRE2 will refuse a lone surrogate */
  uint32_t low = take_number(translator, 16, 4, 4);
  return low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)) : high;
}

static uint32_t take_literal(Translator *translator) {
  uint32_t code_point = 0;
  size_t size = translator->rest.size ? utf8_decode(translator->rest, &code_point) : 0;
  if (size == 0)
    give_up(translator, translator->rest.size ? ECMA_FOREIGN : ECMA_BROKEN);
  take(translator, size);
  return code_point;
}

/* One character, which may be written as an escape. */
static uint32_t take_character(Translator *translator) {
  if (!accept(translator, "\\"))
    return take_literal(translator);
  uint32_t letter = take_literal(translator);
  static const char controls[] = "btnvfr"; /* from U+0008 on */
  if (letter >= 128 || !isalnum((int)letter))
    return letter;
  if (strchr(controls, (int)letter))
    return '\b' + (uint32_t)(strchr(controls, (int)letter) - controls);
  if (letter == 'x')
    return take_number(translator, 16, 2, 2);
  if (letter == 'u')
    return take_unicode_escape(translator);
  if (letter == 'c' && isalpha(peek(translator)))
    return take_literal(translator) % 32;
  if (letter != '0' || isdigit(peek(translator)))
    give_up(translator, ECMA_FOREIGN);
  return 0;
}

static void add_character(Translator *translator, uint32_t code_point) {
  buf_printf(translator->out, "\\x{%x}", (unsigned)code_point);
}

/* Whether an escape for a set of characters comes next, such as "\d". */
static bool is_at_set(const Translator *translator) {
  Str rest = translator->rest;
  return rest.size >= 2 && rest.data[0] == '\\' && rest.data[1] && strchr("dDwWsSpP", rest.data[1]);
}

/* After "\p" or "\P". */
static void translate_property(Translator *translator) {
  if (!accept(translator, "{"))
    give_up(translator, ECMA_FOREIGN);
  if (!accept(translator, "General_Category="))
    accept(translator, "gc=");
  Str name = take_name(translator, "}");
  for (size_t i = 0; i < COUNT_OF(categories); i++)
    if (str_is(name, categories[i][0]))
      name = str_from(categories[i][1]);
  buf_printf(translator->out, "{%.*s}", STR_ARG(name));
}

/* Writes the set as the inside of a class. */
static void translate_set(Translator *translator) {
  Str escape = take(translator, 2);
  char letter = escape.data[1];
  buf_add(translator->out, letter == 's' ? STR(SPACES) : letter == 'S' ? STR(NON_SPACES) : escape);
  if (letter == 'p' || letter == 'P')
    translate_property(translator);
}

/* A character or a range of them. Beside a set, as in "[\w-.]", a hyphen stands for itself. */
static void translate_range(Translator *translator) {
  uint32_t first = take_character(translator);
  add_character(translator, first);
  if (str_starts_with(translator->rest, STR("-]")) || !accept(translator, "-"))
    return;
  if (is_at_set(translator)) {
    add_character(translator, '-');
    return;
  }
  uint32_t last = take_character(translator);
  if (last < first) /* without the flag, a range of surrogates can look like this */
    give_up(translator, first > 0xFFFF ? ECMA_FOREIGN : ECMA_BROKEN);
  buf_add_char(translator->out, '-');
  add_character(translator, last);
}

/* After "[". */
static void translate_class(Translator *translator) {
  bool is_negated = accept(translator, "^");
  if (accept(translator, "]")) {
    buf_add(translator->out, is_negated ? STR("[\\d\\D]") : STR("[^\\d\\D]"));
    return;
  }
  buf_add(translator->out, is_negated ? STR("[^") : STR("["));
  while (translator->status == ECMA_OK && !accept(translator, "]")) {
    if (!is_at_set(translator)) {
      translate_range(translator);
      continue;
    }
    translate_set(translator);
    if (accept(translator, "-"))
      add_character(translator, '-');
  }
  buf_add_char(translator->out, ']');
}

/* After "(". */
static void translate_group_start(Translator *translator) {
  const char *start = translator->rest.data - 1;
  bool is_unnamed = accept(translator, "?:") || accept(translator, "?=") ||
                    accept(translator, "?!") || accept(translator, "?<=") ||
                    accept(translator, "?<!");
  if (!is_unnamed && accept(translator, "?<"))
    take_name(translator, ">");
  else if (!is_unnamed && (peek(translator) == '?' || peek(translator) == '*'))
    give_up(translator, ECMA_FOREIGN);
  buf_add(translator->out, str_between(start, translator->rest.data));
  buf_add(translator->out, STR(CALLOUT));
}

static void translate_atom(Translator *translator) {
  Buf *out = translator->out;
  Str rest = translator->rest;
  if (accept(translator, ".")) {
    buf_add(out, STR("[^\\n\\r\\x{2028}\\x{2029}]"));
  } else if (accept(translator, "^") || accept(translator, "$") || accept(translator, "\\b") ||
             accept(translator, "\\B")) {
    buf_add(out, str_between(rest.data, translator->rest.data));
  } else if (accept(translator, "[")) {
    translate_class(translator);
  } else if (accept(translator, "\\k<")) {
    Str name = take_name(translator, ">");
    buf_printf(out, "\\k<%.*s>", STR_ARG(name));
  } else if (rest.size > 1 && rest.data[0] == '\\' && rest.data[1] >= '1' && rest.data[1] <= '9') {
    take(translator, 1);
    buf_printf(out, "\\g{%u}", (unsigned)take_number(translator, 10, 1, SIZE_MAX));
  } else if (is_at_set(translator)) {
    buf_add_char(out, '[');
    translate_set(translator);
    buf_add_char(out, ']');
  } else if (accept(translator, "]") || accept(translator, "{,")) {
    /* Most likely the end of "[]a]" or "[[:alpha:]]", or Python's "{,3}". */
    give_up(translator, ECMA_FOREIGN);
  } else {
    add_character(translator, take_character(translator));
  }
}

/* False, with nothing taken, when no quantifier comes next. */
static bool translate_quantifier(Translator *translator, size_t *least_repeats) {
  Str rest = translator->rest;
  bool leaves_choice = true;
  if (accept(translator, "{") && isdigit(peek(translator))) {
    uint32_t least = take_number(translator, 10, 1, SIZE_MAX);
    leaves_choice = accept(translator, ",");
    take_number(translator, 10, 0, SIZE_MAX);
    if (!accept(translator, "}")) {
      translator->rest = rest;
      return false;
    }
    *least_repeats += least;
  } else {
    translator->rest = rest;
    if (!accept(translator, "*") && !accept(translator, "+") && !accept(translator, "?"))
      return false;
  }
  accept(translator, "?");
  buf_add(translator->out, str_between(rest.data, translator->rest.data));
  buf_add(translator->out, leaves_choice ? STR(CALLOUT) : STR(""));
  return true;
}

EcmaStatus ecma_translate(Str source, EcmaTranslation *translation) {
  Translator translator = {.rest = source, .out = &translation->pattern};
  enum { AFTER_NOTHING, AFTER_ATOM, AFTER_QUANTIFIER } place = AFTER_NOTHING;
  size_t open_groups = 0;
  buf_add(translator.out, STR(CALLOUT));
  while (translator.rest.size) {
    if (translate_quantifier(&translator, &translation->least_repeats)) {
      if (place != AFTER_ATOM) /* "a++" means something in other languages */
        give_up(&translator, place == AFTER_NOTHING ? ECMA_BROKEN : ECMA_FOREIGN);
      place = AFTER_QUANTIFIER;
    } else if (accept(&translator, "|")) {
      buf_add(translator.out, STR("|" CALLOUT));
      place = AFTER_NOTHING;
    } else if (accept(&translator, "(")) {
      translate_group_start(&translator);
      open_groups++;
      place = AFTER_NOTHING;
    } else if (accept(&translator, ")")) {
      if (open_groups-- == 0)
        give_up(&translator, ECMA_BROKEN);
      buf_add_char(translator.out, ')');
      place = AFTER_ATOM;
    } else {
      translate_atom(&translator);
      place = AFTER_ATOM;
    }
  }
  if (open_groups)
    give_up(&translator, ECMA_BROKEN);
  return translator.status;
}
