#include "cli/config.h"

#include <sys/stat.h>

#include "base/glob.h"
#include "base/map.h"
#include "base/path.h"
#include "cli/config_file.h"
#include "cli/rule_names.h"

typedef struct {
  ConfigFile file;
  const char *folder; /* absolute */
  Failure failure;    /* why it cannot be used */
} Config;

typedef struct {
  Catalog *catalog;
  Failure failure;
} CatalogSlot;

typedef struct {
  LogLayouts *layouts;
  Failure failure;
} LayoutsSlot;

typedef struct {
  Baseline *baseline;
  Failure failure;
} BaselineSlot;

struct Configs {
  const ConfigFlags *flags;
  const char *working_folder;
  Config *given; /* by --config */
  VEC(Config *) loaded;
  Map nearest;   /* Config *, or NULL, by absolute folder */
  Map catalogs;  /* CatalogSlot, by its packs' real paths */
  Map layouts;   /* LayoutsSlot, by its files' paths */
  Map baselines; /* BaselineSlot, by real path */
  Arena arena;
};

static bool fail_again(Failure *failure, const Failure *earlier) {
  if (!failure->message)
    failure->message = mem_strdup(earlier->message);
  return false;
}

/* With symbolic links resolved, where the file exists. */
static const char *real_path(Configs *configs, const char *path) {
  char *real = realpath(path, NULL);
  const char *kept = path_absolute(&configs->arena, real ? real : path);
  free(real);
  return kept;
}

static void load_catalog(CatalogSlot *slot, Globs *paths, bool wants_probes) {
  slot->catalog = catalog_new();
  if (wants_probes)
    catalog_add_probes(slot->catalog);
  VEC_EACH (path, paths) {
    if (!catalog_add_path(slot->catalog, *path, &slot->failure))
      return;
  }
  if (catalog_verify(slot->catalog, &slot->failure) && catalog_warnings(slot->catalog))
    fprintf(stderr, "%s\n", catalog_warnings(slot->catalog));
}

/* Sets `settings->catalog`. A pack that a config and a flag both name is loaded once. */
static bool find_catalog(Configs *configs, Settings *settings, Failure *failure) {
  Map seen = {0};
  Globs distinct = {0};
  Buf key = {0};
  VEC_EACH (path, &settings->rule_paths) {
    Str real = str_from(real_path(configs, *path));
    if (map_find(&seen, real))
      continue;
    map_obtain(&seen, real, 0);
    VEC_PUSH(&distinct, *path);
    buf_add(&key, (Str){real.data, real.size + 1});
  }
  CatalogSlot *slot = MAP_PUT(&configs->catalogs, buf_str(&key), CatalogSlot);
  if (!slot->catalog)
    load_catalog(slot, &distinct, configs->flags->traces_rules);
  map_free(&seen);
  VEC_FREE(&distinct);
  buf_free(&key);
  settings->catalog = slot->catalog;
  return !slot->failure.message || fail_again(failure, &slot->failure);
}

/* Sets `settings->layouts`. */
static bool find_layouts(Configs *configs, Settings *settings, Failure *failure) {
  const Paths *paths = &settings->layout_paths;
  Buf key = {0};
  VEC_EACH (path, paths)
    buf_add(&key, (Str){*path, strlen(*path) + 1});
  LayoutsSlot *slot = MAP_PUT(&configs->layouts, buf_str(&key), LayoutsSlot);
  buf_free(&key);
  if (!slot->layouts && !slot->failure.message)
    slot->layouts = layouts_load(paths->items, paths->count, &slot->failure);
  settings->layouts = slot->layouts;
  return slot->layouts || fail_again(failure, &slot->failure);
}

static bool verify_names(Catalog *catalog, const Settings *layer, Failure *failure) {
  for (size_t i = 0; i < layer->changes.count; i++) {
    const RuleChange *change = &layer->changes.items[i];
    if (!rule_require_match(catalog, change->glob, change->origin, failure))
      return false;
  }
  for (size_t i = 0; i < layer->expectations.count; i++) {
    const Expectation *expectation = &layer->expectations.items[i];
    if (!rule_require(catalog, expectation->rule, expectation->origin, failure))
      return false;
  }
  return !layer->protocol ||
         rule_require_pack(catalog, layer->protocol, layer->protocol_origin, failure);
}

/* A layer may name the rules of its own packs, its config's and the flags'. */
static bool verify_layer(Configs *configs, Config *config, const Settings *layer) {
  Settings settings = {0};
  settings_overlay(&settings, &config->file.settings);
  settings_overlay(&settings, layer);
  settings_overlay(&settings, &configs->flags->settings);
  bool is_ok = find_catalog(configs, &settings, &config->failure) &&
               verify_names(settings.catalog, layer, &config->failure);
  settings_free(&settings);
  return is_ok;
}

