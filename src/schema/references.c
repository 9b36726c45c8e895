/* Finds the subschemas, identifiers and anchors of a document, and resolves references to them. */
#include "base/limits.h"
#include "schema/compiler.h"
#include "schema/members.h"
#include "schema/uri.h"

/* The base of a document without an `$id`. It is no real address, so no reference hits it. */
#define DEFAULT_BASE "schema://unnamed/"

/* Takes `prefix` off `text`, if it is there. */
static bool strip(Str *text, Str prefix) {
  if (!str_starts_with(*text, prefix))
    return false;
  *text = str_after(*text, prefix.size);
  return true;
}

/* Real schemas vary in the scheme and the final "#". */
static Dialect dialect_named(Str uri) {
  uri = uri_split_fragment(uri).address;
  if (!strip(&uri, STR("https://json-schema.org/")) && !strip(&uri, STR("http://json-schema.org/")))
    return DIALECT_OTHER;
  if (str_is(uri, "draft/2020-12/schema"))
    return DIALECT_2020;
  return str_is(uri, "draft-07/schema") ? DIALECT_7 : DIALECT_OTHER;
}

/* Generators repeat an `$id` when they inline one type twice, which does no harm. Two different
 * subschemas under one name leave the name standing for NULL. */
static void declare(Map *names, Str name, Subschema *subschema) {
  bool is_new = !map_find(names, name);
  Subschema **named = MAP_PUT(names, name, Subschema *);
  if (is_new)
    *named = subschema;
  else if (*named && !str_equal(json_text((*named)->node), json_text(subschema->node)))
    *named = NULL;
}

static void declare_anchor(Compiler *compiler, Map **anchors, Str name, Subschema *subschema) {
  if (!*anchors)
    *anchors = compiler_new_map(compiler);
  declare(*anchors, name, subschema);
}

static void start_resource(Compiler *compiler, Subschema *root, Str uri) {
  root->resource = ARENA_NEW(&compiler->schema->arena, Resource);
  *root->resource = (Resource){.uri = uri, .root = root};
  declare(&compiler->resources, uri, root);
}

/* Empty after rejecting the schema. */
static Str resolve_address(Compiler *compiler, const Subschema *from, const JsonNode *node,
                           Str address) {
  /* Each short reference makes a copy of its base, which may be long. */
  if (compiler->scratch.held > LIMIT_SCHEMA_BYTES) {
    compiler_meet_limit(compiler, node, "the resolved URIs are over the limit of 256 MiB");
    return (Str){0};
  }
  Str uri = uri_resolve(&compiler->scratch, from->resource->uri, address);
  if (uri.size <= LIMIT_SCHEMA_URI_BYTES)
    return uri;
  compiler_meet_limit(compiler, node, "a URI is over the limit of 2,048 bytes");
  return (Str){0};
}

static void note_id(Compiler *compiler, Subschema *subschema, const JsonNode *node) {
  UriReference id = uri_split_fragment(json_decoded(node, &compiler->scratch));
  if (id.address.size)
    start_resource(compiler, subschema, resolve_address(compiler, subschema, node, id.address));
  if (id.fragment.size && subschema->dialect == DIALECT_7)
    declare_anchor(compiler, &subschema->resource->anchors, id.fragment, subschema);
}

static void note_names(Compiler *compiler, Subschema *subschema) {
  const JsonNode *node = subschema->node;
  const JsonNode *id = json_member(node, "$id");
  /* In draft 7, a `$ref` hides all that stands beside it. */
  if (json_is(id, NODE_STRING) && !(subschema->dialect == DIALECT_7 && json_member(node, "$ref")))
    note_id(compiler, subschema, id);
  if (subschema->dialect != DIALECT_2020)
    return;

  Resource *resource = subschema->resource;
  const JsonNode *anchor = json_member(node, "$anchor");
  if (json_is(anchor, NODE_STRING))
    declare_anchor(compiler, &resource->anchors, json_decoded(anchor, &compiler->scratch),
                   subschema);
  anchor = json_member(node, "$dynamicAnchor");
  if (json_is(anchor, NODE_STRING)) {
    Str name = json_decoded(anchor, &compiler->scratch);
    declare_anchor(compiler, &resource->anchors, name, subschema);
    declare_anchor(compiler, &resource->dynamic_anchors, name, subschema);
    VEC_PUSH(&compiler->dynamic_targets, subschema);
  }
}

static void index_within(Compiler *compiler, Subschema *subschema) {
  const JsonNode *dialect = json_member(subschema->node, "$schema");
  if (json_is(dialect, NODE_STRING))
    subschema->dialect = dialect_named(json_decoded(dialect, &compiler->scratch));
  note_names(compiler, subschema);
  if (subschema->dialect == DIALECT_OTHER || subschema->node->type != NODE_OBJECT)
    return;

  MemberWalk walk = members_start(subschema->node);
  for (JsonMember member; members_next(&walk, &member);) {
    const JsonNode *value = member.value;
    const KeywordSpec *spec =
        json_is_container(value) ? keyword_find(value, subschema->dialect) : NULL;
    if (!spec || spec->form < FORM_SCHEMA)
      continue;
    if (spec->form == FORM_SCHEMA || (spec->form == FORM_SCHEMA_OR_SCHEMAS && is_schema(value)))
      references_subschema(compiler, subschema, value);
    else
      JSON_EACH (child, value)
        references_subschema(compiler, subschema, child);
  }
  members_finish(&walk);
}

