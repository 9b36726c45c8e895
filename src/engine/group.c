#include "engine/group.h"

CheckGroup *check_group_new(bool is_together) {
  CheckGroup *group = MEM_NEW(CheckGroup);
  group->is_together = is_together;
  return group;
}

void check_group_free(CheckGroup *group) {
  if (!group)
    return;
  VEC_EACH (machine, &group->machines) {
    machine_free(*machine);
    free(*machine);
  }
  VEC_FREE(&group->machines);
  VEC_FREE(&group->inputs);
  arena_free(&group->arena);
  free(group);
}

void group_add_input(CheckGroup *group, const char *name) {
  GroupInput input = {arena_str(&group->arena, str_from(name)).data, group->connections};
  VEC_PUSH(&group->inputs, input);
  VEC_EACH (machine, &group->machines) {
    (*machine)->first_connection = group->connections;
    (*machine)->limit = NULL;
  }
}

Machine *group_machine(CheckGroup *group, const Program *program) {
  VEC_EACH (known, &group->machines)
    if ((*known)->program == program)
      return *known;
  Machine *machine = MEM_NEW(Machine);
  machine_init(machine, program);
  if (group->is_together)
    machine_share_lasting(machine);
  machine->first_connection = group->connections;
  VEC_PUSH(&group->machines, machine);
  return machine;
}

const GroupInput *group_input_of(const CheckGroup *group, uint32_t connection) {
  const GroupInput *input = &group->inputs.items[group->inputs.count - 1];
  while (input->first_connection > connection)
    input--;
  return input;
}
