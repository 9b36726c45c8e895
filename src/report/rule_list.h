/* Rules described, for --list-rules and --explain. */
#pragma once

#include "base/style.h"
#include "lang/catalog.h"

/* One line a rule. */
void rule_list_add_text(Page *page, const Rule *rules, size_t count);

/* All that each rule says of itself. */
void rule_list_add_explanations(Page *page, const Rule *rules, size_t count);

/* The same as JSON, with the titles of their packs. */
void rule_list_add_json(Page *page, const Catalog *catalog, const Rule *rules, size_t count);
