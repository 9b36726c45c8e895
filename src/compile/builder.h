/* Puts operations together into code. The builder is always at one point of the graph, or at none
 * when what follows cannot be reached: then nothing is added, which is how dead code goes. */
#pragma once

#include "compile/code.h"

/* A point that operations can go on at. NOWHERE is none. */
typedef uint32_t Label;
enum { NOWHERE };

/* Where a test goes on. */
typedef struct {
  Label yes, no, unknown;
} Targets;

typedef struct {
  Op op;
  Targets targets;
} DraftOp;

typedef struct {
  size_t op;     /* the index of the one that stands there */
  Label same_as; /* or else, unless NOWHERE, the label that it leads to */
  bool is_used;
} LabelInfo;

typedef struct {
  Arena *arena; /* for all that the code keeps */
  VEC(DraftOp) ops;
  VEC(LabelInfo) labels;
  VEC(Value) constants;
  Label here;
  Path *root;
  uint32_t registers; /* in use; a caller may set this back to free the later ones */
  uint32_t register_count, path_count;
} Builder;

void builder_init(Builder *builder, Arena *arena);
Code builder_finish(Builder *builder);

Label label_new(Builder *builder);
bool label_is_used(const Builder *builder, Label label);

/* Makes `label` the point in hand. What came before goes on there too. */
void label_place(Builder *builder, Label label);

void builder_jump(Builder *builder, Label label);
void builder_add(Builder *builder, Op op);

/* Adds a test. Afterwards the builder is at no point. */
void builder_branch(Builder *builder, Op op, Targets targets);

/* Adds a test that goes on here when it holds. */
void builder_require(Builder *builder, Op op, Label otherwise);

Ref builder_register(Builder *builder);

/* The value must last as long as the code. */
Operand builder_constant(Builder *builder, Value value);

Path *builder_path(Builder *builder, Path *parent, JsonKey key);

/* The path's PathSlot, which will have its node. */
Ref builder_path_slot(Builder *builder, Path *path);

/* Adds what it takes to have the operand's value in one place. */
Ref builder_load(Builder *builder, Operand operand);

/* Adds an operation that puts a tuple's items together: OP_KEY, OP_LIST or OP_TEXT. */
Ref builder_join(Builder *builder, Operand tuple, Opcode code);

/* As builder_load, for a value that serves only as a table's key. */
Ref builder_load_key(Builder *builder, Operand operand);

static inline Operand operand_at(Ref ref) {
  return (Operand){.form = OPERAND_REF, .ref = ref};
}