static Config *load_config(Configs *configs, const char *path, const char *folder) {
  Config *config = ARENA_NEW(&configs->arena, Config);
  config->folder = folder;
  VEC_PUSH(&configs->loaded, config);
  bool is_ok = config_file_read(&config->file, path, &configs->arena, &config->failure) &&
               verify_layer(configs, config, &config->file.settings);
  VEC_EACH (override, &config->file.overrides)
    is_ok = is_ok && verify_layer(configs, config, &override->settings);
  return config;
}

static Config *nearest_config(Configs *configs, const char *folder) {
  Config **known = (Config **)map_get(&configs->nearest, str_from(folder));
  if (known)
    return *known;
  Arena *arena = &configs->arena;
  const char *path = path_join(arena, folder, CONFIG_NAME);
  struct stat status;
  Config *config = NULL;
  if (lstat(path, &status) == 0) {
    if (path_is_within(path, configs->working_folder))
      path = path_relative(arena, configs->working_folder, path);
    config = load_config(configs, path, folder);
  } else if (strcmp(folder, "/") != 0) {
    config = nearest_config(configs, path_folder(arena, folder));
  }
  *MAP_PUT(&configs->nearest, str_from(folder), Config *) = config;
  return config;
}

/* A config that was found lies above its inputs as they were named. One that was given may be
 * reached through other links than they are. */
static const char *locate(Configs *configs, const char *path) {
  Arena *arena = &configs->arena;
  const char *absolute = path_absolute(arena, path_join(arena, configs->working_folder, path));
  if (!configs->given || path_is_within(absolute, configs->given->folder))
    return absolute;
  const char *folder = real_path(configs, path_folder(arena, absolute));
  return path_join(arena, folder, path_name(absolute));
}

/* The config for `path`, or NULL. `relative` gets the path from the config's folder. */
static Config *config_for(Configs *configs, const char *path, const char **relative) {
  if (configs->flags->no_config)
    return NULL;
  const char *absolute = locate(configs, path);
  Config *config = configs->given ? configs->given
                                  : nearest_config(configs, path_folder(&configs->arena, absolute));
  if (config)
    *relative = path_relative(&configs->arena, config->folder, absolute);
  return config;
}

static bool any_glob_matches(const Globs *globs, const char *path) {
  for (size_t i = 0; i < globs->count; i++) {
    if (glob_matches_path(globs->items[i], path))
      return true;
  }
  return false;
}

Configs *configs_new(const ConfigFlags *flags) {
  Configs *configs = MEM_NEW(Configs);
  configs->flags = flags;
  configs->working_folder = path_absolute(&configs->arena, ".");
  if (flags->config_path) {
    const char *folder = real_path(configs, path_folder(&configs->arena, flags->config_path));
    configs->given = load_config(configs, flags->config_path, folder);
  }
  return configs;
}

void configs_free(Configs *configs) {
  VEC_EACH (config, &configs->loaded) {
    config_file_free(&(*config)->file);
    failure_clear(&(*config)->failure);
  }
  for (MapEntry *entry = configs->catalogs.oldest; entry; entry = entry->newer) {
    CatalogSlot *slot = map_block(entry);
    catalog_free(slot->catalog);
    failure_clear(&slot->failure);
  }
  for (MapEntry *entry = configs->layouts.oldest; entry; entry = entry->newer) {
    LayoutsSlot *slot = map_block(entry);
    layouts_free(slot->layouts);
    failure_clear(&slot->failure);
  }
  for (MapEntry *entry = configs->baselines.oldest; entry; entry = entry->newer) {
    BaselineSlot *slot = map_block(entry);
    baseline_free(slot->baseline);
    failure_clear(&slot->failure);
  }
  map_free(&configs->baselines);
  map_free(&configs->layouts);
  VEC_FREE(&configs->loaded);
  map_free(&configs->nearest);
  map_free(&configs->catalogs);
  arena_free(&configs->arena);
  free(configs);
}

bool configs_resolve(Configs *configs, const char *path, Settings *settings, Failure *failure) {
  const char *relative = NULL;
  Config *config = config_for(configs, path, &relative);
  if (config && config->failure.message)
    return fail_again(failure, &config->failure);
  if (config) {
    settings_overlay(settings, &config->file.settings);
    VEC_EACH (override, &config->file.overrides) {
      if (strcmp(path, "-") != 0 && any_glob_matches(&override->files, relative)) {
        settings_overlay(settings, &override->settings);
        override->has_matched = true;
      }
    }
  }
  settings_overlay(settings, &configs->flags->settings);
  return find_catalog(configs, settings, failure) && find_layouts(configs, settings, failure);
}

bool configs_find_baseline(Configs *configs, const Settings *settings, Baseline **baseline,
                           Failure *failure) {
  *baseline = NULL;
  const char *path = settings->baseline_path;
  if (!path || configs->flags->no_baseline)
    return true;
  BaselineSlot *slot =
      MAP_PUT(&configs->baselines, str_from(real_path(configs, path)), BaselineSlot);
  if (!slot->baseline && !slot->failure.message)
    slot->baseline = baseline_read(path, &slot->failure);
  *baseline = slot->baseline;
  return slot->baseline || fail_again(failure, &slot->failure);
}

