"""Expands a matrix into the parameters of each case, and puts those into the YAML."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Annotated

from pydantic import Field

from pinspec.steps.conditions import FACTS
from pinspec.steps.expectations import status_names
from pinspec.steps.fields import Distance, between, several
from pinspec.steps.located import Items, Mistake, Model, Node, Table, Text, quote, suggest, validate
from pinspec.steps.quantities import Ambiguous, format_size, parse_quantity

MOST_CASES = 10_000
_MOST_RULES = 200
_BYTE_KEYS = {"size", "offset", "distance", "alignment", "chunk", "width", "pitch", "to_pitch", "limit_memlock"}
_SPELLINGS = {
    **dict.fromkeys(("yes", "on"), "true"),
    **dict.fromkeys(("no", "off"), "false"),
    "~": "null",
    "cuda_gdb": "cuda-gdb",
    "compute_sanitizer": "compute-sanitizer",
}
_REFERENCE = re.compile(r"\$\{([^\W\d]\w*)\}|\$([^\W\d]\w*)")

Value = Text | Items
Parameters = dict[str, Value]


class Range(Model):
    """Numbers from `from` up to `to`, each `times` the one before, or that `plus` a step."""

    from_: Distance = Field(alias="from")
    to: Distance
    times: Annotated[int, between(2, 1 << 32)] = 0
    plus: Annotated[int, between(1, 1 << 63)] = 0


def show(value: Value) -> str:
    """A parameter's value as ids and tables have it."""
    if isinstance(value, Text):
        return str(value)
    words = [str(item) for item in value]
    return (":" if all(word[:1].isdigit() for word in words) else "+").join(words)


def references(node: Node, key: str = "") -> Iterator[tuple[Text, str]]:
    """Each parameter that the YAML uses, and the key that it stands under."""
    if isinstance(node, Text):
        if "$" in node and key != "note":
            yield from ((Text.at(node.line, _referred(found)), key) for found in _REFERENCE.finditer(node))
    elif isinstance(node, Items):
        for item in node:
            yield from references(item, key)
    else:
        for name, value in node.items():
            yield from references(value, name)


def substitute(node: Node, parameters: Parameters) -> Node:
    """A key whose whole value is a parameter that this case lacks is left out."""
    if isinstance(node, Table):
        kept = ((key, value) for key, value in node.items() if not _absent(value, parameters))
        return Table(node.line, ((k, v if k == "note" else substitute(v, parameters)) for k, v in kept))
    if isinstance(node, Items):
        return Items(node.line, (substitute(item, parameters) for item in node))
    if "$" not in node:
        return node

    def look_up(found: re.Match[str]) -> Value:
        if _referred(found) not in parameters:
            raise Mistake(f"some cases have no {quote(found[0])}; give it a value in each.", node.line)
        return parameters[_referred(found)]

    if whole := _REFERENCE.fullmatch(node):
        return look_up(whole)
    return Text.at(node.line, _REFERENCE.sub(lambda found: show(look_up(found)), node))


def expand(matrix: Table, uses: list[tuple[Text, str]]) -> list[Parameters]:
    """The cases, by GitHub Actions' rules for `exclude` and `include`."""
    sizes = {name for name, key in uses if key in _BYTE_KEYS}
    axes = {_name(key): _axis(key, node, key in sizes) for key, node in matrix.items() if key not in _RULES}
    if (count := math.prod(map(len, axes.values()))) > MOST_CASES:
        raise Mistake(f"the matrix has {count} cases, and a spec may have {MOST_CASES}; split it.", matrix.line)
    excluded, included = (_rules(matrix.get(key), sizes) for key in _RULES)
    cases = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())] if axes or not included else []
    for rule in excluded:
        _check_exclusion(rule, axes)
        cases = [case for case in cases if not _agrees(case, rule)]
    added = []
    for rule in included:
        on_axes = {name: value for name, value in rule.items() if name in axes}
        matching = [case for case in cases if _agrees(case, on_axes)]
        for case in matching:
            case.update(rule)
        if not matching:
            added.append({name: rule[name] for name in (*axes, *rule) if name in rule})
    if not cases + added:
        raise Mistake("'exclude' leaves no case; remove one of its entries.", matrix.line_of("exclude"))
    return cases + added


