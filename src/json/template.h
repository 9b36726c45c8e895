/* Most objects in a conversation differ from an earlier one only in their scalars. A *template*
 * holds that earlier object's nodes and the fixed text between its scalars, so that the text is
 * compared instead of scanned. Templates that begin alike share their first steps, and make a tree:
 *
 *     {"id":  7  ,"method":  "ping"  }
 *                ,"result":{}}
 *                ,"error":{"code":  -32601  ,"message":  "no such method"  }}
 *
 * They are only a cache. The scanner takes in full whatever fits none, and now and then makes a
 * template of that. */
#pragma once

#include "json/token.h"

enum {
  TEMPLATE_NODES = 64, /* the most that one has */
  TEMPLATE_MISSES = 8, /* one is made for every so many objects that fit none */
};

/* Scans the object at `at` into `nodes`, which has room for TEMPLATE_NODES. False when it fits no
 * template or has a problem; `scanner->compared` then says how far it was read. */
bool template_scan(Scanner *scanner, const char *at, JsonNode *nodes);

/* Notes that a sound object, which is no member of another, had to be scanned in full. */
void template_offer(JsonDoc *doc, const JsonNode *object);

void templates_free(Templates *templates);
