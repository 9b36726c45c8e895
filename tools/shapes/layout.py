"""Prints types and methods in the rule language, within the width of a line."""
import itertools
import json
import re
import textwrap

from .model import (ANY, Array, Literal, Member, Method, Name, Object, Text, Tolerated, Type, Union,
                    Where)

WIDTH = 100
GLUE = "\0"   # a space at which a line does not break


def glued(text: str) -> str:
    return text.replace(" ", GLUE) if len(text) <= WIDTH - 12 else text


def member_text(member: Member) -> str:
    name = member.name if re.fullmatch(r"\w+", member.name) else json.dumps(member.name)
    return f"{name}{'' if member.required else '?'}:{GLUE}{type_text(member.type)}"


def type_text(type_: Type) -> str:
    match type_:
        case Text(text) | Name(text):
            return text.replace("tolerated ", f"tolerated{GLUE}")
        case Literal(value):
            return json.dumps(value)
        case Array(element):
            return f"[{type_text(element)}]"
        case Object(members, others):
            parts = [*map(member_text, members), *([f"*: {type_text(others)}"] if others else [])]
            return f"{{ {', '.join(map(glued, parts))}{GLUE}}}"
        case Union(alternatives):
            return f" |{GLUE}".join(map(alternative_text, alternatives))
        case Where(inner, condition, words):
            called = "" if words is None else " " + glued(f"as {json.dumps(words)}")
            return f"{alternative_text(inner)} where {condition}{called}"
        case Tolerated(inner):
            return f"tolerated{GLUE}{alternative_text(inner)}"
    raise ValueError(f"cannot print {type_}")


def alternative_text(type_: Type) -> str:
    return glued(f"({type_text(type_)})" if isinstance(type_, Where) else type_text(type_))


def filled(text: str, indent: str, hanging: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=hanging,
                         break_long_words=False, break_on_hyphens=False).replace(GLUE, " ")


def body_lines(type_: Object, indent: str) -> list[str]:
    """Members fill the lines, but one that is too long for a line opens a block for its object."""
    lines: list[str] = []
    for is_long, members in itertools.groupby(type_.members, lambda member: (
            len(indent + member_text(member)) >= WIDTH and bool(object_in(member.type)))):
        if not is_long:
            words = " ".join(glued(member_text(member)) + "," for member in members)
            lines.append(filled(words, indent, indent))
            continue
        for member in members:
            inner = object_in(member.type)
            assert inner
            before, after = member_text(member).replace(GLUE, " ").split(
                type_text(inner).replace(GLUE, " "), 1)
            lines += [f"{indent}{before}{{", *body_lines(inner, indent + "  "),
                      filled(f"}}{after},", indent, indent)]
    if type_.others:
        return [*lines, filled(f"*: {type_text(type_.others)}", indent, indent)]
    return [*lines[:-1], lines[-1].removesuffix(",")]


def object_in(type_: Type) -> Object | None:
    match type_:
        case Object():
            return type_
        case Array(element):
            return object_in(element)
        case Union(alternatives):
            return next(filter(None, map(object_in, alternatives)), None)
    return None


def shape_text(name: str, type_: Type) -> str:
    text = type_text(type_)
    line = f"shape {name} {'' if isinstance(type_, Object) else '= '}{text}".replace(GLUE, " ")
    if len(line) <= WIDTH:
        return line
    if isinstance(type_, Object):
        return "\n".join([f"shape {name} {{", *body_lines(type_, "  "), "}"])
    if isinstance(type_, Union) and any(isinstance(one, Object) for one in type_.alternatives):
        lines = [filled(alternative_text(one), "  | " if index else "  ", "      ")
                 for index, one in enumerate(type_.alternatives)]
        return "\n".join([f"shape {name} =", *lines])
    return f"shape {name} =\n{filled(text, '  ', '  ')}"


def method_text(method: Method, names: list[str]) -> str:
    words = [method.side, "request" if method.result else "notification",
             ", ".join(glued(json.dumps(name)) for name in names)]
    if method.params and method.params != ANY:
        words.append(f"({type_text(method.params)}){'' if method.needs_params else '?'}")
    if method.result and method.result != ANY:
        words.append(glued(f"-> {type_text(method.result)}"))
    return filled(" ".join(words), "  ", "    ")


def list_text(name: str, values: list[str]) -> str:
    return f"const {name} = [\n{filled(json.dumps(values)[1:-1], '  ', '  ')}\n]"


def comment_text(text: str) -> str:
    return filled(" ".join(text.split()), "# ", "# ")
