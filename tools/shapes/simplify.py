"""Reduces the types of a protocol's revisions to one set of shapes."""
import itertools
import re
from dataclasses import replace

from .model import (ANY, Array, Intersection, Literal, Member, Method, Name, Object, Revision, Text,
                    Type, Union, alternatives_of, map_parts, union)


def objects_in(type_: Type, revision: Revision) -> list[Object]:
    """The objects that a type is a choice of. The rule language has no intersections, so one
    becomes a choice of every way to merge its parts."""
    match type_:
        case Object():
            return [type_]
        case Name(name):
            return objects_in(revision.definitions[name], revision)
        case Union(alternatives):
            return [one for part in alternatives for one in objects_in(part, revision)]
        case Intersection(parts):
            ways = itertools.product(*(objects_in(part, revision) for part in parts))
            return [Object(tuple({member.name: member for part in way
                                  for member in part.members}.values()),
                           next((part.others for part in way if part.others), None))
                    for way in ways]
    raise ValueError(f"cannot merge {type_} with an object")


def without_free_members(type_: Object) -> Object:
    return Object(tuple(one for one in type_.members if one.required or one.type != ANY),
                  None if type_.others == ANY else type_.others)


def in_reading_order(members: tuple[Member, ...]) -> tuple[Member, ...]:
    """A tag comes first, so that a union's other objects fail at once; then what is required."""
    return tuple(sorted(members, key=lambda member: (
        not isinstance(member.type, Literal), not member.required, member.name == "_meta")))


def with_tags_joined(alternatives: tuple[Type, ...]) -> Type:
    """Objects that differ only in their tag become one."""
    joined: dict[object, Type] = {}
    for type_ in alternatives:
        if not (isinstance(type_, Object) and type_.members
                and isinstance(type_.members[0].type, Literal)):
            joined[type_] = type_
            continue
        tag, *rest = type_.members
        key = (tag.name, *rest)
        if isinstance(earlier := joined.get(key), Object):
            tag = replace(tag, type=union([earlier.members[0].type, tag.type]))
        joined[key] = replace(type_, members=(tag, *rest))
    return union(joined.values())


class Shapes:
    """The shapes that the methods need. A revision shares each that an earlier-added one has in the
    same form; otherwise its own has the revision after its name."""

    def __init__(self, lists_members: bool) -> None:
        self.lists_members = lists_members              # also those that any value will do for
        self.types: dict[str, Type] = {}
        self.forms: dict[str, dict[Type, str]] = {}     # by the name in the schema
        self.uses: dict[tuple[str, str], Type] = {}     # by revision and the name in the schema

    def use(self, name: str, revision: Revision) -> Type:
        """What stands for that definition: a shape's name or, if it is a plain one, its type."""
        key = revision.name, name
        if key not in self.uses:
            forms = self.forms.setdefault(name, {})
            own = f"{name}_{re.sub('[^0-9a-z]', '_', revision.name)}" if forms else name
            self.uses[key] = Name(own)   # for a type that leads back to itself
            type_ = self.simplified(revision.definitions[name], revision)
            if isinstance(type_, (Text, Name)):
                self.uses[key] = type_
            else:
                self.uses[key] = Name(forms.setdefault(type_, own))
                self.types[forms[type_]] = type_
        return self.uses[key]

    def simplified(self, type_: Type, revision: Revision) -> Type:
        if isinstance(type_, Name):
            return self.use(type_.name, revision)
        if isinstance(type_, Intersection):
            type_ = union(objects_in(type_, revision))
        type_ = map_parts(type_, lambda part: self.simplified(part, revision))
        if isinstance(type_, Object):
            type_ = type_ if self.lists_members else without_free_members(type_)
            type_ = replace(type_, members=in_reading_order(type_.members))
        plain: dict[Type, Type] = {Object(): Text("object"), Array(ANY): Text("array")}
        return plain.get(type_) or with_tags_joined(alternatives_of(type_))

    def method(self, method: Method, revision: Revision) -> Method:
        params, result = (part and self.simplified(part, revision)
                          for part in (method.params, method.result))
        shape = self.types[params.name] if isinstance(params, Name) else params
        asks_nothing = shape is not None and any(
            one in (ANY, Text("object"))
            or isinstance(one, Object) and not any(member.required for member in one.members)
            for one in alternatives_of(shape))
        return replace(method, params=params, result=result,
                       needs_params=method.needs_params and not asks_nothing)
