/* Which records need which, so that what is left after a cut is still a conversation that can be
 * replayed. A request and its reply need each other. A frame that carries an id needs the one that
 * issued it: the events of a run need the reply that named the run, and so its request. */
#pragma once

#include "reduce/line.h"

typedef struct Linker Linker;

/* The lists that it gives to lines are held by `arena`. */
Linker *linker_new(bool is_causal, Arena *arena);
void linker_free(Linker *linker);

/* Takes the next frame. */
void linker_add(Linker *linker, Line *line, Description description);

/* Takes the next record of an HTTP exchange, frame or not. An exchange stays or goes as a whole,
 * but for the backend's frames, which may go alone. */
void linker_add_http(Linker *linker, Line *line, const Item *item);

/* Pins the line, and all that it needs. */
void links_pin(Line *line);

/* Drops the line and all that need it, unless they are pinned. */
void links_drop(Line *line);
