/* Keeps the variants of each event's code. Threads read them without a lock: one is complete before
 * it is linked in, and never changes afterwards. */
#include "compile/lower.h"

#include "base/limits.h"

/* Once a program's code is this large, a set of values that is new gets the variant that knows none
 * of them. */
#define CODE_BYTES_MAX (16 * MIB)

enum { VARIANT_BUCKETS = 64 };

/* A selector's value is one of the program's own strings, absent, or NULL for anything else. */
typedef struct {
  From side;
  const Value *values[SELECTORS_MAX];
} VariantKey;

typedef struct Variant {
  VariantKey key;
  Code code;
  const struct Variant *next;
} Variant;

typedef struct Variants {
  const Selectors *selectors;
  _Atomic(const Variant *) buckets[VARIANT_BUCKETS];
} Variants;

static Variants *variants_of(const Program *program, const Decl *event) {
  Variants *variants = atomic_load_explicit(&event->compiled->variants, memory_order_acquire);
  if (variants)
    return variants;
  CodeStore *store = program->code;
  pthread_mutex_lock(&store->lock);
  if (!(variants = event->compiled->variants)) {
    variants = ARENA_NEW(&store->arena, Variants);
    variants->selectors = selectors_of(event, &store->arena);
    event->compiled->variants = variants;
  }
  pthread_mutex_unlock(&store->lock);
  return variants;
}

static size_t bucket_of(const VariantKey *key) {
  uint64_t hash = key->side;
  for (size_t i = 0; i < SELECTORS_MAX; i++)
    hash = (hash + (uintptr_t)key->values[i]) * 0x9E3779B97F4A7C15U;
  return (hash >> 32) % VARIANT_BUCKETS;
}

static const Code *find(Variants *variants, const VariantKey *key) {
  const Variant *variant =
      atomic_load_explicit(&variants->buckets[bucket_of(key)], memory_order_acquire);
  while (variant && (variant->key.side != key->side ||
                     memcmp(variant->key.values, key->values, sizeof key->values) != 0))
    variant = variant->next;
  return variant ? &variant->code : NULL;
}

OUT_OF_LINE static const Code *add(const Program *program, const Decl *event, VariantKey key,
                                   const CompileHost *host) {
  CodeStore *store = program->code;
  pthread_mutex_lock(&store->lock);
  Variants *variants = event->compiled->variants;
  if (store->arena.held >= CODE_BYTES_MAX)
    key = (VariantKey){key.side};
  const Code *code = find(variants, &key);
  if (!code) {
    Variant *variant = ARENA_NEW(&store->arena, Variant);
    *variant =
        (Variant){key, lower_event(program, event, key.side, key.values, host, &store->arena),
                  variants->buckets[bucket_of(&key)]};
    variants->buckets[bucket_of(&key)] = variant;
    code = &variant->code;
  }
  pthread_mutex_unlock(&store->lock);
  return code;
}

const Code *code_for(const Program *program, const Decl *event, From side,
                     const CompileHost *host) {
  static const Value absent;
  Variants *variants = variants_of(program, event);
  VariantKey key = {side};
  for (size_t i = 0; i < variants->selectors->chosen; i++) {
    Value value = host->read(host->context, variants->selectors->items[i].subject);
    key.values[i] = value.kind == VALUE_STRING ? map_get(&program->strings, value_text(value))
                    : value_is_absent(value)   ? &absent
                                               : NULL;
  }
  const Code *code = find(variants, &key);
  return code ? code : add(program, event, key, host);
}
