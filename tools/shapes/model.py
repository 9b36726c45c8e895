"""Types and methods, apart from the notation of any schema."""
from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

Json = Any


@dataclass(frozen=True)
class Text:
    """A type as the rule language writes it, such as `string`."""
    text: str


@dataclass(frozen=True)
class Literal:
    value: str | int | bool


@dataclass(frozen=True)
class Name:
    """A definition of the same revision."""
    name: str


@dataclass(frozen=True)
class Array:
    element: Type


@dataclass(frozen=True)
class Member:
    name: str
    type: Type
    required: bool


@dataclass(frozen=True)
class Object:
    members: tuple[Member, ...] = ()
    others: Type | None = None   # the type of the members that it does not list


@dataclass(frozen=True)
class Union:
    alternatives: tuple[Type, ...]


@dataclass(frozen=True)
class Intersection:
    """Objects, or unions of them, merged. A later part's member replaces an earlier one's."""
    parts: tuple[Type, ...]


@dataclass(frozen=True)
class Where:
    inner: Type
    condition: str
    words: str | None = None   # what a finding calls it


@dataclass(frozen=True)
class Tolerated:
    """An alternative that breaks the schema, but that real peers take."""
    inner: Type


Type = Text | Literal | Name | Array | Object | Union | Intersection | Where | Tolerated

ANY, NULL, STRING, INTEGER = Text("any"), Text("null"), Text("string"), Text("integer")


@dataclass(frozen=True)
class Method:
    name: str
    side: str                    # that sends it: client, backend or either
    params: Type | None
    result: Type | None = None   # None for a notification
    needs_params: bool = True


@dataclass
class Revision:
    name: str
    definitions: dict[str, Type] = field(default_factory=dict)
    methods: list[Method] = field(default_factory=list)


def alternatives_of(type_: Type) -> tuple[Type, ...]:
    return type_.alternatives if isinstance(type_, Union) else (type_,)


def union(types: Iterable[Type]) -> Type:
    flat = tuple(dict.fromkeys(one for type_ in types for one in alternatives_of(type_)))
    flat = (*(one for one in flat if not isinstance(one, Tolerated)),
            *(one for one in flat if isinstance(one, Tolerated) and one.inner not in flat))
    return ANY if ANY in flat else flat[0] if len(flat) == 1 else Union(flat)


def map_parts(type_: Type, change: Callable[[Type], Type]) -> Type:
    """The same type, with each type that lies directly in it changed."""
    match type_:
        case Array(element):
            return Array(change(element))
        case Object(members, others):
            return Object(tuple(replace(member, type=change(member.type)) for member in members),
                          others and change(others))
        case Union(alternatives):
            return union(map(change, alternatives))
        case Intersection(parts):
            return Intersection(tuple(map(change, parts)))
        case Where(inner) | Tolerated(inner):
            return replace(type_, inner=change(inner))
    return type_


def none_of(values: Iterable[Json]) -> str:
    return f". not in {json.dumps(list(values))}"