_RULES = ("exclude", "include")


def _referred(found: re.Match[str]) -> str:
    return (found[1] or found[2]).lower()


def _absent(node: Node, parameters: Parameters) -> bool:
    whole = _REFERENCE.fullmatch(node) if isinstance(node, Text) else None
    return whole is not None and _referred(whole) not in parameters


def _name(key: str) -> str:
    line = getattr(key, "line", 0)
    if key in FACTS:
        raise Mistake(
            f"{quote(key)} belongs to the target, which the command line chooses; give the parameter another name.",
            line,
        )
    if not re.fullmatch(r"[^\W\d]\w{0,39}", key):
        raise Mistake(f"{quote(key)} is not a name; use up to 40 letters, digits and underscores.", line)
    return str(key)


def _axis(name: str, node: Node, in_bytes: bool) -> list[Value]:
    written = _range(node) if isinstance(node, Table) else several(node)
    values = [_value(item, in_bytes) for item in written]
    if not values:
        raise Mistake(f"{quote(name)} has no values; give it some, or remove it.", node.line)
    seen: set[str] = set()
    for item, value in zip(written, values, strict=True):
        if show(value) in seen:
            raise Mistake(f"{quote(name)} has the value {show(value)} twice; remove one.", item.line)
        seen.add(show(value))
    return values


def _range(node: Table) -> list[Node]:
    given = validate(Range, node, "a range")
    if bool(given.times) == bool(given.plus) or (given.times and given.from_ < 1):
        raise Mistake("a range needs either 'plus', or 'times' and a 'from' of at least 1.", node.line)
    numbers = range(given.from_, given.to + 1, given.plus)[: MOST_CASES + 1] if given.plus else []
    if given.times:
        numbers = [number for power in range(64) if (number := given.from_ * given.times**power) <= given.to]
    if len(numbers) > MOST_CASES:
        raise Mistake(f"the range has over {MOST_CASES} values, which is all a spec may have; thin it.", node.line)
    return [Text.at(node.line, str(number)) for number in numbers]


def _value(node: Node, in_bytes: bool) -> Value:
    """The one spelling of a value, so that a case has the same id however its spec was typed."""
    if isinstance(node, Items) and all(isinstance(item, Text) for item in node):
        return Items(node.line, (_value(item, in_bytes) for item in node))
    if not isinstance(node, Text):
        raise Mistake(f"a parameter is a word, a number or a list of those, not {quote(node)}.", node.line)
    try:
        number = parse_quantity(node) if not re.fullmatch(r"\d+\.\d+", node) else None
    except Ambiguous as error:
        raise Mistake(str(error), node.line) from None
    except ValueError:
        number = None
    if number is not None:
        return Text.at(node.line, format_size(number) if in_bytes else str(number))
    word = re.sub(r"(?<=[a-z])-(?=[a-z])|(?<=[a-z])\s+(?=\w)", "_", node.lower())
    word = re.sub(r"\s+", "", word).replace("|", "+")
    return Text.at(node.line, _SPELLINGS.get(word) or status_names().get(word, word))


def _rules(node: Node | None, sizes: set[Text]) -> list[Parameters]:
    rules: list[Parameters] = []
    for rule in several(node) if node else []:
        if not isinstance(rule, Table) or not rule:
            raise Mistake(f"an entry here is a mapping of parameters to values, not {quote(rule)}.", rule.line)
        if len(rules) == _MOST_RULES:
            raise Mistake(f"there may be {_MOST_RULES} such entries; split the spec.", rule.line)
        rules.append({_name(key): _value(value, key in sizes) for key, value in rule.items()})
    return rules


def _check_exclusion(rule: Parameters, axes: Mapping[str, list[Value]]) -> None:
    for name, value in rule.items():
        if name not in axes:
            raise Mistake(f"the matrix has no parameter {quote(name)}; {suggest(name, axes)}", value.line)
        if value not in axes[name]:
            known = map(show, axes[name])
            raise Mistake(f"{name} is never {quote(show(value))}; {suggest(show(value), known)}", value.line)


def _agrees(case: Parameters, rule: Parameters) -> bool:
    return all(case[name] == value for name, value in rule.items())
