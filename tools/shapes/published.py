"""Reads the JSON Schemas of MCP and ACP. A keyword that is not understood stops the tool."""
from .model import (ANY, STRING, Array, Intersection, Json, Literal, Member, Method, Name, Object,
                    Revision, Text, Tolerated, Type, Union, Where, none_of, union)

# These say nothing of what is valid. Formats have rules of their own in the packs.
NOTES = {"description", "title", "default", "format", "contentEncoding", "discriminator",
         "unevaluatedProperties"}
KEYWORDS = {"$ref", "type", "const", "enum", "properties", "required", "additionalProperties",
            "items", "allOf", "anyOf", "oneOf", "not"}
CONDITIONS = {"minimum": ("number", ". >= {}"), "maximum": ("number", ". <= {}"),
              "minItems": ("array", "len(.) >= {}"), "maxItems": ("array", "len(.) <= {}"),
              "pattern": ("string", ". ~ '{}'")}

# ACP 2 leaves its unions open: to names that begin with _, and to those of later releases.
CUSTOM_WORDS = "a name that begins with _"
CUSTOM = Name("CustomName")
PREDEFINED = {CUSTOM.name: union([Where(STRING, 'starts_with(., "_")', CUSTOM_WORDS),
                                  Tolerated(STRING)])}


def read_object(schema: Json) -> Object:
    properties = schema.get("properties", {})
    types = {name: read_type(member) for name, member in properties.items()}
    if "not" in schema:   # it lists the tags of the union's other objects
        known = [next(iter(other["properties"].items())) for other in schema["not"]["anyOf"]]
        condition = none_of(tag["const"] for _, tag in known)
        types[known[0][0]] = Where(CUSTOM, condition, CUSTOM_WORDS)
    others = read_type(schema.get("additionalProperties", True))
    return Object(tuple(Member(name, type_, name in schema.get("required", []))
                        for name, type_ in types.items()), None if others == ANY else others)


def read_basic(schema: Json, kind: str) -> Type:
    type_: Type = Text(kind)
    if kind == "object":
        type_ = read_object(schema)
    elif kind == "array":
        type_ = Array(read_type(schema.get("items", True)))
    conditions = [form.format(schema[keyword]).replace("len(.) >= 1", "len(.) > 0")
                  for keyword, (of, form) in CONDITIONS.items()
                  if keyword in schema and of == kind.replace("integer", "number")]
    return Where(type_, " and ".join(conditions)) if conditions else type_


def read_union(schemas: list[Json]) -> Type:
    types = [read_type(schema) for schema in schemas]
    if STRING in types and any(isinstance(type_, Literal) for type_ in types):
        types[types.index(STRING)] = CUSTOM
    return union(types)


def read_type(schema: Json) -> Type:
    if schema is True:
        return ANY
    unknown = [keyword for keyword in schema.keys() - NOTES - KEYWORDS - CONDITIONS.keys()
               if not keyword.startswith("x-")]
    if unknown:
        raise ValueError(f"cannot read the keyword {unknown[0]}")
    if "const" in schema or "enum" in schema:
        return union(map(Literal, schema.get("enum") or [schema["const"]]))
    parts = [read_type(part) for part in schema.get("allOf", [])]
    if "$ref" in schema:
        parts.append(Name(schema["$ref"].rpartition("/")[2]))
    if "type" in schema:
        kinds = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        parts.insert(0, union(read_basic(schema, kind) for kind in kinds))
    parts += [read_union(schema[keyword]) for keyword in ("anyOf", "oneOf") if keyword in schema]
    return Intersection(tuple(parts)) if len(parts) > 1 else parts[0] if parts else ANY


def read_definitions(name: str, document: Json) -> tuple[Revision, dict[str, Json]]:
    schemas = document.get("$defs") or document["definitions"]
    definitions = {key: read_type(schema) for key, schema in schemas.items()}
    return Revision(name, PREDEFINED | definitions), schemas


def read_mcp(name: str, document: Json) -> Revision:
    revision, schemas = read_definitions(name, document)
    definitions = revision.definitions

    def is_listed(key: str, *groups: str) -> bool:
        listed = [definitions[group] for group in groups if group in definitions]
        return any(Name(key) in group.alternatives if isinstance(group, Union)
                   else group == definitions[key] for group in listed)

    for key, schema in schemas.items():
        method = schema.get("properties", {}).get("method", {}).get("const")
        if not method or key.startswith(("Client", "Server")):
            continue
        params = read_type(schema["properties"]["params"])
        if not isinstance(params, Name):   # early revisions give them no name
            definitions[key + "Params"] = params
            params = Name(key + "Params")
        result = key.removesuffix("Request") + "Result"
        by_client = is_listed(key, "ClientRequest", "ClientNotification")
        by_server = is_listed(key, "ServerRequest", "ServerNotification", "InputRequest")
        revision.methods.append(Method(
            method, "either" if by_client and by_server else "client" if by_client else "backend",
            params,
            Name(result if result in schemas else "Result") if key.endswith("Request") else None,
            "params" in schema["required"]))
    return revision


def read_acp(name: str, document: Json) -> Revision:
    revision, schemas = read_definitions(name, document)
    senders = {"agent": "client", "client": "backend", "protocol": "either"}   # by receiver
    for key, schema in schemas.items():
        if "x-method" in schema and not key.endswith("Response"):
            result = key.removesuffix("Request") + "Response"
            revision.methods.append(Method(schema["x-method"], senders[schema["x-side"]], Name(key),
                                           Name(result) if result in schemas else None))
    return revision
