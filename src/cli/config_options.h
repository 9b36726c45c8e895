/* The options that choose packs and a config, which magilint and magitrace share. */
#pragma once

#include "cli/config.h"
#include "cli/options.h"

/* Their target is a ConfigFlags. */
extern const Option config_options[];

/* Fails on flags that exclude each other. */
bool config_options_verify(const ConfigFlags *flags, Failure *failure);
