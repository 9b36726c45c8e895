libmagi_a_SOURCES += \
  src/engine/assign.c src/engine/assign.h \
  src/engine/backlog.c src/engine/backlog.h \
  src/engine/check.c src/engine/check.h \
  src/engine/checker.h \
  src/engine/choose.c \
  src/engine/compare.c src/engine/compare.h \
  src/engine/compile/changes.c \
  src/engine/compile/code.c src/engine/compile/code.h \
  src/engine/compile/conditions.c \
  src/engine/compile/expressions.c \
  src/engine/compile/op.h \
  src/engine/compile/op_changes.c \
  src/engine/compile/op_control.c \
  src/engine/compile/op_values.c \
  src/engine/compile/operands.c \
  src/engine/compile/route.c src/engine/compile/route.h \
  src/engine/compile/statements.c \
  src/engine/condition.c \
  src/engine/deadlines.c src/engine/deadlines.h \
  src/engine/describe.c src/engine/describe.h \
  src/engine/detect.c src/engine/detect.h \
  src/engine/diagnostic.c src/engine/diagnostic.h \
  src/engine/eval.c src/engine/eval.h \
  src/engine/excerpt.c src/engine/excerpt.h \
  src/engine/exchange.c src/engine/exchange.h \
  src/engine/execute.c src/engine/execute.h \
  src/engine/facts.c src/engine/facts.h \
  src/engine/finding.h \
  src/engine/functions.c src/engine/functions.h \
  src/engine/group.c src/engine/group.h \
  src/engine/indexes.c src/engine/indexes.h \
  src/engine/iterate.c src/engine/iterate.h \
  src/engine/key.c src/engine/key.h \
  src/engine/ledger.c src/engine/ledger.h \
  src/engine/lists.c src/engine/lists.h \
  src/engine/location.c src/engine/location.h \
  src/engine/locator.c src/engine/locator.h \
  src/engine/loop.c src/engine/loop.h \
  src/engine/losses.c src/engine/losses.h \
  src/engine/machine.c src/engine/machine.h \
  src/engine/pairing.c src/engine/pairing.h \
  src/engine/raise.c src/engine/raise.h \
  src/engine/result.c src/engine/result.h \
  src/engine/run.c src/engine/run.h \
  src/engine/schema_store.c src/engine/schema_store.h \
  src/engine/schemas.c src/engine/schemas.h \
  src/engine/secret_events.c src/engine/secret_events.h \
  src/engine/shape.c src/engine/shape.h \
  src/engine/shape_mismatch.c src/engine/shape_mismatch.h \
  src/engine/shape_unlisted.c src/engine/shape_unlisted.h \
  src/engine/shape_words.c src/engine/shape_words.h \
  src/engine/state.c src/engine/state.h \
  src/engine/stderr_tail.c src/engine/stderr_tail.h \
  src/engine/string_functions.c src/engine/string_functions.h \
  src/engine/texts.c src/engine/texts.h \
  src/engine/tracer.c src/engine/tracer.h \
  src/engine/walk.c src/engine/walk.h \
  src/engine/wording.c src/engine/wording.h
