#include "cli/config_options.h"

static bool take_protocol(void *target, const char *name) {
  Settings *settings = &((ConfigFlags *)target)->settings;
  settings->protocol = name;
  settings->protocol_origin = "--protocol";
  return true;
}

const Option config_options[] = {
    {"protocol", "PACK", "use this pack instead of detecting the protocol", take_protocol},
    {"rules", "PATH", "load a pack of your own, from a .rules file or a folder",
     APPENDS(ConfigFlags, settings.rule_paths), .expects = "a path"},
    {"layout", "FILE", "read logs in a layout of your own",
     APPENDS(ConfigFlags, settings.layout_paths), .expects = "a path"},
    {"config", "FILE", "use FILE instead of the nearest " CONFIG_NAME,
     STORES(ConfigFlags, config_path), .expects = "a path"},
    {"no-config", NULL, "use no config", SETS(ConfigFlags, no_config)},
    {0},
};

bool config_options_verify(const ConfigFlags *flags, Failure *failure) {
  if (flags->no_baseline && flags->settings.baseline_path)
    return fail(failure, "--baseline and --no-baseline cannot be used together");
  return !(flags->no_config && flags->config_path) ||
         fail(failure, "--config and --no-config cannot be used together");
}
