#include "cli/baseline.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "base/path.h"
#include "base/utf8.h"
#include "cli/baseline_file.h"
#include "secrets/secrets.h"
#include "view/output.h"

/* How the names start that the tap gives, with a 9 for each digit. A section has "*-" instead. */
#define STAMP "99999999-999999-999999-"

struct Baseline {
  const char *path;
  const char *folder, *real_folder; /* absolute; the second with links resolved */
  BaselineFile file;
  Map by_stem; /* the first BaselineSection * with entries, by its name less the suffixes */
  Arena scratch;
};

/* ---- Which section an input has ---- */

static const char *real_folder_of(Arena *arena, const char *absolute) {
  const char *folder = path_folder(arena, absolute);
  char *real = realpath(folder, NULL);
  const char *kept = real ? arena_str(arena, str_from(real)).data : folder;
  free(real);
  return kept;
}

/* As it was named if that lies below the baseline, since a link may lead elsewhere on another
 * machine. Otherwise the two may have been reached through different links. */
static const char *path_from_baseline(Baseline *baseline, const char *path) {
  Arena *arena = &baseline->scratch;
  const char *absolute = path_absolute(arena, path);
  if (path_is_within(absolute, baseline->folder))
    return path_relative(arena, baseline->folder, absolute);
  absolute = path_join(arena, real_folder_of(arena, absolute), path_name(absolute));
  return path_relative(arena, baseline->real_folder, absolute);
}

static bool has_stamp(const char *name) {
  for (const char *stamp = STAMP; *stamp; stamp++, name++)
    if (*stamp == '9' ? !char_is_digit(*name) : *name != *stamp)
      return false;
  return true;
}

static bool is_shared(const BaselineSection *section) {
  return str_starts_with(str_from(path_name(section->name)), STR("*-"));
}

static const char *section_name(Baseline *baseline, const char *path) {
  arena_reset(&baseline->scratch);
  if (strcmp(path, "-") == 0)
    return path;
  path = path_from_baseline(baseline, path);
  const char *name = path_name(path);
  if (has_stamp(name))
    path = arena_printf(&baseline->scratch, "%.*s*-%s", (int)(name - path), path,
                        name + strlen(STAMP));
  /* The name must be one that JSON can hold. */
  Str copy = arena_str(&baseline->scratch, str_from(path));
  secrets_mask_all((char *)copy.data, copy.size);
  for (size_t at = 0; (at += utf8_valid_size(str_after(copy, at))) < copy.size;)
    ((char *)copy.data)[at] = '?';
  return copy.data;
}

/* The name less the suffixes that only tell the container. */
static Str stem_of(const char *name) {
  static const char *const suffixes[] = {".zst", ".zstd", ".json", ".jsonl", ".ndjson"};
  Str stem = str_from(name);
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    if (str_ends_with(stem, str_from(suffixes[i])))
      stem.size -= strlen(suffixes[i]);
  return stem;
}

static bool has_entries(const BaselineSection *section) {
  for (MapEntry *entry = section->entries.oldest; entry; entry = entry->newer)
    if (((BaselineEntry *)map_block(entry))->count)
      return true;
  return false;
}

static void index_by_stem(Baseline *baseline, BaselineSection *section) {
  if (has_entries(section) && !map_find(&baseline->by_stem, stem_of(section->name)))
    *MAP_PUT(&baseline->by_stem, stem_of(section->name), BaselineSection *) = section;
}

/* Its own, or else that of the same trace in another container. NULL when there is neither. */
static BaselineSection *section_for(Baseline *baseline, const char *path) {
  const char *name = section_name(baseline, path);
  BaselineSection *own = map_get(&baseline->file.sections, str_from(name));
  BaselineSection **other = (BaselineSection **)map_get(&baseline->by_stem, stem_of(name));
  return own || !other ? own : *other;
}

/* Where the section's input is, or the folder of those that share it. */
static const char *place_of(Baseline *baseline, const BaselineSection *section) {
  Arena *arena = &baseline->scratch;
  arena_reset(arena);
  bool is_outside = str_starts_with(str_from(section->name), STR("../"));
  const char *path =
      path_absolute(arena, path_join(arena, is_outside ? baseline->real_folder : baseline->folder,
                                     section->name));
  return is_shared(section) ? path_folder(arena, path) : path;
}

/* Recordings come and go, so a shared section never counts as gone. */
static bool is_gone(Baseline *baseline, const BaselineSection *section) {
  struct stat status;
  return !section->was_met && !is_shared(section) && strcmp(section->name, "-") != 0 &&
         stat(place_of(baseline, section), &status) != 0 && errno == ENOENT;
}

/* ---- Which entry a finding has ---- */