static Subschema *new_subschema(Compiler *compiler, const JsonNode *node, Dialect dialect) {
  Subschema *subschema = ARENA_NEW(&compiler->schema->arena, Subschema);
  *subschema = (Subschema){.node = node, .dialect = dialect};
  return compiler->by_node[node - compiler->document] = subschema;
}

Subschema *references_index(Compiler *compiler, Dialect dialect) {
  Subschema *root = new_subschema(compiler, compiler->document, dialect);
  start_resource(compiler, root, STR(DEFAULT_BASE));
  index_within(compiler, root);
  return root;
}

Subschema *references_subschema(Compiler *compiler, const Subschema *parent, const JsonNode *node) {
  if (!node || !is_schema(node))
    return NULL;
  Subschema *subschema = compiler->by_node[node - compiler->document];
  if (!subschema) {
    subschema = new_subschema(compiler, node, parent->dialect);
    subschema->resource = parent->resource;
    index_within(compiler, subschema);
  }
  return subschema;
}

/* Starts a key of `compiler->children`. */
static void start_key(Buf *key, const JsonNode *container) {
  uintptr_t address = (uintptr_t)container;
  key->size = 0;
  buf_add(key, (Str){(const char *)&address, sizeof address});
}

/* Many references lead into one large `$defs`, so a container's children are put in a map when a
 * pointer first passes through it. The key without a token's "/" marks that as done. */
static void index_children(Compiler *compiler, const JsonNode *container, Buf *key) {
  start_key(key, container);
  if (map_find(&compiler->children, buf_str(key)))
    return;
  map_obtain(&compiler->children, buf_str(key), 0);
  size_t index = 0;
  JSON_EACH (child, container) {
    start_key(key, container);
    buf_add_char(key, '/');
    if (container->type == NODE_ARRAY)
      buf_printf(key, "%zu", index++);
    else
      buf_add(key, json_decoded_key(child, &compiler->scratch));
    *MAP_PUT(&compiler->children, buf_str(key), const JsonNode *) = child;
  }
}

/* Moves a "/" and the token after it from `pointer` to `key`, decoding "~0" and "~1". */
static void take_token(Str *pointer, Buf *key) {
  do {
    if (strip(pointer, STR("~0"))) {
      buf_add_char(key, '~');
    } else if (strip(pointer, STR("~1"))) {
      buf_add_char(key, '/');
    } else {
      buf_add_char(key, pointer->data[0]);
      *pointer = str_after(*pointer, 1);
    }
  } while (pointer->size && pointer->data[0] != '/');
}

static Subschema *follow_pointer(Compiler *compiler, const Subschema *root, Str pointer) {
  const Subschema *enclosing = root;
  const JsonNode *node = root->node;
  Buf key = {0};
  while (node && pointer.size) {
    if (compiler->by_node[node - compiler->document])
      enclosing = compiler->by_node[node - compiler->document];
    index_children(compiler, node, &key);
    start_key(&key, node);
    take_token(&pointer, &key);
    const JsonNode **child = map_get(&compiler->children, buf_str(&key));
    node = child ? *child : NULL;
  }
  buf_free(&key);
  return references_subschema(compiler, enclosing, node);
}

Subschema *references_find(Compiler *compiler, const Resource *resource, Str fragment) {
  if (fragment.size == 0)
    return resource->root;
  Str decoded = uri_percent_decode(&compiler->scratch, fragment);
  if (decoded.data[0] != '/') {
    Subschema **anchored = resource->anchors ? map_get(resource->anchors, decoded) : NULL;
    return anchored ? *anchored : NULL;
  }
  Subschema *target = follow_pointer(compiler, resource->root, decoded);
  /* Generators put names into pointers without encoding them. */
  return target || fragment.data[0] != '/' ? target
                                           : follow_pointer(compiler, resource->root, fragment);
}

Subschema *references_resolve(Compiler *compiler, const Subschema *from, const JsonNode *node) {
  UriReference reference = uri_split_fragment(json_decoded(node, &compiler->scratch));
  const Resource *resource = from->resource;
  if (reference.address.size) {
    Subschema **root =
        map_get(&compiler->resources, resolve_address(compiler, from, node, reference.address));
    if (!root || !*root) {
      compiler_reject(compiler, SCHEMA_UNSUPPORTED, node,
                      root ? "two different subschemas have the identifier"
                           : "a reference needs another document:");
      return NULL;
    }
    resource = (*root)->resource;
  }

  Dialect dialect = resource->root->dialect;
  Subschema *target = references_find(compiler, resource, reference.fragment);
  if (target)
    return target;
  if (dialect == DIALECT_OTHER)
    compiler_reject(compiler, SCHEMA_UNSUPPORTED, node, "a reference leads into another dialect:");
  else if (resource->anchors && map_find(resource->anchors, reference.fragment))
    compiler_reject(compiler, SCHEMA_UNSUPPORTED, node, "two different subschemas have the anchor");
  else
    compiler_reject(compiler, SCHEMA_FAULTY, node, "a reference points at no schema:");
  return NULL;
}
