#include "report/rule_list.h"

#include "base/mem.h"
#include "base/width.h"
#include "engine/diagnostic.h"
#include "json/output.h"

enum { PARAGRAPH_WIDTH = 80 };

void rule_list_add_text(Page *page, const Rule *rules, size_t count) {
  size_t id_width = 0;
  for (size_t i = 0; i < count; i++)
    id_width = MAX_OF(id_width, strlen(rules[i].id));
  for (const Rule *rule = rules; rule < rules + count; rule++) {
    page_printf(page, STYLE_BOLD, "%-*s  ", (int)id_width, rule->id);
    page_printf(page, severity_style(rule->severity), "%-7s  ", severity_name(rule->severity));
    page_add(page, STYLE_PLAIN, str_from(rule->title));
    page_add(page, STYLE_DIM, rule->is_off ? STR(" (off)") : STR(""));
    page_end_line(page);
  }
}

static void add_paragraph(Page *page, const char *lead, const char *text) {
  page_end_line(page);
  page_printf(page, STYLE_BOLD, "%s", lead);
  size_t column = strlen(lead);
  for (text += strspn(text, " \n"); *text; text += strspn(text, " \n")) {
    Str word = {text, strcspn(text, " \n")};
    size_t width = 1 + text_width(word);
    if (column > strlen(lead) && column + width > PARAGRAPH_WIDTH) {
      column = strlen(lead);
      buf_printf(&page->text, "\n%*s", (int)column, "");
    }
    buf_add_char(&page->text, ' ');
    page_add(page, STYLE_PLAIN, word);
    column += width;
    text += word.size;
  }
  page_end_line(page);
}

void rule_list_add_explanations(Page *page, const Rule *rules, size_t count) {
  for (const Rule *rule = rules; rule < rules + count; rule++) {
    if (rule > rules)
      page_end_line(page);
    page_printf(page, STYLE_BOLD, "%s", rule->id);
    page_printf(page, severity_style(rule->severity), " (%s)", severity_name(rule->severity));
    if (rule->is_off)
      page_printf(page, STYLE_DIM, ", off until you give --enable %s", rule->id);
    page_end_line(page);
    page_add(page, STYLE_PLAIN, str_from(rule->title));
    page_end_line(page);
    add_paragraph(page, "Why:   ", rule->why);
    if (rule->source)
      add_paragraph(page, "Source:", rule->source);
  }
}

static json_t *rule_of(const Rule *rule) {
  return json_pack("{s:s, s:s, s:s, s:b, s:o, s:o, s:o}", "id", rule->id, "pack", rule->pack,
                   "severity", severity_name(rule->severity), "enabled", !rule->is_off, "title",
                   json_of_text(rule->title), "why", json_of_text(rule->why), "source",
                   json_of_text(rule->source));
}

void rule_list_add_json(Page *page, const Catalog *catalog, const Rule *rules, size_t count) {
  json_t *list = json_array();
  json_t *packs = json_object();
  for (const Rule *rule = rules; rule < rules + count; rule++) {
    json_array_append_new(list, rule_of(rule));
    json_object_set_new(packs, rule->pack, json_null());
  }
  for (size_t i = 0; i < catalog_count(catalog); i++) {
    const PackInfo *pack = catalog_pack(catalog, i);
    if (json_object_get(packs, pack->name))
      json_object_set_new(packs, pack->name, json_of_text(pack->title));
  }
  json_add_document(&page->text,
                    json_pack("{s:i, s:o, s:o}", "version", 1, "packs", packs, "rules", list));
}
