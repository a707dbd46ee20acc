"""Picks, from the support code and the kernels, the definitions that a program uses.

A definition is a paragraph of a source file. It is wanted where the name that it defines is used, or, if its
first line is `//if PATTERN...`, where an identifier matches one of those.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pinspec.abi.kernels import MODULES, source_of
from pinspec.export.text import identifiers

_CONDITION = "//if "
_DEFINED_NAME = re.compile(r"^(?!//).*?\b(?!__)(\w+) ?[(\[{=;]", re.MULTILINE)


class Definition(NamedTuple):
    text: str
    wanted_by: re.Pattern[str]
    uses: frozenset[str]


def _support(name: str) -> str:
    return (Path(__file__).with_name("support") / f"{name}.cuh").read_text(encoding="utf-8")


def _read(paragraph: str) -> Definition:
    if paragraph.startswith(_CONDITION):
        condition, _, paragraph = paragraph.partition("\n")
        pattern = "|".join(condition.removeprefix(_CONDITION).split())
    else:
        defined = _DEFINED_NAME.search(paragraph)
        assert defined is not None, f"this paragraph defines nothing: {paragraph}"
        pattern = defined[1]
    code = re.sub(r"#include.*", "", paragraph)
    return Definition(paragraph, re.compile(pattern), frozenset(identifiers(code)))


@cache
def _definitions() -> list[Definition]:
    """Each stands after those that it uses."""
    host = map(_support, ("steps", "values", "actors", "helpers"))
    sources = [_support("headers"), *map(source_of, MODULES), *host]
    return [_read(paragraph) for source in sources for paragraph in source.strip().split("\n\n")]


def is_defined(name: str) -> bool:
    """Whether using this identifier would bring in a definition."""
    return any(definition.wanted_by.fullmatch(name) for definition in _definitions())


def definitions_for(code: str) -> list[str]:
    chosen: set[Definition] = set()
    names = set(identifiers(code))
    while found := {
        each for each in _definitions() if each not in chosen and any(map(each.wanted_by.fullmatch, names))
    }:
        chosen |= found
        names = {name for definition in found for name in definition.uses}
    return [definition.text for definition in _definitions() if definition in chosen]
