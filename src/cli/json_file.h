/* Reads a JSON file that people write or edit, such as a config. The caller gives a table of keys
 * for each kind of object, and every error names the file, the line and the column. Our own
 * scanner does the reading, since it keeps the place of each key and value. */
#pragma once

#include "base/failure.h"
#include "lang/rule.h"
#include "wire/item.h"

/* Set the members down to `context`. */
typedef struct {
  const char *path;
  Arena *arena; /* for the texts that are given out */
  Failure *failure;
  void *context; /* the caller's own */

  Str text;
  const char *counted; /* the last place that was asked for; they are mostly asked for in order */
  Location position;
} JsonFile;

/* Like all the functions below, it returns false once it has set the file's failure. */
typedef bool (*ValueReader)(JsonFile *file, const JsonNode *value);

/* A table of them ends with a zeroed one. */
typedef struct {
  const char *name;
  ValueReader read;
} KeyReader;

/* Gives the document to `read`. The file may be UTF-16, or have a byte order mark. */
bool json_file_read(JsonFile *file, ValueReader read);

/* "PATH:LINE:COLUMN" */
const char *json_file_place(JsonFile *file, const JsonNode *value);
const char *json_file_key_place(JsonFile *file, const JsonNode *member);

/* Fails with "expected WANTED". */
bool json_file_refuse(JsonFile *file, const JsonNode *value, const char *wanted);

/* Whether the member's key is "$comment", which any object may have. */
bool json_file_is_comment(const JsonNode *member);

/* An unknown key is refused, with the nearest known one. */
bool json_file_object(JsonFile *file, const JsonNode *object, const KeyReader *keys);

/* Wherever a list is wanted, one value alone will do. */
bool json_file_each(JsonFile *file, const JsonNode *list, ValueReader read);

/* A string that is not empty. */
bool json_file_text(JsonFile *file, const JsonNode *value, const char **text);
bool json_file_severity(JsonFile *file, const JsonNode *value, Severity *severity);

/* An integer from 1. `wanted` says what it is, for the error message. */
bool json_file_count(JsonFile *file, const JsonNode *value, const char *wanted, uint64_t *count);
