/* The options that choose packs and a config, which magilint and magitrace share. */
#pragma once

#include "cli/config.h"
#include "cli/options.h"

/* Their target is a ConfigFlags. */
extern const Option config_options[];

/* Rows for the table of a command that shows findings. `Type` has the ConfigFlags as `config`. */
#define BASELINE_OPTIONS(Type)                                                                     \
  {"baseline", "FILE", "leave out the findings that FILE lists",                                   \
   STORES(Type, config.settings.baseline_path), .expects = "a path"},                              \
  {                                                                                                \
    "no-baseline", NULL, "also show the findings that the config's baseline lists",                \
        SETS(Type, config.no_baseline)                                                             \
  }

/* Fails on flags that exclude each other. */
bool config_options_verify(const ConfigFlags *flags, Failure *failure);
