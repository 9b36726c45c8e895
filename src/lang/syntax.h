/* The syntax tree. The parser builds it, the resolver completes it in place, and the engine walks
 * it. Lists are linked through `next`. */
#pragma once

#include "base/http_terms.h"
#include "base/map.h"
#include "base/pattern.h"
#include "lang/builtins.h"
#include "lang/rule.h"
#include "lang/type.h"

typedef struct Stmt Stmt;

/* What the values of a name or an expression can be, anywhere in the program. See infer.h. */
typedef struct {
  unsigned kinds;     /* KIND_ bits of the value itself; none when it can only be absent */
  bool may_be_json;   /* it, or something that it holds, comes from a frame */
  bool has_many_rows; /* `rows` is not the only kind */
  /* The rows that it is or holds: their record, or else the `pack` line of whoever makes them. */
  const Decl *rows;
} Inferred;

#define INFERRED_ANYTHING ((Inferred){KIND_ANY, .may_be_json = true, .has_many_rows = true})

/* A `let`, a loop variable or a parameter. Nothing recurses, so each has a slot of its own. */
typedef struct Local {
  Str name;
  struct Local *next;  /* the following parameter */
  struct Local *outer; /* the name that came into scope before this one */
  uint32_t slot;
  const Expr *source; /* what a `let` first binds it to; NULL for the others */
  bool is_reassigned;
  bool is_cited; /* by `at` or `see`, so it must keep the location of what it is bound to */
  Inferred inferred;
} Local;

/* A name after a dot: the same entry serves JSON members and the fields of all rows. */
typedef struct {
  JsonKey key;
  uint32_t id;
  Inferred inferred;         /* of the fields with this name */
  struct FieldOwner *owners; /* see fields.h */
} FieldName;

/* The slots of the fields that the engine keeps on rows for itself. Those of packs follow. */
enum { FIELD_NONE, FIELD_NEXT_TWIN, FIELD_LAST_TWIN, FIELD_EARLY_REPLIES, FIELD_FIRST_FREE };

/* How long a var or a table lives. */
typedef enum {
  STORAGE_CONNECTION,
  STORAGE_SCOPED,  /* one for each value of `state per` */
  STORAGE_LASTING, /* through all the connections that are checked together */
  STORAGE_COUNT,
} Storage;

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
  EXPR_METHOD, /* the attribute `field` of the method `left`, in the table `decl` */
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
  /* left is type; or, without a type, the shape that the EXPR_METHOD `right` names. `slot` is the
   * least Fit that passes. */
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
  ExprKind kind : 8;
  bool in_expect;  /* a comparison that an `expect` turns on, so absent proves nothing */
  bool is_broken;  /* it had a mistake, and now stands for any value */
  uint8_t storage; /* of a global */
  uint32_t slot; /* of a local, a global, a path or a field; or which Fact, Function or MarkKind */
  Expr *left, *right, *third;
  Expr *items; /* arguments, elements or parts */
  Expr *next;
  union {
    Value constant;
    struct {
      union {
        Local *local;
        Decl *decl; /* of a global, or of what is called */
        Loop *loop;
        Type *type;
        Pattern *pattern;
        const Expr *place; /* where a row is made; of a field, its row */
      };
      FieldName *field;
    };
  };
  Str name;
  Span span;
};

/* Whether it is `.` alone. */
static inline bool expr_is_current_value(const Expr *expr) {
  return expr->kind == EXPR_PATH && !expr->left;
}

static inline size_t expr_item_count(const Expr *expr) {
  size_t count = 0;
  for (const Expr *item = expr->items; item; item = item->next)
    count++;
  return count;
}

static inline bool expr_is_comparison(const Expr *expr) {
  return expr->kind >= EXPR_EQUAL && expr->kind <= EXPR_MATCH;
}

/* As in `.method == "ping"` or `method in ["a", "b"]`. */
static inline bool expr_compares_with_strings(const Expr *expr) {
  if (!expr_is_comparison(expr) || expr->right->kind != EXPR_CONSTANT)
    return false;
  Value constant = expr->right->constant;
  bool has_items = constant.kind == VALUE_LIST && constant.size > 0;
  return (has_items ? constant.items[0] : constant).kind == VALUE_STRING;
}

static inline bool expr_is_schema_test(const Expr *expr) {
  return expr->kind == EXPR_FUNCTION &&
         (expr->slot == FUNCTION_CONFORMS || expr->slot == FUNCTION_WELL_FORMED);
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
  STMT_EXPECT,  /* value else finding then { body } */
  STMT_REQUIRE, /* likewise */
  STMT_REPORT,
  STMT_LET,    /* local = value; also an assignment to a local, once resolved */
  STMT_ASSIGN, /* target = value */
  STMT_ADD,    /* target += value; `local` is set when that is the target */
  STMT_DELETE,
  STMT_PUSH,
  STMT_SPLICE, /* `value` starts the list of start, count and items */
  STMT_EDIT,   /* `value` starts the list of from, to and the string */
  STMT_IF,     /* if value { body } else { otherwise } */
  STMT_FOR,
  STMT_CALL, /* `target` is an EXPR_CALL, here and in the next two */
  STMT_EMIT, /* `value` is what follows `with`, or NULL */
  STMT_MARK,
  STMT_LOSE,     /* lose value as target */
  STMT_DEADLINE, /* deadline target in value else spec, which sees the row as `local` */
  STMT_PAIR,     /* the next three are made for the exchange that `target` names */
  STMT_PAIR_END,
  STMT_PAIR_MARKS,
  STMT_PROBE_REGION, /* see probes.h */
  STMT_PROBE_TEST,   /* of the statement that follows */
  STMT_RETURN,
} StmtKind;

