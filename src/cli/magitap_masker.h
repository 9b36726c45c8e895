/* For --redact: detects a trace's protocol as its frames pass, and masks the paths which that
 * protocol's pack marks as secret. */
#pragma once

#include "write/redact.h"

extern const PathMasker magitap_masker;
