/* Works out the settings of each input from the nearest .magilint.json and the flags. Each config
 * is read once, and inputs that use the same packs share a catalog. For one thread. */
#pragma once

#include "cli/baseline.h"
#include "cli/settings.h"

#define CONFIG_NAME ".magilint.json"

typedef struct {
  const char *config_path; /* --config: for every input, in place of the nearest */
  bool no_config;
  bool no_baseline;
  bool traces_rules; /* some of `settings.changes` are --trace-rule */
  Settings settings; /* --rules, --protocol and the like, which beat any config */
} ConfigFlags;

typedef struct Configs Configs;

/* Borrows `flags`. Free it after all the settings and results that came from it. */
Configs *configs_new(const ConfigFlags *flags);
void configs_free(Configs *configs);

/* Fills zeroed `settings`, which the caller frees whatever the outcome. For "-", the config is the
 * nearest to the working folder. */
bool configs_resolve(Configs *configs, const char *path, Settings *settings, Failure *failure);

/* The baseline that resolved settings name, or NULL for none. Each is read once. */
bool configs_find_baseline(Configs *configs, const Settings *settings, Baseline **baseline,
                           Failure *failure);

typedef VEC(Baseline *) Baselines;

/* Appends those that were read. */
void configs_list_baselines(const Configs *configs, Baselines *baselines);

/* Once the inputs are resolved: whether each rule and pack that the flags name is known for one of
 * them, and the config and packs that they name can be used. */
bool configs_verify_flags(Configs *configs, Failure *failure);

/* Whether `path` is a config file; a baseline that a flag or its config names; a file or folder
 * that its config excludes. */
bool configs_is_config(Configs *configs, const char *path);
bool configs_is_baseline(Configs *configs, const char *path);
bool configs_exclude(Configs *configs, const char *path);

/* Once the inputs are checked, appends a message for each override that matched no input and each
 * budget that timed no reply, although all that it could match lies in `folder`. None is reported
 * twice. */
void configs_list_unused(Configs *configs, const char *folder, Messages *messages);