/* Indexes, and keys that may be ids, become "*". */
static const char *lasting_pointer(Arena *arena, Str pointer) {
  Buf lasting = {0};
  for (Str part; (part = path_next_part(&pointer)).size;)
    buf_printf(&lasting, "/%.*s", STR_ARG(is_plain_name(part) ? part : STR("*")));
  const char *kept = arena_str(arena, buf_str(&lasting)).data;
  buf_free(&lasting);
  return kept;
}

static FindingKind kind_of(Baseline *baseline, const Topics *topics, const Finding *finding) {
  arena_reset(&baseline->scratch);
  return (FindingKind){finding->rule->id, finding->severity, finding->side,
                       *topics_at(topics, finding->location.frame),
                       lasting_pointer(&baseline->scratch, finding->pointer)};
}

static FindingKind kind_anywhere(const Rule *rule, Severity severity) {
  return (FindingKind){rule->id, severity, .topic = {"", "", ""}, .pointer = "",
                       .is_anywhere = true};
}

/* Counts up to `wanted` findings against the entries of their kind, and returns how many had room.
 * A finding may have become milder than its entry, but not graver. */
static uint64_t take(Baseline *baseline, const BaselineSection *section, FindingKind kind,
                     uint64_t wanted, bool is_live) {
  uint64_t taken = 0;
  for (; kind.severity <= SEVERITY_ERROR && taken < wanted; kind.severity++) {
    BaselineEntry *entry = baseline_file_find(&baseline->file, section, kind);
    if (!entry)
      continue;
    uint64_t *used = is_live ? &entry->announced : &entry->found;
    uint64_t count = MIN_OF(wanted - taken, entry->count - *used);
    *used += count;
    taken += count;
  }
  return taken;
}

static bool take_finding(Baseline *baseline, const BaselineSection *section, const Topics *topics,
                         const Finding *finding, bool is_live) {
  return take(baseline, section, kind_of(baseline, topics, finding), 1, is_live) ||
         take(baseline, section, kind_anywhere(finding->rule, finding->severity), 1, is_live);
}

/* ---- Applying ---- */

bool baseline_will_hide(Baseline *baseline, const char *path, const Topics *topics,
                        const Finding *finding) {
  const BaselineSection *section = section_for(baseline, path);
  return section && take_finding(baseline, section, topics, finding, true);
}

/* The findings past the limit go first, so that one too many is a finding that can be shown. */
static void take_findings(Baseline *baseline, const BaselineSection *section, const Topics *topics,
                          CheckResult *result) {
  VEC_EACH (tally, &result->tallies) {
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++) {
      uint64_t *omitted = &(*tally)->omitted[severity];
      uint64_t taken =
          take(baseline, section, kind_anywhere((*tally)->rule, severity), *omitted, false);
      *omitted -= taken;
      result->baselined += taken;
    }
  }
  size_t kept = 0;
  VEC_EACH (finding, &result->findings) {
    if (take_finding(baseline, section, topics, finding, false))
      result->baselined++;
    else
      result->findings.items[kept++] = *finding;
  }
  result->findings.count = kept;
}

void baseline_apply(Baseline *baseline, const char *path, const Topics *topics, CheckResult *result,
                    bool has_seen_all) {
  BaselineSection *section = section_for(baseline, path);
  if (!section)
    return;
  section->was_met = true;
  take_findings(baseline, section, topics, result);
  for (MapEntry *each = section->entries.oldest; each; each = each->newer) {
    BaselineEntry *entry = map_block(each);
    const RuleTally *tally = result_tally(result, str_from(entry->kind.rule));
    entry->is_unchecked |= !has_seen_all || (tally && !tally->setting.is_enabled);
    entry->most_found = MAX_OF(entry->most_found, entry->found);
    /* A copy in another container, or the next trace of a followed name, starts afresh. */
    if (!is_shared(section))
      entry->found = entry->announced = 0;
  }
}

static bool was_searched(Baseline *baseline, const BaselineSection *section, const Paths *folders) {
  const char *place = place_of(baseline, section);
  bool is_within = false;
  VEC_EACH (folder, folders) {
    char *real = realpath(*folder, NULL);
    is_within |= path_is_within(place, path_absolute(&baseline->scratch, *folder)) ||
                 (real && path_is_within(place, real));
    free(real);
  }
  return is_within;
}

static const char *word_unneeded(Arena *arena, const BaselineSection *section,
                                 const BaselineEntry *entry) {
  const char *rule = entry->kind.rule;
  const char *cause =
      !section->was_met ? arena_printf(arena, "%s, which had %s, is gone", section->name, rule)
      : entry->most_found
          ? arena_printf(arena, "%s has only %" PRIu64 " of these %" PRIu64 " findings of %s",
                         section->name, entry->most_found, entry->count, rule)
          : arena_printf(arena, "%s does not have this finding of %s", section->name, rule);
  return arena_printf(arena, "%s: no longer needed: %s; --write-baseline updates the file",
                      entry->origin, cause);
}

