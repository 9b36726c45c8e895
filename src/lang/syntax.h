/* The syntax tree. The parser builds it, the resolver completes it in place, and the engine walks
 * it. Lists are linked through `next`. */
#pragma once

#include "base/map.h"
#include "base/pattern.h"
#include "lang/builtins.h"
#include "lang/rule.h"
#include "lang/value.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Type Type;
typedef struct Decl Decl;

/* A `let`, a loop variable or a parameter. Nothing recurses, so each has a slot of its own. */
typedef struct Local {
  Span name;
  struct Local *next;  /* the following parameter */
  struct Local *outer; /* the name that came into scope before this one */
  uint32_t slot;
  bool is_assignable;
  bool is_cited; /* by `at` or `see`, so it must keep the place of what it is bound to */
  bool may_be_json;
} Local;

/* A name after a dot: the same entry serves JSON members and the fields of all rows. */
typedef struct {
  JsonKey key;
  uint32_t id;
  bool is_written;
  bool may_be_json;
} FieldName;

typedef struct {
  Local *key; /* may be NULL */
  Local *value;
  Expr *source;
} Loop;

typedef enum {
  EXPR_CONSTANT,
  EXPR_NAME, /* until it is resolved to one of the next three, or to a constant */
  EXPR_LOCAL,
  EXPR_GLOBAL,
  EXPR_FACT,
  EXPR_PATH,   /* `.`, or member `field` of the path `left` */
  EXPR_MEMBER, /* left.field */
  EXPR_INDEX,  /* left[right] */
  EXPR_SLICE,  /* left[right:third], where either end may be NULL */
  EXPR_CALL,
  EXPR_FUNCTION, /* a call of a built-in one */
  EXPR_TEXT,     /* a string with `items` as its parts */
  EXPR_LIST,
  EXPR_ROW,   /* `items` are EXPR_FIELDs */
  EXPR_FIELD, /* field: left */
  EXPR_IF,    /* if left then right else third */
  EXPR_MAP,   /* [left for loop if right] */
  EXPR_ANY,   /* any loop: left */
  EXPR_ALL,
  EXPR_FIRST,
  EXPR_OR,
  EXPR_AND,
  EXPR_NOT,
  EXPR_HAS,
  EXPR_IS,
  EXPR_EQUAL, /* the comparisons start here */
  EXPR_NOT_EQUAL,
  EXPR_LESS,
  EXPR_LESS_EQUAL,
  EXPR_GREATER,
  EXPR_GREATER_EQUAL,
  EXPR_IN,
  EXPR_MATCH, /* and end here */
  EXPR_DEFAULT,
  EXPR_ADD,
  EXPR_SUBTRACT,
  EXPR_MULTIPLY,
  EXPR_DIVIDE,
  EXPR_REMAINDER,
  EXPR_KIND_COUNT,
} ExprKind;

struct Expr {
  ExprKind kind;
  uint32_t slot;  /* of a local, a global, a path or a field; or which Fact, Function or MarkKind */
  bool in_expect; /* a comparison that an `expect` turns on, so absent proves nothing */
  bool is_scoped; /* a global that is kept for each value of `state per` */
  Expr *left, *right, *third;
  Expr *items; /* arguments, elements or parts */
  Expr *next;
  union {
    Value constant;
    Local *local;
    Decl *decl; /* of a global, or of what is called */
    FieldName *field;
    Loop *loop;
    Type *type;
    Pattern *pattern;
  };
  const uint32_t *member_paths; /* when a path `is` an object type: the slot for each member */
  Str name;
  Span span;
};

static inline bool expr_is_comparison(const Expr *expr) {
  return expr->kind >= EXPR_EQUAL && expr->kind <= EXPR_MATCH;
}

/* Each basic type is a set of NodeTypes, and `integer` has a bit of its own. */
enum { TYPE_BIT_INTEGER = 1 << (NODE_OBJECT + 1) };

typedef enum {
  TYPE_BASIC,
  TYPE_LITERAL,
  TYPE_NAMED, /* `inner` is the shape's type, once resolved */
  TYPE_ARRAY,
  TYPE_OBJECT, /* `inner` is the type of other members, or NULL */
  TYPE_UNION,  /* `inner` starts the list of alternatives */
  TYPE_WHERE,
} TypeKind;

