#include "compile/builder.h"

Label label_new(Builder *builder) {
  VEC_PUSH(&builder->labels, (LabelInfo){0});
  return (Label)builder->labels.count - 1;
}

bool label_is_used(const Builder *builder, Label label) {
  return builder->labels.items[label].is_used;
}

static Label use(Builder *builder, Label label) {
  builder->labels.items[label].is_used = true;
  return label;
}

void builder_init(Builder *builder, Arena *arena) {
  *builder = (Builder){arena, .root = ARENA_NEW(arena, Path), .path_count = 1};
  builder->root->is_read = true;
  label_new(builder); /* NOWHERE */
  builder->here = use(builder, label_new(builder));
}

void builder_jump(Builder *builder, Label label) {
  if (builder->here != NOWHERE)
    builder->labels.items[builder->here].same_as = use(builder, label);
  builder->here = NOWHERE;
}

void label_place(Builder *builder, Label label) {
  builder_jump(builder, label);
  builder->here = label_is_used(builder, label) ? label : NOWHERE;
}

void builder_branch(Builder *builder, Op op, Targets targets) {
  if (builder->here == NOWHERE)
    return;
  builder->labels.items[builder->here].op = builder->ops.count;
  VEC_PUSH(&builder->ops, (DraftOp){op, targets});
  use(builder, targets.yes);
  use(builder, targets.no);
  use(builder, targets.unknown);
  builder->here = NOWHERE;
}

void builder_require(Builder *builder, Op op, Label otherwise) {
  Label next = label_new(builder);
  builder_branch(builder, op, (Targets){next, otherwise});
  label_place(builder, next);
}

void builder_add(Builder *builder, Op op) {
  builder_require(builder, op, NOWHERE);
}

Ref builder_register(Builder *builder) {
  Ref ref = {BANK_REGISTER, builder->registers++ * sizeof(Value)};
  builder->register_count = MAX_OF(builder->register_count, builder->registers);
  return ref;
}

Operand builder_constant(Builder *builder, Value value) {
  Ref ref = {BANK_CONSTANT, builder->constants.count * sizeof(Value)};
  VEC_PUSH(&builder->constants, value);
  return (Operand){OPERAND_REF, ref, .known = arena_copy(builder->arena, &value, sizeof value)};
}

Path *builder_path(Builder *builder, Path *parent, JsonKey key) {
  Path *path = parent->first_child;
  while (path && (path->key.hash != key.hash || !str_equal(path->key.name, key.name)))
    path = path->next_sibling;
  if (!path)
    path = parent->first_child = arena_copy(
        builder->arena, &(Path){key, parent, .next_sibling = parent->first_child}, sizeof *path);
  return path;
}

Ref builder_path_slot(Builder *builder, Path *path) {
  if (!path->is_read && builder->here != NOWHERE) {
    Path *parent = path->parent;
    builder_path_slot(builder, parent);
    if (!parent->buckets)
      parent->buckets = arena_zeroed(builder->arena, PATH_BUCKETS * sizeof(Path *));
    Path **bucket = &parent->buckets[path->key.hash % PATH_BUCKETS];
    path->next_in_bucket = *bucket;
    *bucket = path;
    path->is_read = true;
    path->offset = builder->path_count++ * sizeof(PathSlot);
  }
  return (Ref){BANK_PATH, path->offset};
}

Ref builder_join(Builder *builder, Operand tuple, Opcode code) {
  Ref *refs = arena_alloc(builder->arena, tuple.count * sizeof *refs);
  for (size_t i = 0; i < tuple.count; i++)
    refs[i] = builder_load(builder, tuple.items[i]);
  Ref to = builder_register(builder);
  builder_add(builder, (Op){code, (uint32_t)tuple.count, to, .refs = refs});
  return to;
}

Ref builder_load(Builder *builder, Operand operand) {
  if (operand.form == OPERAND_TUPLE)
    return builder_join(builder, operand, OP_LIST);
  if (operand.form == OPERAND_REF)
    return operand.ref;
  Ref slot = builder_path_slot(builder, operand.path);
  if (operand.path->parent)
    builder_add(builder, (Op){OP_LOAD, .a = slot});
  return slot;
}

Ref builder_load_key(Builder *builder, Operand operand) {
  return operand.form == OPERAND_TUPLE ? builder_join(builder, operand, OP_KEY)
                                       : builder_load(builder, operand);
}

static const Op *op_at(const Builder *builder, const Op *ops, Label label) {
  if (label == NOWHERE)
    return NULL;
  LabelInfo *labels = builder->labels.items;
  Label last = label;
  while (labels[last].same_as != NOWHERE)
    last = labels[last].same_as;
  /* Shortens the way for the next one to ask. */
  for (Label next; label != last; label = next) {
    next = labels[label].same_as;
    labels[label].same_as = last;
  }
  return &ops[labels[last].op];
}

Code builder_finish(Builder *builder) {
  builder_branch(builder, (Op){OP_END}, (Targets){0});
  Op *ops = arena_alloc(builder->arena, builder->ops.count * sizeof *ops);
  for (size_t i = 0; i < builder->ops.count; i++) {
    const DraftOp *draft = &builder->ops.items[i];
    ops[i] = draft->op;
    ops[i].next = op_at(builder, ops, draft->targets.yes);
    ops[i].no = op_at(builder, ops, draft->targets.no);
    ops[i].unknown = op_at(builder, ops, draft->targets.unknown);
  }
  Value *constants = arena_alloc(builder->arena, builder->constants.count * sizeof(Value));
  for (size_t i = 0; i < builder->constants.count; i++)
    constants[i] = builder->constants.items[i];
  VEC_FREE(&builder->ops);
  VEC_FREE(&builder->labels);
  VEC_FREE(&builder->constants);
  return (Code){ops, constants, builder->root, builder->register_count, builder->path_count};
}
