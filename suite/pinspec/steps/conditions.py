"""`when` and `requires`: tests of parameters, of the target, and of earlier observations."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple

from pinspec.abi.constants import DEVICE_ATTRIBUTES
from pinspec.steps.fields import Read, read_word, several, single
from pinspec.steps.located import Mistake, Table, quote
from pinspec.steps.quantities import Ambiguous, parse_quantity

VERSION_FACTS = ("runtime", "driver", "driver_cuda", "kernel_driver", "linux")
WORD_FACTS = ("architecture", "huge_pages", "sandbox", "scratch_fs", "under")
NUMBER_FACTS = ("cpus", "devices", "memlock", "numa_nodes", "page_size")
FACTS = {name.lower(): name for name in (*VERSION_FACTS, *WORD_FACTS, *NUMBER_FACTS, *DEVICE_ATTRIBUTES)}
"""What can be asked about a target, by the lower-case key that a spec's text becomes."""

Facts = Mapping[str, str]

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_SPELLINGS = {"": "==", "=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_TRUTH = {"true": 1, "yes": 1, "on": 1, "false": 0, "no": 0, "off": 0}


class Clause(NamedTuple):
    operator: str
    value: str

    @property
    def orders(self) -> bool:
        return self.operator not in ("==", "!=")

    def __str__(self) -> str:
        return self.value if self.operator == "==" else f"{self.operator} {self.value}"


class Condition(NamedTuple):
    """Holds if all the clauses of any one alternative do."""

    name: str
    alternatives: tuple[tuple[Clause, ...], ...]
    line: int

    @property
    def clauses(self) -> list[Clause]:
        return [clause for clauses in self.alternatives for clause in clauses]

    def holds(self, actual: str) -> bool:
        test = _test_version if self.name in VERSION_FACTS else _test_value
        return any(all(test(actual, clause) for clause in clauses) for clauses in self.alternatives)

    def __str__(self) -> str:
        tests = " or ".join(", ".join(map(str, clauses)) for clauses in self.alternatives)
        return f"{FACTS.get(self.name, self.name)} {tests}"


def read_clauses(value: object) -> tuple[Clause, ...]:
    """Reads `malloc`, `< 13.0` or `>= 10.1, < 13`."""
    clauses = []
    for part in single(value).split(","):
        found = re.fullmatch(r"\s*([=!<>≤≥≠~^]*)\s*(.*?)\s*", part, re.DOTALL)
        assert found is not None
        sign = _SPELLINGS.get(found[1], found[1])
        if sign not in _OPERATORS or not found[2]:
            raise ValueError(f'{quote(value)} is not a test; write one like "< 13.0" or ">= 1, != 4", in quotes.')
        clauses.append(Clause(sign, found[2]))
    if len(clauses) > 1 and any(clause.operator == "==" for clause in clauses):
        raise ValueError(f"{quote(value)} asks for all of these at once; for any of them, write a list in [ ].")
    return tuple(clauses)


def comparable(text: str) -> int | str:
    """A value in the form in which equal ones are equal: 4KiB and 4096, true and 1, Mapped and mapped."""
    try:
        return parse_quantity(text)
    except Ambiguous:
        raise
    except ValueError:
        word = "+".join(sorted(map(read_word, re.split(r"[+|]", text))))
        return _TRUTH.get(word, word)


def _read_conditions(table: object) -> tuple[Condition, ...]:
    if not isinstance(table, Table):
        raise ValueError(f'{quote(table)} is not a mapping; write one like {{runtime: "< 13.0"}}.')
    conditions = []
    for name, tests in table.items():
        try:
            conditions.append(Condition(str(name), tuple(map(read_clauses, several(tests))), tests.line))
            check_values(conditions[-1])
        except ValueError as error:
            raise Mistake(f"{FACTS.get(name, name)}: {error}", tests.line) from None
    return tuple(conditions)


def check_values(condition: Condition) -> None:
    if not condition.alternatives:
        raise ValueError("an empty list matches nothing; name a value.")
    numeric = condition.name in FACTS and condition.name not in WORD_FACTS
    for clause in condition.clauses:
        if condition.name in VERSION_FACTS:
            if not re.fullmatch(r"\d{1,9}(\.\d{1,9})*", clause.value):
                raise ValueError(f"{quote(clause.value)} is not a version; write one like 12 or 12.4.")
        elif isinstance(comparable(clause.value), str) and (numeric or clause.orders):
            raise ValueError(f"{quote(clause.value)} is not a number, which this test needs.")


def _test_version(actual: str, clause: Clause) -> bool:
    """Compares as many components as the clause gives, so that `12` covers every 12.x."""
    wanted = [int(part) for part in clause.value.split(".")]
    known = re.match(r"\d+(\.\d+)*", actual)
    if known is None:
        return clause.operator == "!="
    found = [int(part) for part in known[0].split(".")] + [0] * len(wanted)
    return _OPERATORS[clause.operator](found[: len(wanted)], wanted)


def _test_value(actual: str, clause: Clause) -> bool:
    found = comparable(actual)
    if clause.orders and isinstance(found, str):
        return False
    return _OPERATORS[clause.operator](found, comparable(clause.value))


Conditions = Annotated[
    tuple[Condition, ...],
    Read(_read_conditions, {"type": "object", "properties": {name: {} for name in FACTS.values()}}),
]