void baseline_list_unneeded(Baseline *baseline, const Paths *folders, Messages *messages) {
  for (MapEntry *named = baseline->file.sections.oldest; named; named = named->newer) {
    const BaselineSection *section = map_block(named);
    bool is_covered = section->was_met
                          ? !is_shared(section) || was_searched(baseline, section, folders)
                          : is_gone(baseline, section) && was_searched(baseline, section, folders);
    for (MapEntry *each = section->entries.oldest; each && is_covered; each = each->newer) {
      const BaselineEntry *entry = map_block(each);
      if (!entry->is_unchecked && entry->most_found < entry->count)
        VEC_PUSH(messages, word_unneeded(&baseline->file.arena, section, entry));
    }
  }
}

/* ---- Reading and writing ---- */

static Baseline *baseline_new(const char *path) {
  Baseline *baseline = MEM_NEW(Baseline);
  Arena *arena = &baseline->file.arena;
  const char *absolute = path_absolute(arena, path);
  baseline->path = path;
  baseline->folder = path_folder(arena, absolute);
  baseline->real_folder = real_folder_of(arena, absolute);
  return baseline;
}

Baseline *baseline_read(const char *path, Failure *failure) {
  struct stat status;
  if (stat(path, &status) != 0 && errno == ENOENT) {
    fail(failure, "%s: there is no such baseline; magilint --write-baseline makes one", path);
    return NULL;
  }
  Baseline *baseline = baseline_new(path);
  if (!baseline_file_read(&baseline->file, path, failure)) {
    baseline_free(baseline);
    return NULL;
  }
  for (MapEntry *named = baseline->file.sections.oldest; named; named = named->newer)
    index_by_stem(baseline, map_block(named));
  return baseline;
}

Baseline *baseline_read_to_update(const char *path, Failure *failure) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return baseline_new(path);
  Failure mistake = {0};
  Baseline *baseline = baseline_read(path, &mistake);
  if (!baseline)
    fail(failure, "%s; --write-baseline replaces only a sound baseline, so mend or remove the file",
         mistake.message);
  failure_clear(&mistake);
  return baseline;
}

void baseline_absorb(Baseline *baseline, const char *path, const Topics *topics,
                     CheckResult *result) {
  BaselineFile *file = &baseline->file;
  BaselineSection *section = baseline_file_section(file, section_name(baseline, path));
  /* An old entry stays in the map, so that it keeps its reason if it is found again. */
  for (MapEntry *each = section->entries.oldest; each && !section->was_met; each = each->newer)
    ((BaselineEntry *)map_block(each))->count = 0;
  section->was_met = true;
  VEC_EACH (finding, &result->findings) {
    const RuleTally *tally = result_tally(result, str_from(finding->rule->id));
    FindingKind kind = tally->found >= LIMIT_FINDINGS_PER_RULE
                           ? kind_anywhere(finding->rule, finding->severity)
                           : kind_of(baseline, topics, finding);
    baseline_file_entry(file, section, kind)->count++;
  }
  result->baselined = result->findings.count + result_omitted(result, SEVERITY_NOTE);
  result->findings.count = 0;
  VEC_EACH (tally, &result->tallies) {
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++) {
      uint64_t *omitted = &(*tally)->omitted[severity];
      if (*omitted)
        baseline_file_entry(file, section, kind_anywhere((*tally)->rule, severity))->count +=
            *omitted;
      *omitted = 0;
    }
  }
}

/* A clean input is listed only where it would otherwise pass for a copy of a faulty one. */
static void choose_sections(Baseline *baseline) {
  map_free(&baseline->by_stem);
  for (MapEntry *named = baseline->file.sections.oldest; named; named = named->newer) {
    BaselineSection *section = map_block(named);
    section->is_written = !is_gone(baseline, section);
    if (section->is_written)
      index_by_stem(baseline, section);
  }
  for (MapEntry *named = baseline->file.sections.oldest; named; named = named->newer) {
    BaselineSection *section = map_block(named);
    section->is_written &= map_find(&baseline->by_stem, stem_of(section->name)) != NULL;
  }
}

bool baseline_write(Baseline *baseline, Failure *failure) {
  choose_sections(baseline);
  Buf text = {0};
  baseline_file_format(&baseline->file, &text);
  bool is_written = output_replace_file(baseline->path, buf_str(&text), failure);
  buf_free(&text);
  return is_written;
}

void baseline_free(Baseline *baseline) {
  if (!baseline)
    return;
  baseline_file_free(&baseline->file);
  map_free(&baseline->by_stem);
  arena_free(&baseline->scratch);
  free(baseline);
}
