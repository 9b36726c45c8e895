"""Reads LSP's meta model."""
from .model import (ANY, INTEGER, STRING, Array, Intersection, Json, Literal, Member, Method, Name,
                    Object, Revision, Text, Type, Where, union)

BASE_TYPES: dict[str, Type] = {
    "URI": STRING, "DocumentUri": STRING, "RegExp": STRING, "decimal": Text("number"),
    "integer": Name("Integer"), "uinteger": Name("Unsigned"),
}
PREDEFINED: dict[str, Type] = {
    "LSPAny": ANY,
    "Integer": Where(INTEGER, ". >= -2147483648 and . <= 2147483647", "a 32-bit integer"),
    "Unsigned": Where(INTEGER, ". >= 0 and . <= 2147483647", "an integer from 0 to 2147483647"),
}
SENDERS = {"clientToServer": "client", "serverToClient": "backend", "both": "either"}


def read_object(structure: Json) -> Object:
    return Object(tuple(Member(member["name"], read_type(member["type"]),
                               not member.get("optional"))
                        for member in structure["properties"]))


def read_type(type_: Json) -> Type:
    match type_["kind"]:
        case "base":
            return BASE_TYPES.get(type_["name"], Text(type_["name"]))
        case "reference":
            return Name(type_["name"])
        case "stringLiteral":
            return Literal(type_["value"])
        case "literal":
            return read_object(type_["value"])
        case "array":
            return Array(read_type(type_["element"]))
        case "map":
            return Object(others=read_type(type_["value"]))
        case "or":
            return union(map(read_type, type_["items"]))
        case "tuple":
            size = len(type_["items"])
            return Where(Array(union(map(read_type, type_["items"]))), f"len(.) == {size}",
                         f"an array of {size} items")
    raise ValueError(f"cannot read a type of kind {type_['kind']}")


def read_lsp(name: str, model: Json) -> Revision:
    revision = Revision(name)
    for structure in model["structures"]:
        bases = map(read_type, structure.get("extends", []) + structure.get("mixins", []))
        revision.definitions[structure["name"]] = Intersection((*bases, read_object(structure)))
    for enumeration in model["enumerations"]:
        revision.definitions[enumeration["name"]] = (
            read_type(enumeration["type"]) if enumeration.get("supportsCustomValues")
            else union(Literal(value["value"]) for value in enumeration["values"]))
    for alias in model["typeAliases"]:
        revision.definitions[alias["name"]] = read_type(alias["type"])
    revision.definitions.update(PREDEFINED)
    for method in model["requests"] + model["notifications"]:
        params, result = (read_type(method[part]) if part in method else None
                          for part in ("params", "result"))
        revision.methods.append(Method(method["method"], SENDERS[method["messageDirection"]],
                                       params, result))
    return revision
