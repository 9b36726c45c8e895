/* What the connections of one check share, across inputs too: see CheckGroup in check.h. */
#pragma once

#include "engine/check.h"
#include "engine/machine.h"

typedef struct {
  const char *name;
  uint32_t first_connection;
} GroupInput;

/* State remembers where each value came from. So that such a Location can tell its input, the
 * connections in it are numbered through the whole group, and those in a finding are not. */
struct CheckGroup {
  VEC(Machine *) machines; /* one for each program */
  VEC(GroupInput) inputs;  /* the last is being checked */
  uint32_t connections;    /* of the inputs before it */
  bool is_together;        /* they are successive connections between the same two peers */
  Arena arena;
};

void group_add_input(CheckGroup *group, const char *name);

/* The program's machine, made if need be, and ready for the last input. */
Machine *group_machine(CheckGroup *group, const Program *program);

/* The input that has the connection of that number. */
const GroupInput *group_input_of(const CheckGroup *group, uint32_t connection);
