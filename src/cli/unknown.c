#include "cli/unknown.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/path.h"
#include "engine/detect.h"

static bool has_suffix(const char *path, const char *suffix) {
  size_t size = strlen(path);
  return size >= strlen(suffix) && strcasecmp(path + size - strlen(suffix), suffix) == 0;
}

static bool is_named_as_json(const char *path) {
  return has_suffix(path, ".json") || has_suffix(path, ".jsonl");
}

static bool is_named_as_trace(const char *path) {
  return is_named_as_json(path) || has_suffix(path, ".zst") || has_suffix(path, ".zstd") ||
         has_suffix(path, ".json.gz") || has_suffix(path, ".jsonl.gz");
}

/* Whether the file can be read again, and no pack recognises the frames that it starts with. */
static bool is_foreign(const InputFile *input) {
  struct stat status;
  if (strcmp(input->path, "-") == 0 || stat(input->path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  Failure failure = {0};
  ReaderOptions options = {.http = catalog_http_terms(input->settings.catalog)};
  Reader *reader = reader_open(input->path, &options, &failure);
  bool is_foreign = false;
  if (reader) {
    Detector *detector = detector_new(input->settings.catalog);
    for (Item item; reader_next(reader, &item, &failure) == READ_OK && item.frame <= DETECT_FRAMES;)
      if (item.kind == ITEM_FRAME)
        detector_offer(detector, &item);
    const char *rival;
    is_foreign = !detector_verdict(detector, &rival);
    detector_free(detector);
    reader_close(reader);
  }
  failure_clear(&failure);
  return is_foreign;
}

/* A protocol that was named does not make a package.json into a conversation of one frame. */
static bool is_stray_document(const InputFile *input, const CheckResult *result) {
  return input->settings.protocol && result->facts.form == FORM_DOCUMENT &&
         !has_suffix(input->path, ".jsonl") && is_foreign(input);
}

/* Source code and documents quote messages and logs too. */
static bool is_named_as_log(const char *path) {
  static const char *const suffixes[] = {".log",   ".txt",    ".out", ".err",
                                         ".trace", ".ndjson", ".har", ".log.old"};
  const char *suffix = strrchr(path_name(path), '.');
  bool fits = !suffix || char_is_digit(suffix[1]) || is_named_as_trace(path);
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    fits |= has_suffix(path, suffixes[i]);
  return fits;
}

/* Such as mcp.log.gz, or mcp.log.2.gz and mcp.log-20260301.xz from logrotate. */
static bool is_named_as_packed_log(const char *path) {
  static const char *const kinds[] = {".log.", ".log-", ".har.", ".ndjson.", ".trace."};
  bool fits = false;
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    fits |= strstr(path_name(path), kinds[i]) != NULL;
  return fits && (has_suffix(path, ".gz") || has_suffix(path, ".xz") || has_suffix(path, ".bz2"));
}

bool unknown_is_likely_log(const char *path, const CheckResult *result) {
  /* An archive that is cut short, or a log that cannot be unpacked, is known only by its name. */
  if ((has_suffix(path, ".har") || is_named_as_packed_log(path)) && result->failure.message)
    return true;
  return result->facts.is_log && (is_named_as_log(path) || result->status == CHECK_DONE);
}

bool unknown_may_skip(const InputFile *input, const CheckResult *result, bool skips_unknown) {
  const char *path = input->path;
  bool is_expected = input->settings.expectations.count && is_named_as_trace(path);
  if ((input->is_named && !skips_unknown) || is_expected)
    return false;
  /* The run names these, so that they are neither hidden nor a folder's failure. */
  if (result->facts.is_log && result->facts.form == FORM_RECORDS &&
      (result->status == CHECK_NOT_JSON || !(input->is_named || is_named_as_log(path))))
    return true;
  bool has_records = result->facts.form <= FORM_FIXTURE;
  switch (result->status) {
  case CHECK_DONE:
    return is_stray_document(input, result);
  case CHECK_NOT_JSON:
    return !is_named_as_json(path);
  case CHECK_UNRECOGNISED:
    if (result->text_bytes == 0)
      return !has_suffix(path, ".json");
    return !has_records || skips_unknown;
  default:
    return !has_records && !is_named_as_trace(path) && is_foreign(input);
  }
}
