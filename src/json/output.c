#include "json/output.h"

#include "base/mem.h"
#include "base/text.h"
#include "base/utf8.h"

json_t *json_of_str(Str text) {
  Buf valid = {0};
  while (text.size) {
    size_t size = utf8_valid_size(text);
    buf_add(&valid, size ? (Str){text.data, size} : STR("\xEF\xBF\xBD"));
    text = str_after(text, size ? size : 1);
  }
  json_t *string = json_stringn_nocheck(buf_cstr(&valid), valid.size);
  buf_free(&valid);
  return string;
}

json_t *json_of_text(const char *text) {
  return text ? json_of_str(str_from(text)) : json_null();
}

json_t *json_of_name(Str name) {
  return name.size ? json_of_str(name) : json_null();
}

json_t *json_of_ordinal(uint64_t number) {
  return number ? json_integer((json_int_t)number) : json_null();
}

/* jansson cuts its output between characters, and has already escaped those below the space. For
 * the rest, the escapes of text_add_safe are JSON's. */
static int add_piece(const char *piece, size_t size, void *out) {
  if (size && piece[0] == '\n')
    buf_add(out, (Str){piece, size});
  else
    text_add_safe(out, (Str){piece, size});
  return 0;
}

void json_set_count(json_t *object, const char *key, uint64_t count) {
  json_object_set_new(object, key, json_integer((json_int_t)count));
}

void json_add_document(Buf *out, json_t *document) {
  if (!document || json_dump_callback(document, add_piece, out, JSON_INDENT(2)) != 0)
    mem_exhausted();
  buf_add_char(out, '\n');
  json_decref(document);
}
