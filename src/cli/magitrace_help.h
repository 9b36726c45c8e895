/* What magitrace --help prints. */
#pragma once

extern const char trace_help[];
