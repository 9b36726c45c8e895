#include "stats/table.h"

#include "base/mem.h"
#include "base/text.h"
#include "base/width.h"
#include "view/units.h"

enum { MOST_COLUMNS = 8, LABEL_CHARACTERS = 60, CLOSE_PERCENT = 80, RANKED_ROWS = 15 };

typedef enum { UNIT_TEXT, UNIT_PATH, UNIT_COUNT, UNIT_BYTES, UNIT_MICROSECONDS, UNIT_PERCENT } Unit;

typedef struct {
  const char *key;
  const char *heading;
  Unit unit;
  bool is_optional; /* it is left out when no row has a value */
} Column;

#define FILE_COLUMN                                                                                \
  { "path", "file", UNIT_PATH, true }

typedef struct {
  const char *key;
  const char *title;
  Column columns[MOST_COLUMNS + 1];
  const char *rank; /* when set, only the rows with the highest value of this key are drawn */
} Table;

static const Table tables[] = {
    {"files",
     "Files",
     {FILE_COLUMN,
      {"protocol", "protocol"},
      {"end", "end"},
      {"frames", "frames", UNIT_COUNT},
      {"duration_us", "duration", UNIT_MICROSECONDS},
      {"file_bytes", "size", UNIT_BYTES}}},
    {"connections",
     "Connections",
     {{"name", "name"},
      {"protocol", "protocol"},
      {"end", "end"},
      {"frames", "frames", UNIT_COUNT},
      FILE_COLUMN}},
    {"sides",
     "Traffic",
     {{"side", "side"},
      {"frames", "frames", UNIT_COUNT},
      {"bytes", "in frames", UNIT_BYTES},
      {"other_bytes", "other", UNIT_BYTES}}},
    {"labels",
     "Frames",
     {{"side", "side"},
      {"label", "label"},
      {"frames", "frames", UNIT_COUNT},
      {"bytes", "total", UNIT_BYTES},
      {"largest", "largest", UNIT_BYTES}}},
    {"requests",
     "Latency",
     {{"side", "asker"},
      {"label", "request"},
      {"answered", "answered", UNIT_COUNT},
      {"unanswered", "open", UNIT_COUNT},
      {"p50_us", "p50", UNIT_MICROSECONDS},
      {"p90_us", "p90", UNIT_MICROSECONDS},
      {"p99_us", "p99", UNIT_MICROSECONDS},
      {"max_us", "max", UNIT_MICROSECONDS}}},
    {"subjects",
     "Latency by subject, slowest first",
     {{"label", "request"},
      {"about", "about"},
      {"answered", "answered", UNIT_COUNT},
      {"unanswered", "open", UNIT_COUNT},
      {"p50_us", "p50", UNIT_MICROSECONDS},
      {"p90_us", "p90", UNIT_MICROSECONDS},
      {"max_us", "max", UNIT_MICROSECONDS}},
     "max_us"},
    {"slowest",
     "Slowest calls",
     {{"latency_us", "took", UNIT_MICROSECONDS},
      {"side", "asker"},
      {"label", "request"},
      {"about", "about", UNIT_TEXT, true},
      {"frame", "frame", UNIT_COUNT},
      {"reply_frame", "reply", UNIT_COUNT},
      {"connection", "connection", UNIT_TEXT, true},
      FILE_COLUMN}},
    {"stalls",
     "Stalls",
     {{"side", "writer"},
      {"count", "stalls", UNIT_COUNT},
      {"total_us", "total", UNIT_MICROSECONDS},
      {"max_us", "longest", UNIT_MICROSECONDS},
      {"after_frame", "after frame", UNIT_COUNT},
      FILE_COLUMN}},
    {"limits",
     "Limits",
     {{"name", "name"},
      {"peak", "peak", UNIT_COUNT},
      {"limit", "limit", UNIT_COUNT},
      {"percent", "used", UNIT_PERCENT},
      {"frame", "at frame", UNIT_COUNT},
      FILE_COLUMN}},
    {"statuses", "HTTP", {{"status", "status", UNIT_COUNT}, {"count", "responses", UNIT_COUNT}}},
};

static Str text_of(const json_t *string) {
  return (Str){json_string_value(string), json_string_length(string)};
}

static Str clipped(Arena *arena, Str text) {
  Buf shown = {0};
  text_add_clipped(&shown, text, LABEL_CHARACTERS);
  Str kept = arena_str(arena, buf_str(&shown));
  buf_free(&shown);
  return kept;
}

static Str value_text(Arena *arena, const json_t *value, Unit unit) {
  if (json_is_null(value))
    return STR("-");
  json_int_t number = json_integer_value(value);
  switch (unit) {
  case UNIT_TEXT:
    return clipped(arena, text_of(value));
  case UNIT_PATH:
    return text_of(value);
  case UNIT_BYTES:
    return str_from(units_size(arena, (uint64_t)number));
  case UNIT_MICROSECONDS:
    return str_from(units_duration(arena, number));
  case UNIT_PERCENT:
    return str_from(arena_printf(arena, "%.1f%%", json_number_value(value)));
  default:
    return str_from(arena_printf(arena, "%" JSON_INTEGER_FORMAT, number));
  }
}

