/* The statements that change state: `=`, `+=`, `delete`, `push` and `splice`. */
#pragma once

#include "engine/machine.h"

void assign(Machine *machine, const Stmt *stmt);