void configs_list_baselines(const Configs *configs, Baselines *baselines) {
  for (MapEntry *entry = configs->baselines.oldest; entry; entry = entry->newer) {
    const BaselineSlot *slot = map_block(entry);
    if (slot->baseline)
      VEC_PUSH(baselines, slot->baseline);
  }
}

/* Inputs may have different catalogs, and a flag need not mean something for all of them. */
static bool verify_somewhere(Configs *configs, const Settings *flag, Failure *failure) {
  Failure first = {0};
  bool is_known = false;
  for (MapEntry *entry = configs->catalogs.newest; entry && !is_known; entry = entry->older) {
    const CatalogSlot *slot = map_block(entry);
    /* A broken pack is reported with its inputs, and may be the one that is meant. */
    is_known = slot->failure.message || verify_names(slot->catalog, flag, &first);
  }
  if (!is_known)
    fail_again(failure, &first);
  failure_clear(&first);
  return is_known;
}

bool configs_verify_flags(Configs *configs, Failure *failure) {
  if (configs->given && configs->given->failure.message)
    return fail_again(failure, &configs->given->failure);
  Settings flags = configs->flags->settings;
  if (!find_layouts(configs, &flags, failure) ||
      (configs->catalogs.count == 0 && !find_catalog(configs, &flags, failure)))
    return false;
  const CatalogSlot *only = map_block(configs->catalogs.oldest);
  if (flags.rule_paths.count && configs->catalogs.count == 1 && only->failure.message)
    return fail_again(failure, &only->failure);

  VEC_EACH (change, &flags.changes) {
    if (!verify_somewhere(configs, &(Settings){.changes = {change, 1, 1}}, failure))
      return false;
  }
  flags.changes.count = 0;
  return verify_somewhere(configs, &flags, failure);
}

bool configs_is_config(Configs *configs, const char *path) {
  const char *given = configs->flags->config_path;
  if (given && strcmp(path_name(path), path_name(given)) == 0)
    return strcmp(real_path(configs, path), real_path(configs, given)) == 0;
  return strcmp(path_name(path), CONFIG_NAME) == 0;
}

static bool is_same_file(Configs *configs, const char *path, const char *other) {
  return other && strcmp(path_name(path), path_name(other)) == 0 &&
         strcmp(real_path(configs, path), real_path(configs, other)) == 0;
}

bool configs_is_baseline(Configs *configs, const char *path) {
  const char *relative = NULL;
  const Config *config = config_for(configs, path, &relative);
  bool is_baseline = is_same_file(configs, path, configs->flags->settings.baseline_path);
  if (config) {
    is_baseline |= is_same_file(configs, path, config->file.settings.baseline_path);
    VEC_EACH (override, &config->file.overrides)
      is_baseline |= is_same_file(configs, path, override->settings.baseline_path);
  }
  return is_baseline;
}

bool configs_exclude(Configs *configs, const char *path) {
  const char *relative = NULL;
  const Config *config = config_for(configs, path, &relative);
  return config && !config->failure.message && any_glob_matches(&config->file.exclude, relative);
}

static bool lies_within(Configs *configs, const Config *config, Override *override,
                        const char *folder) {
  Arena *arena = &configs->arena;
  VEC_EACH (glob, &override->files) {
    const char *root = path_join(arena, config->folder, glob_root(arena, *glob));
    if (!path_is_within(path_absolute(arena, root), folder))
      return false;
  }
  return true;
}

static void list_unused_budgets(Configs *configs, const Settings *settings, Messages *messages) {
  VEC_EACH (budget, &settings->budgets) {
    if (!atomic_exchange(&(*budget)->has_matched, true))
      VEC_PUSH(messages, arena_printf(&configs->arena,
                                      "%s: the budget for \"%s\" applied to no timed request",
                                      (*budget)->origin, (*budget)->label));
  }
}

static void list_unused_in(Configs *configs, Config *config, const char *folder,
                           Messages *messages) {
  if (path_is_within(config->folder, folder))
    list_unused_budgets(configs, &config->file.settings, messages);
  VEC_EACH (override, &config->file.overrides) {
    if (!lies_within(configs, config, override, folder))
      continue;
    list_unused_budgets(configs, &override->settings, messages);
    if (!override->has_matched)
      VEC_PUSH(messages,
               arena_printf(&configs->arena, "%s: the override for \"%s\" matches no file",
                            override->origin, override->files.items[0]));
    override->has_matched = true;
  }
}

void configs_list_unused(Configs *configs, const char *folder, Messages *messages) {
  folder = locate(configs, folder);
  VEC_EACH (config, &configs->loaded) {
    if (!(*config)->failure.message)
      list_unused_in(configs, *config, folder, messages);
  }
}
