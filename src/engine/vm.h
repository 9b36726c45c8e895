/* Runs compiled code (compile/code.h). */
#pragma once

#include "engine/machine.h"

/* Runs the handlers of an event whose parameters are bound. */
void vm_run_event(Machine *machine, const Decl *event);

void vm_free(Machine *machine);