struct Stmt {
  StmtKind kind;
  Stmt *next;
  Expr *target, *value;
  Stmt *body, *otherwise;
  Local *local;
  union {
    Loop *loop;
    FindingSpec *spec;
    struct ExchangeSpec *exchange;
    const struct Region *region;
  };
  Span span;
};

typedef enum {
  DECL_PACK,
  DECL_USE,
  DECL_DETECT,
  DECL_HTTP,
  DECL_SENDER,
  DECL_STATE_PER,
  DECL_WAIVE,
  DECL_HANDLER,
  DECL_EXTEND,
  DECL_METHOD_SHAPES, /* the shapes of a DECL_METHODS, which `detect` does without */
  DECL_RULE,          /* those that declare a name start here */
  DECL_CONST,
  DECL_VAR,
  DECL_TABLE,
  DECL_SHAPE,
  DECL_FUNC,
  DECL_PROC,
  DECL_EVENT,
  DECL_RECORD,
  DECL_METHODS,
} DeclKind;

typedef enum { FROM_ANYONE, FROM_CLIENT, FROM_BACKEND, FROM_COUNT } From;

typedef enum { PHASE_EARLY = -1, PHASE_NORMAL, PHASE_LATE } Phase;

/* One name in a `record` or an `extend`. */
typedef struct RecordField {
  Span name;
  Span record_name; /* of the rows that it is or holds; may be no place */
  const Decl *record;
  FieldName *field;
  struct RecordField *next;
} RecordField;

/* One line of a `methods` table. */
typedef struct Method {
  Expr *names;
  Expr *attributes;      /* constant EXPR_FIELDs: `side`, `kind`, and those after `with` */
  Type *params, *result; /* either may be NULL */
  bool may_lack_params;
  struct Method *next;
} Method;

/* What an EXPR_METHOD's `slot` says it is after. */
enum { METHOD_ATTRIBUTE, METHOD_PARAMS, METHOD_RESULT };

typedef struct {
  From from;
  Decl *key;       /* a func: the id, or absent when the frame is no such message */
  Decl *other_key; /* of a reply: the id to try when no request has the first; may be NULL */
  Stmt *body;
} ExchangeClause;

/* The fields that the engine fills in on each request of an exchange. */
enum { REQUEST_ID, REQUEST_ASKER, REQUEST_SENT, REQUEST_TIME, REQUEST_MESSAGE, REQUEST_FIELDS };

/* An `exchange`: how replies find their requests. It belongs to the table of open requests. */
typedef struct ExchangeSpec {
  ExchangeClause request, reply;
  Stmt *unmatched, *unanswered;
  bool has_batches;
  const Decl *event;            /* on which it pairs */
  Local *local;                 /* `request`, in all four blocks */
  Expr *fields[REQUEST_FIELDS]; /* an EXPR_FIELD for each that the pack uses, else NULL */
} ExchangeSpec;

/* What running something involves, with a place that shows it. */
typedef struct {
  Span needs_check; /* it touches state or raises findings */
  Span describes;
  int depth;
} Effects;

struct Decl {
  DeclKind kind;
  enum { UNRESOLVED, RESOLVING, RESOLVED } progress;
  Decl *next;
  struct Pack *pack;
  Decl *namesake; /* an earlier one with this name, in any pack and any space of names */
  Span name;      /* of a handler, its event or its first word; of a waiver, its rule */
  bool is_exported;
  bool is_broken; /* it has a mistake of syntax, so nothing but its name is known */
  bool is_used;   /* a rule is raised, a global written, an event emitted */
  bool is_cited;  /* as Local.is_cited, of a func's value */
  From from;      /* of a handler */
  Phase phase;
  Storage storage; /* of a var or a table */
  uint32_t slot;   /* of a global; of the field that holds a rule's deadline */

  Span record_name;
  ExchangeSpec *exchange;
  RecordField *fields; /* of a `record` or an `extend` */
  Local *parameters;
  Expr *expr; /* the value, the condition or the guard; may be NULL */
  Stmt *body;
  Type *type;
  union {
    Rule rule; /* of a `pack`, only the title */
    HttpTerm http;
    Str event_name; /* of a handler; empty for `frame` */
    struct {
      Method *methods;
      Map methods_by_name; /* to a Method pointer */
      Decl *method_shapes;
    };
  };

  Effects effects;
  int base_depth;      /* of the resolver, when it began with this one */
  Decl *cycle_head;    /* of a recursive shape, the outermost one it leads back to; may be itself */
  Decl *attached;      /* an event's handlers, a rule's waivers, or a record's `extend`s */
  Decl *next_attached; /* among those */
  Inferred inferred;   /* of a global, or of a func's value */
};

typedef struct Pack {
  const char *name;
  const Decl *heading; /* the `pack` line */
  Decl *decls;         /* by file, then in source order */
  Map *names;          /* the program's */
  struct Pack **uses;  /* all that it sees, nearest first, ended by NULL */
  bool is_scoped;      /* its state is kept for each value of `state per` */
  bool has_exports;    /* so all its other names and fields are private */
  bool has_records;    /* so it must declare every field that it writes */
} Pack;

/* The line of a `methods` table that has this name, or NULL. */
const Method *method_named(const Decl *table, Value name);

/* METHOD_PARAMS or METHOD_RESULT of a line that may be NULL. NULL when it gives none. */
const Type *method_shape(const Method *method, uint32_t part);

/* What an EXPR_METHOD comes to for that name. */
const Value *method_attribute(const Expr *part, Value name);

/* Whether that side can send the exchange's replies, or else its requests. */
bool exchange_takes(const ExchangeSpec *exchange, From sender, bool is_reply);