/* A NULL row gives the heading. */
static Str cell_text(Arena *arena, const Column *column, const json_t *row) {
  return row ? value_text(arena, json_object_get(row, column->key), column->unit)
             : str_from(column->heading);
}

static Style cell_style(const Column *column, const json_t *row) {
  if (!row)
    return STYLE_DIM;
  double used =
      column->unit == UNIT_PERCENT ? json_number_value(json_object_get(row, column->key)) : 0;
  return used > 100 ? STYLE_RED : used >= CLOSE_PERCENT ? STYLE_YELLOW : STYLE_PLAIN;
}

static void add_row(Page *page, Arena *arena, const Table *table, const size_t *widths,
                    const json_t *row) {
  for (const Column *column = table->columns; column->key; column++) {
    if (!widths[column - table->columns])
      continue;
    Str text = cell_text(arena, column, row);
    int padding = (int)(widths[column - table->columns] - text_width(text));
    bool is_text = column->unit <= UNIT_PATH;
    bool needs_guard = column == table->columns && text_is_line_command(text);
    buf_printf(&page->text, "%s %*s", needs_guard ? "·" : " ", is_text ? 0 : padding, "");
    page_add(page, cell_style(column, row), text);
    buf_printf(&page->text, "%*s", is_text ? padding : 0, "");
  }
  while (str_ends_with(buf_str(&page->text), STR(" ")))
    page->text.size--;
  page_end_line(page);
}

static bool is_left_out(const Column *column, const json_t *rows) {
  for (size_t i = 0; i < json_array_size(rows) && column->is_optional; i++)
    if (json_is_string(json_object_get(json_array_get(rows, i), column->key)))
      return false;
  return column->is_optional;
}

static void add_table(Page *page, Arena *arena, const Table *table, const json_t *rows) {
  size_t count = json_array_size(rows);
  size_t widths[MOST_COLUMNS] = {0};
  for (size_t i = 0; table->columns[i].key; i++) {
    if (is_left_out(&table->columns[i], rows))
      continue;
    for (size_t row = 0; row <= count; row++) /* the one past the last is NULL: the headings */
      widths[i] = MAX_OF(
          widths[i], text_width(cell_text(arena, &table->columns[i], json_array_get(rows, row))));
  }
  page_end_line(page);
  page_add(page, STYLE_BOLD, str_from(table->title));
  page_end_line(page);
  add_row(page, arena, table, widths, NULL);
  for (size_t row = 0; row < count; row++)
    add_row(page, arena, table, widths, json_array_get(rows, row));
}

static json_int_t integer_at(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

/* A new array of the rows that rank highest, in that order. */
static json_t *highest_rows(const json_t *rows, const char *key) {
  json_t *highest = json_array();
  for (size_t i = 0; i < json_array_size(rows); i++) {
    json_t *row = json_array_get(rows, i);
    size_t at = json_array_size(highest);
    while (at && integer_at(json_array_get(highest, at - 1), key) < integer_at(row, key))
      at--;
    json_array_insert(highest, at, row);
    json_array_remove(highest, RANKED_ROWS);
  }
  return highest;
}

static void add_ranked_table(Page *page, Arena *arena, const Table *table, const json_t *rows) {
  json_t *highest = highest_rows(rows, table->rank);
  add_table(page, arena, table, highest);
  json_decref(highest);
  if (json_array_size(rows) > RANKED_ROWS) {
    page_printf(page, STYLE_DIM, "  and %zu more, in --format json",
                json_array_size(rows) - RANKED_ROWS);
    page_end_line(page);
  }
}

static void add_fact(Page *page, const char *name, Str text) {
  page_printf(page, STYLE_BOLD, "%-10s", name);
  page_add(page, STYLE_PLAIN, text);
  page_end_line(page);
}

static void add_facts(Page *page, Arena *arena, const json_t *stats) {
  const json_t *protocol = json_object_get(stats, "protocol");
  bool is_one_file = !json_object_get(stats, "files");
  if (is_one_file) {
    add_fact(page, "File", text_of(json_object_get(stats, "path")));
    add_fact(page, "Protocol", json_is_null(protocol) ? STR("unknown") : text_of(protocol));
  }
  add_fact(page, "Frames", value_text(arena, json_object_get(stats, "frames"), UNIT_COUNT));
  add_fact(page, "Duration",
           value_text(arena, json_object_get(stats, "duration_us"), UNIT_MICROSECONDS));
  if (is_one_file)
    add_fact(page, "End", text_of(json_object_get(stats, "end")));

  json_int_t file_bytes = integer_at(stats, "file_bytes");
  json_int_t text_bytes = integer_at(stats, "text_bytes");
  const char *size = units_size(arena, (uint64_t)file_bytes);
  if (file_bytes != text_bytes)
    size = arena_printf(arena, "%s, holding %s: compressed %.1f to 1", size,
                        units_size(arena, (uint64_t)text_bytes),
                        json_number_value(json_object_get(stats, "compression_ratio")));
  add_fact(page, "Size", str_from(size));
}

void stats_draw(Page *page, const json_t *stats) {
  Arena arena = {0};
  add_facts(page, &arena, stats);
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    const json_t *rows = json_object_get(stats, tables[i].key);
    if (json_array_size(rows))
      (tables[i].rank ? add_ranked_table : add_table)(page, &arena, &tables[i], rows);
  }
  arena_free(&arena);
}
