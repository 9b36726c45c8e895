/* Finds which protocol some frames speak. */
#pragma once

#include "lang/catalog.h"
#include "wire/item.h"

enum { DETECT_FRAMES = 64 }; /* how many frames of a connection are offered */

/* Whether some protocol pack builds on this one, and so would win if its `detect` matched too. */
bool detect_could_be_beaten(const Catalog *catalog, const char *name);

typedef struct Detector Detector;

Detector *detector_new(Catalog *catalog);
void detector_free(Detector *detector);

/* Shows one frame to every pack's `detect`. */
void detector_offer(Detector *detector, const Item *frame);

/* The name of the pack that the frames so far point to, or NULL. On a tie, `rival` gets the other
 * name; otherwise it gets NULL. */
const char *detector_verdict(const Detector *detector, const char **rival);
