#include "cli/together.h"

#include <sys/stat.h>

typedef struct {
  InputFile file;
  Str started; /* in UTC and RFC 3339, so that later ones sort later; empty when not known */
} Dated;

/* A pipe could not be read again for the check. */
static Str start_time_of(const char *path, Arena *arena) {
  struct stat status;
  if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return (Str){0};
  Failure failure = {0}; /* the check will meet it again, and report it */
  Reader *reader = reader_open(path, &(ReaderOptions){.giving = GIVE_RECORDS_ONLY}, &failure);
  Item first;
  bool has_header =
      reader && reader_next(reader, &first, &failure) == READ_OK && first.event == EVENT_HEADER;
  const JsonNode *time = has_header ? json_member(first.value, "started") : NULL;
  Str started = json_is(time, NODE_STRING) ? arena_str(arena, json_raw_string(time)) : (Str){0};
  reader_close(reader);
  failure_clear(&failure);
  return started;
}

/* As strcmp, but of two runs of digits the shorter comes first. */
static int compare_names(const char *a, const char *b) {
  for (;; a++, b++) {
    size_t a_digits = strspn(a, "0123456789");
    size_t b_digits = strspn(b, "0123456789");
    if (a_digits && b_digits && a_digits != b_digits)
      return a_digits < b_digits ? -1 : 1;
    if (*a != *b || !*a)
      return (unsigned char)*a - (unsigned char)*b;
  }
}

static int compare_dated(const void *left, const void *right) {
  const Dated *a = left;
  const Dated *b = right;
  int order = a->started.size && b->started.size ? strcmp(a->started.data, b->started.data)
                                                 : !a->started.size - !b->started.size;
  return order ? order : compare_names(a->file.path, b->file.path);
}

void together_sort(Inputs *inputs) {
  size_t count = inputs->list.count;
  Dated *dated = arena_alloc(&inputs->arena, count * sizeof *dated);
  for (size_t i = 0; i < count; i++)
    dated[i] =
        (Dated){inputs->list.items[i], start_time_of(inputs->list.items[i].path, &inputs->arena)};
  qsort(dated, count, sizeof *dated, compare_dated);
  for (size_t i = 0; i < count; i++)
    inputs->list.items[i] = dated[i].file;
}