typedef struct TypeMember {
  JsonKey key;
  bool is_optional;
  Type *type;
  struct TypeMember *next;
} TypeMember;

struct Type {
  TypeKind kind;
  unsigned sure_bits; /* nodes of these types match with no closer look */
  bool is_closed;
  Type *inner;
  Type *next;
  TypeMember *members;
  Expr *expr;   /* the literal, or the condition */
  Str spelling; /* of the literal in the pack, unless it has escapes */
  Span span;
};

/* What a resolved type comes to, past the names of shapes. */
static inline const Type *type_unnamed(const Type *type) {
  while (type->kind == TYPE_NAMED)
    type = type->inner;
  return type;
}

typedef struct Evidence {
  Expr *target, *label;
  struct Evidence *next;
} Evidence;

/* What follows `else` or `report`. Any of the expressions may be NULL. */
typedef struct {
  Span rule_name;
  Decl *rule;
  Expr *message, *at, *blame, *severity;
  Evidence *evidence;
  bool is_absorbing;
} FindingSpec;

typedef enum {
  STMT_EXPECT,  /* value else complaint then { body } */
  STMT_REQUIRE, /* likewise */
  STMT_REPORT,
  STMT_LET,    /* local = value; also an assignment to a local, once resolved */
  STMT_ASSIGN, /* target = value */
  STMT_ADD,    /* target += value */
  STMT_DELETE,
  STMT_PUSH,
  STMT_SPLICE, /* `value` starts the list of start, count and items */
  STMT_IF,     /* if value { body } else { otherwise }; see shortcuts.h */
  STMT_FOR,
  STMT_CALL, /* `target` is an EXPR_CALL, here and in the next two */
  STMT_EMIT, /* `value` is what follows `with`, or NULL */
  STMT_MARK,
  STMT_RETURN,
} StmtKind;

struct Stmt {
  StmtKind kind;
  Stmt *next;
  Expr *target, *value;
  Stmt *body, *otherwise;
  union {
    Local *local;
    Loop *loop;
    FindingSpec *spec;
  };
  Span span;
};

typedef enum {
  DECL_PACK,
  DECL_USE,
  DECL_DETECT,
  DECL_SENDER,
  DECL_STATE_PER,
  DECL_WAIVE,
  DECL_HANDLER,
  DECL_RULE, /* those that declare a name start here */
  DECL_CONST,
  DECL_VAR,
  DECL_TABLE,
  DECL_SHAPE,
  DECL_FUNC,
  DECL_PROC,
  DECL_EVENT,
} DeclKind;

typedef enum { FROM_ANYONE, FROM_CLIENT, FROM_BACKEND, FROM_COUNT } From;

/* What running something involves, with a place that shows it. */
typedef struct {
  Span needs_check; /* it touches state or raises findings */
  Span describes;
  int depth;
} Effects;

struct Decl {
  DeclKind kind;
  Span name; /* of a handler, its event; of a waiver, its rule */
  Decl *next;
  struct Pack *pack;

  Local *parameters;
  Expr *expr; /* the value, the condition or the guard; may be NULL */
  Stmt *body;
  Type *type;
  Rule rule; /* of a `pack`, only the title */
  From from;

  enum { UNRESOLVED, RESOLVING, RESOLVED } progress;
  Effects effects;
  Decl *attached;            /* an event's handlers, or a rule's waivers */
  Decl *next_attached;       /* among those */
  struct Dispatch *dispatch; /* an event's, by From */
  uint32_t slot;             /* of a global */
  bool is_used;              /* a rule is raised, a global written, an event emitted */
  bool may_be_json;
};

typedef struct Pack {
  const char *name;
  Decl *decls;        /* by file, then in source order */
  Map names;          /* a letter for the kind and then the name, to a Decl pointer */
  struct Pack **uses; /* all that it sees, nearest first, ended by NULL */
  bool is_scoped;     /* its state is kept for each value of `state per` */
} Pack;
