"""Applies overlay.toml, whose opening explains its entries."""
import re
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase

from .model import (ANY, STRING, Array, Intersection, Json, Literal, Member, Method, Name, Object,
                    Revision, Text, Tolerated, Type, Where, alternatives_of, map_parts, none_of,
                    union)


def named(text: str, revision: Revision) -> Type:
    return Name(text) if text in revision.definitions else ANY if text == "any" else Text(text)


def tag_of(type_: Type) -> Member | None:
    """The member that tells this object from the others of its union."""
    own = type_.parts[0] if isinstance(type_, Intersection) else type_
    members = own.members if isinstance(own, Object) else ()
    return next((member for member in members if isinstance(member.type, Literal)), None)


def freed(type_: Type) -> Type:
    """The same type, in which each object says that it may have any other members."""
    type_ = map_parts(type_, freed)
    if isinstance(type_, Object) and type_.members and not type_.others:
        return replace(type_, others=ANY)
    return type_


class Departure:
    """One entry, as it applies to one revision."""

    def __init__(self, entry: Json, revision: Revision) -> None:
        self.entry = entry
        self.revision = revision
        self.matches = 0

    def opened(self, type_: Type) -> Type:
        tagged = {one: tag for one in alternatives_of(type_) if (tag := tag_of(one))}
        values = [tag.type.value for tag in tagged.values() if isinstance(tag.type, Literal)]
        other_tag = replace(next(iter(tagged.values())), type=Where(STRING, none_of(values), ""))
        self.revision.definitions[self.entry["open"]] = Object((other_tag,), ANY)
        return union([*tagged, Name(self.entry["open"])])

    def change(self, type_: Type) -> Type:
        self.matches += 1
        if "type" in self.entry:
            type_ = named(self.entry["type"], self.revision)
        if "allow" in self.entry:
            type_ = union([type_, named(self.entry["allow"], self.revision)])
        if "free" in self.entry:
            type_ = freed(type_)
        if "open" in self.entry:
            type_ = self.opened(type_)
        if "tolerate" in self.entry:
            type_ = union([type_, Tolerated(named(self.entry["tolerate"], self.revision))])
        return type_

    def change_members(self, owner: Object, wanted: Callable[[Member], bool]) -> Object:
        members = [replace(member, type=self.change(member.type),
                           required=self.entry.get("required", member.required))
                   if wanted(member) else member for member in owner.members]
        return replace(owner, members=tuple(members))

    def follow(self, type_: Type, path: list[str]) -> Type:
        """Changes what lies at the end of the path. A path does not lead through a name."""
        if not path:
            return self.change(type_)
        step, rest = path[0], path[1:]
        if step == "?":
            type_ = map_parts(type_, lambda part: self.follow(part, path))
            return (self.change_members(type_, lambda member: not member.required)
                    if isinstance(type_, Object) else type_)
        if isinstance(type_, Array):
            return Array(self.follow(type_.element, rest)) if step == "[]" else type_
        if not isinstance(type_, Object):
            return map_parts(type_, lambda part: self.follow(part, path))
        if not rest:
            return self.change_members(type_, lambda member: member.name == step)
        return replace(type_, members=tuple(
            replace(member, type=self.follow(member.type, rest)) if member.name == step else member
            for member in type_.members))

    def apply(self, place: str) -> None:
        pattern, *path = re.findall(r"\[\]|[^.\[\]]+", place)
        for name, type_ in list(self.revision.definitions.items()):
            if fnmatchcase(name, pattern):
                self.revision.definitions[name] = self.follow(type_, path)


def apply_overlay(overlay: Json, revisions: list[Revision]) -> None:
    for revision in revisions:
        revision.methods += [Method(entry["name"], entry["side"], Name(entry["params"]),
                                    Name(entry["result"])) for entry in overlay.get("method", [])]
        revision.definitions |= {f"{method.name} result": method.result
                                 for method in revision.methods if method.result}
    for entry in overlay["departure"]:
        departures = [Departure(entry, revision) for revision in revisions
                      if revision.name in entry.get("in", [revision.name])]
        for place in entry["at"]:
            for departure in departures:
                departure.matches = 0
                departure.apply(place)
            if not any(departure.matches for departure in departures):
                raise ValueError(f"overlay.toml: no schema has {place}")
    for revision in revisions:
        revision.methods = [
            replace(method, result=revision.definitions.get(f"{method.name} result"))
            for method in revision.methods]
