#include "html/document.h"

#include "base/base64.h"
#include "base/embedded.h"
#include "base/sha256.h"
#include "base/text.h"

#define FOLDER "src/html/page/"
#define SKELETON FOLDER "page.html"
#define HEAD_SLOT "<!-- policy, style and script -->"
#define DATA_SLOT "<!-- data -->"

/* The modules become one, so they share their top-level names and their imports can go. */
static void add_without_imports(Buf *out, Str source) {
  bool is_in_import = false;
  while (source.size) {
    const char *newline = memchr(source.data, '\n', source.size);
    Str line = newline ? str_between(source.data, newline + 1) : source;
    is_in_import |= str_starts_with(line, STR("import "));
    if (!is_in_import)
      buf_add(out, line);
    is_in_import &= !str_ends_with(str_trim(line), STR(";"));
    source = str_after(source, line.size);
  }
}

static Buf joined(Str suffix) {
  Buf all = {0};
  for (const EmbeddedFile *file = embedded_files; file->path; file++) {
    Str path = str_from(file->path);
    if (!str_starts_with(path, STR(FOLDER)) || !str_ends_with(path, suffix))
      continue;
    buf_add_char(&all, '\n');
    add_without_imports(&all, file->text);
  }

  /* Browsers hash the text without the CRs that a checkout may have put there. */
  size_t size = 0;
  for (size_t i = 0; i < all.size; i++)
    if (all.data[i] != '\r')
      all.data[size++] = all.data[i];
  all.size = size;
  return all;
}

static void add_policy_hash(Buf *out, const char *directive, Str source) {
  unsigned char digest[SHA256_BYTES];
  sha256(source, digest);
  buf_printf(out, "; %s 'sha256-", directive);
  base64_encode((Str){(const char *)digest, sizeof digest}, out);
  buf_add_char(out, '\'');
}

/* The policy admits this one style sheet and this one script, which cannot turn text into markup
 * or reach the network. */
static void add_head(Buf *out) {
  Buf style = joined(STR(".css"));
  Buf script = joined(STR(".js"));
  buf_add(out, STR("<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'"));
  add_policy_hash(out, "style-src", buf_str(&style));
  add_policy_hash(out, "script-src", buf_str(&script));
  buf_add(out, STR("; base-uri 'none'; form-action 'none'"
                   "; require-trusted-types-for 'script'; trusted-types 'none'\">\n"));
  buf_printf(out, "<style>%s</style>\n", buf_cstr(&style));
  buf_printf(out, "<script type=\"module\">%s</script>", buf_cstr(&script));
  buf_free(&style);
  buf_free(&script);
}

static Str before(Str text, Str slot) {
  return str_between(text.data, str_find(text, slot));
}

static Str after(Str text, Str slot) {
  return str_after(text, before(text, slot).size + slot.size);
}

void html_add_opening(Buf *out) {
  Str opening = before(embedded_text(SKELETON), STR(DATA_SLOT));
  buf_add(out, before(opening, STR(HEAD_SLOT)));
  add_head(out);
  buf_add(out, after(opening, STR(HEAD_SLOT)));
}

void html_add_closing(Buf *out) {
  buf_add(out, after(embedded_text(SKELETON), STR(DATA_SLOT)));
}

void html_open_data(Buf *out, const char *name) {
  buf_printf(out, "<template class=\"%s\">", name);
}

void html_close_data(Buf *out) {
  buf_add(out, STR("</template>\n"));
}

static bool is_markup(char c) {
  return c == '<' || c == '&';
}

/* A bracket is left to text_add_safe, which escapes it where it would start a CI command. */
void html_add_text(Buf *out, Str text) {
  while (text.size) {
    size_t size = text_plain_size(text, '<', '&');
    if (size) {
      buf_add(out, (Str){text.data, size});
    } else if (is_markup(text.data[0])) {
      buf_add(out, text.data[size++] == '<' ? STR("&lt;") : STR("&amp;"));
    } else {
      while (size < text.size && !text_is_plain(text.data[size], '<', '&') &&
             !is_markup(text.data[size]))
        size++;
      text_add_safe(out, (Str){text.data, size});
    }
    text = str_after(text, size);
  }
}

void html_add_plain_text(Buf *out, Str text) {
  for (const char *slash; (slash = str_find(text, STR("\\")));) {
    html_add_text(out, str_between(text.data, slash));
    buf_add(out, STR("\\\\"));
    text = str_after(text, (size_t)(slash + 1 - text.data));
  }
  html_add_text(out, text);
}
