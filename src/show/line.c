#include "show/line.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/decimal.h"
#include "base/width.h"
#include "engine/diagnostic.h"

enum {
  GAP = 2,
  SIDE_WIDTH = 9,
  LEAST_LABEL_WIDTH = 6, /* for the labels of what is no frame */
  MOST_LABEL_WIDTH = 40,
  MOST_NAME_WIDTH = 24, /* of a connection, and of what a frame is about */
  LEAST_ABOUT_WIDTH = 4,
  LEAST_DETAIL_WIDTH = 24,
  USUAL_WIDTH = 160,
};

static const struct {
  const char *name;
  size_t width;
  Style style;
} sides[] = {
    [SIDE_NONE] = {"", 0, STYLE_DIM},
    [SIDE_CLIENT] = {"client  →", SIDE_WIDTH, STYLE_CYAN},
    [SIDE_BACKEND] = {"backend ←", SIDE_WIDTH, STYLE_MAGENTA},
    [SIDE_STDERR] = {"stderr", 6, STYLE_DIM},
};

static size_t terminal_width(void) {
  const char *setting = getenv("COLUMNS");
  long wanted = setting ? strtol(setting, NULL, 10) : 0;
  if (wanted > 0 && wanted <= UINT16_MAX)
    return (size_t)wanted;
  struct winsize size;
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

static double seconds_of(int64_t time) {
  return (double)time / 1e6;
}

static size_t connection_width(const CheckResult *check) {
  size_t width = 0;
  size_t count = 0;
  VEC_EACH (connection, &check->connections) {
    count += connection->protocol && (connection->name.size || connection->frames);
    width = MAX_OF(width, text_width(connection->name));
  }
  return count > 1 ? MIN_OF(width, (size_t)MOST_NAME_WIDTH) : 0;
}

Columns columns_for(const ShowSurvey *survey, bool clips) {
  bool has_times = survey->latest_time != NO_TIME;
  return (Columns){
      .number = (size_t)snprintf(NULL, 0, "%" PRIu64, survey->last_frame),
      .time = has_times ? (size_t)snprintf(NULL, 0, "%.3f", seconds_of(survey->latest_time)) : 0,
      .connection = connection_width(&survey->check),
      .label =
          MIN_OF(MAX_OF(survey->label_width, (size_t)LEAST_LABEL_WIDTH), (size_t)MOST_LABEL_WIDTH),
      .whole = clips ? terminal_width() : SIZE_MAX,
  };
}

static void pad(Page *page, size_t width) {
  buf_add_spaces(&page->text, width);
}

/* Escapes may have made the text wider than its column, and it then needs a gap all the same. */
static void pad_column(Page *page, size_t width, size_t filled) {
  pad(page, filled > width ? filled - width : width - filled);
}

/* Moves what was added from `start` on to the right end of a column. */
static void align_right(Page *page, size_t start, size_t width) {
  size_t size = page->text.size - start;
  if (size >= width)
    return;
  pad(page, width - size);
  char *column = page->text.data + start;
  memmove(column + width - size, column, size);
  memset(column, ' ', width - size);
}

/* Adds as much as fits, with an ellipsis in the last cell if that is not all. Returns that part. */
static Str add_clipped(Page *page, Style style, Str text, size_t room) {
  size_t spare;
  Str shown = text_fitting_part(text, room - (room > 0), &spare);
  Str rest = str_after(text, shown.size);
  if (text_fitting_part(rest, spare + (room > 0), &spare).size == rest.size)
    shown = text;
  page_add(page, style, shown);
  if (shown.size < text.size)
    page_add(page, STYLE_DIM, STR("…"));
  return shown;
}

/* The same, but returns how many cells it filled. */
static size_t add_fitted(Page *page, Style style, Str text, size_t room) {
  Str shown = add_clipped(page, style, text, room);
  return text_width(shown) + (shown.size < text.size);
}

static void add_frame_number(Page *page, uint64_t frame, size_t width) {
  page_open_style(page, STYLE_BOLD);
  size_t start = page->text.size;
  decimal_add(&page->text, frame);
  align_right(page, start, width);
  page_close_style(page, STYLE_BOLD);
}

static void add_time(Page *page, int64_t time, size_t width) {
  page_open_style(page, STYLE_DIM);
  size_t start = page->text.size;
  decimal_add_fixed(&page->text, seconds_of(time), 3);
  align_right(page, start, width);
  pad(page, GAP);
  page_close_style(page, STYLE_DIM);
}

/* Returns how many cells it filled, and leaves the padding after the label to the caller. */
static size_t add_lead(Page *page, const Columns *columns, const ShownLine *line) {
  if (line->frame)
    add_frame_number(page, line->frame, columns->number);
  else /* never a space, so that no line can start with the "::" of a CI command */
    page_printf(page, STYLE_DIM, "%*s·", (int)columns->number - 1, "");
  pad(page, GAP);
  size_t time_width = columns->time ? columns->time + GAP : 0;
  if (line->time != NO_TIME && columns->time)
    add_time(page, line->time, columns->time);
  else
    pad(page, time_width);
  size_t name_width = columns->connection ? columns->connection + GAP : 0;
  if (name_width)
    pad_column(page, name_width,
               add_fitted(page, STYLE_BLUE, connection_label(line->conn), columns->connection));
  page_add(page, sides[line->side].style, str_from(sides[line->side].name));
  pad_column(page, SIDE_WIDTH + GAP, sides[line->side].width);
  return columns_margin(columns) + time_width + name_width + SIDE_WIDTH + GAP;
}

/* Returns the room that is left after it. */
static size_t add_gap(Page *page, size_t room) {
  pad(page, GAP);
  return room - MIN_OF(room, (size_t)GAP);
}

void line_add(Page *page, const Columns *columns, const ShownLine *line) {
  size_t used = add_lead(page, columns, line) + columns->label + GAP;
  Style style = line->frame ? STYLE_BOLD : STYLE_DIM;
  pad_column(page, columns->label + GAP, add_fitted(page, style, line->label, columns->label));

  size_t room = MAX_OF(columns->whole, used + LEAST_DETAIL_WIDTH) - used;
  if (line->remark.size)
    room = add_gap(page, room - add_fitted(page, STYLE_GREEN, line->remark, room));
  if (line->about.size && room > LEAST_ABOUT_WIDTH) {
    page_add(page, STYLE_DIM, STR("("));
    room -=
        2 + add_fitted(page, STYLE_BOLD, line->about, MIN_OF(room - 2, (size_t)MOST_NAME_WIDTH));
    page_add(page, STYLE_DIM, STR(")"));
    room = add_gap(page, room);
  }
  if (room > 1)
    add_clipped(page, STYLE_PLAIN, line->detail, room);
  while (str_ends_with(buf_str(&page->text), STR(" ")))
    page->text.size--;
  page_end_line(page);
}

void line_add_break(Page *page, const Columns *columns) {
  page_printf(page, STYLE_DIM, "%*s⋮", (int)columns->number - 1, "");
  page_end_line(page);
}

void line_add_finding(Page *page, const Columns *columns, const Finding *finding) {
  pad(page, columns_margin(columns));
  page_add(page, severity_style(finding->severity), STR("└ "));
  diagnostic_add_headline(page, finding);
  page_end_line(page);
  for (const Related *related = finding->related;
       related && related < finding->related + finding->related_count; related++) {
    pad(page, columns_margin(columns) + GAP);
    page_add(page, severity_style(SEVERITY_NOTE), STR("note: "));
    page_add(page, STYLE_PLAIN, related->message);
    if (related->location.frame)
      page_printf(page, STYLE_PLAIN, " (frame %" PRIu64 ")", related->location.frame);
    page_end_line(page);
  }
}
