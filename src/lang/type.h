/* The types that shapes are made of. The parser builds them, the resolver completes them in place,
 * and engine/shape.h matches values against them. The packs that are generated from a protocol's
 * schema have thousands, so a Type is kept small.
 *
 * Most of a match is decided by the kind of the value alone: `string | null` needs no more. So the
 * resolver sums each type up as the kinds that it takes outright, and a `core` that decides the
 * rest. The core of `Range | null` is the object that Range names: matching never walks through a
 * name, nor through a union that leaves no choice. */
#pragma once

#include "lang/schema_file.h"
#include "lang/value.h"

typedef struct Decl Decl;
typedef struct Expr Expr;
typedef struct Type Type;

/* How well a value matches a type. A container fits as its worst part does, and a union as the
 * first strict alternative that is found, or else its best. */
typedef enum {
  FIT_NONE,
  FIT_TOLERATED, /* only by way of a `tolerated` alternative */
  FIT_STRICT,
  FIT_FULL, /* strictly, and it is known to have no member that the type does not list */
} Fit;

/* A set of kinds has a bit for each NodeType, and this one for integers. */
enum { TYPE_BIT_INTEGER = 1 << (NODE_OBJECT + 1) };

typedef enum {
  TYPE_BASIC,
  TYPE_LITERAL,
  TYPE_NAMED, /* `inner` is the shape's type, once resolved */
  TYPE_ARRAY,
  TYPE_OBJECT, /* `inner` is the type of other members, or NULL */
  TYPE_UNION,  /* `inner` starts the list of alternatives */
  TYPE_WHERE,
  TYPE_SCHEMA,
} TypeKind;

typedef struct TypeMember {
  JsonKey key;
  bool is_optional;
  Type *type;
  struct TypeMember *next;
  const struct TypeMember *next_in_bucket;
} TypeMember;

/* A hash table of an object's members. A union has one too, whose keys are the strings that pick
 * its alternatives. A key may be there more than once. */
typedef struct {
  uint32_t mask;
  uint32_t required_count; /* of an object's members */
  uint64_t small_integers; /* that a union lists: see type_small_integer_bit */
  const TypeMember *buckets[];
} TypeIndex;

/* What a condition of the usual sort puts bounds on. */
typedef enum { MEASURE_NONE, MEASURE_INTEGER, MEASURE_BYTES, MEASURE_LENGTH } Measure;

/* What follows `where`. */
typedef struct {
  Expr *test;
  Str words;        /* what the pack calls a value that meets it; may be empty */
  bool is_unspoken; /* `as ""`: findings do not offer it as an alternative */
  Measure measure;  /* for a value that has this measure, the test comes to the next two */
  int64_t least, most;
} TypeCondition;

/* What follows `schema`. */
typedef struct {
  Str path;
  const SchemaShape *shape; /* once resolved */
} TypeSchema;

struct Type {
  TypeKind kind : 8;
  uint8_t sure_bits;      /* values of these kinds fit in full, with no closer look */
  uint8_t tolerated_bits; /* and these are at least tolerated */
  uint8_t sure_digits;    /* any number written as up to so many digits fits in full */
  bool is_closed : 1;
  bool is_plain_object : 1; /* the core is an object type, and alone decides on an object */
  bool is_tolerated : 1;    /* of an alternative */
  bool is_indexed : 1; /* of an alternative: it matches nothing that its union's index rules out */
  /* Matching may read more than the value: state, a fact or a local. It is complete for the type
   * after an `is` or in a `methods` table, but not for those within a recursive shape. */
  bool reads_context : 1;
  const Type *core; /* NULL when the bits say all */
  Type *inner;
  Type *next;
  const TypeIndex *index; /* of an object, and of a union that is its own core */
  union {
    TypeMember *members;
    const JsonKey *tag; /* of a union: the member that tells its objects apart, or NULL */
    const Value *literal;
    TypeCondition *condition;
    TypeSchema *schema;
    const Decl *recurs_to; /* of a name that closes a cycle, the shape that it leads back to */
  };
  Span span;
};

/* What a resolved type comes to, past the names of shapes. */
static inline const Type *type_unnamed(const Type *type) {
  while (type->kind == TYPE_NAMED)
    type = type->inner;
  return type;
}

/* The same, and past their conditions. */
static inline const Type *type_without_conditions(const Type *type) {
  while (type->kind == TYPE_NAMED || type->kind == TYPE_WHERE)
    type = type->inner;
  return type;
}

/* NULL when the type is no object. */
static inline TypeMember *type_members(const Type *type) {
  return type->kind == TYPE_OBJECT ? type->members : NULL;
}

/* NULL when the type is no object that lists such a member. */
static inline const TypeMember *type_member(const Type *type, Str name) {
  const TypeMember *member = type_members(type);
  while (member && !str_equal(member->key.name, name))
    member = member->next;
  return member;
}

/* Starts the entries that may have a key with this hash. */
static inline const TypeMember *type_bucket(const TypeIndex *index, uint16_t hash) {
  return index->buckets[hash & index->mask];
}

/* Enumerations often have numbers for names. 0 unless the value is an integer from 0 to 63. */
static inline uint64_t type_small_integer_bit(Value value) {
  return value.kind == VALUE_INTEGER && (uint64_t)value.integer < 64 ? 1ULL << value.integer : 0;
}

/* Fills in the bits, the core, the index and `reads_context` of a type whose parts have them. */
void type_summarize(Type *type, Arena *arena);
