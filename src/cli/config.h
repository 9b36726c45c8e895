/* Works out the settings of each input from the nearest .magilint.json and the flags. Each config
 * is read once, and inputs that use the same packs share a catalog. For one thread. */
#pragma once

#include "cli/settings.h"

#define CONFIG_NAME ".magilint.json"

typedef struct {
  const char *config_path; /* --config: for every input, in place of the nearest */
  bool no_config;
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

/* Once the inputs are resolved: whether each rule and pack that the flags name is known for one of
 * them, and the config and packs that they name can be used. */
bool configs_verify_flags(Configs *configs, Failure *failure);

/* Whether `path` is a config file, or a file or folder that its config excludes. */
bool configs_is_config(Configs *configs, const char *path);
bool configs_exclude(Configs *configs, const char *path);

typedef VEC(const char *) Messages;

/* Appends a message for each override that matched no resolved input, although all that it could
 * match lies in `folder`. No override is reported twice. */
void configs_unused_overrides(Configs *configs, const char *folder, Messages *messages);
