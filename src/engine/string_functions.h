/* The built-in functions of strings. */
#pragma once

#include "engine/functions.h"

FunctionBody string_bytes, string_number, string_timestamp, string_lower, string_trim,
    string_without_space, string_from_base64, string_starts_with, string_ends_with, string_contains,
    string_split, string_hash;
