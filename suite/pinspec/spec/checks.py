"""Checks that need the whole spec: that each name and value which it tests exists."""

from collections.abc import Iterable, Iterator, Mapping

from pinspec.spec.model import Case, Spec
from pinspec.steps.base import Step
from pinspec.steps.conditions import FACTS, Condition, comparable
from pinspec.steps.expectations import FIGURES, Expectation
from pinspec.steps.located import Mistake, quote, suggest

_ALWAYS_OBSERVED = ("status", "signal", "blocks")


def check_names(spec: Spec) -> None:
    values: dict[str, dict[str, None]] = {}
    for case in spec.cases:
        for name, value in case.parameters.items():
            values.setdefault(name, {})[value] = None
    checked: set[int] = set()
    for case in spec.cases:
        _check_conditions(case.requires, values, {})
        kept: dict[str, Step] = {}
        for step in case.steps:
            if id(step) not in checked:
                checked.add(id(step))
                _check_step(step, values, kept)
            if step.as_:
                kept[step.as_] = step


def find_reference(case: Case, differences: tuple[Condition, ...]) -> Case:
    """The case that has these parameters and otherwise those of `case`, as far as it has them at all."""
    changed = {condition.name for condition in differences}
    found = [
        other
        for other in case.spec.cases
        if all(case.parameters.get(name) == value for name, value in other.parameters.items() if name not in changed)
        and all(condition.holds(other.parameters.get(condition.name, "")) for condition in differences)
    ]
    if len(found) != 1:
        wanted = ", ".join(map(str, differences))
        raise Mistake(f"relative_to must name one case, and {len(found)} have {wanted}.", differences[0].line)
    return found[0]


def _check_step(step: Step, values: Mapping[str, Mapping[str, None]], kept: Mapping[str, Step]) -> None:
    _check_conditions(step.when, values, kept)
    if step.as_ in values or step.as_ in FACTS:
        raise Mistake(
            f"{quote(step.as_)} names a parameter or the target; choose another name.", step.written.line_of("as")
        )
    for inner in step.nested():
        _check_conditions(inner.when, values, {})
        if step.name == "race" and set(inner.observes) - {"pointer"}:
            raise Mistake(f"a race counts only statuses; put '{inner.name}' after it.", inner.written.line)
    for line, expectation in step.expect:
        _check_conditions(expectation.when, values, kept)
        for deviation in expectation.known:
            _check_conditions(deviation.when, values, {})
        for field in _expected_fields(expectation):
            _check_field(step, field, line)
        if expectation.speedup and not getattr(step, "relative_to", ()):
            raise Mistake("speedup needs a case to compare with; add 'relative_to' to the measure step.", line)


def _expected_fields(expectation: Expectation) -> Iterator[str]:
    for outcome in (expectation, *expectation.known):
        yield from outcome.values()
    yield from (figure for figure in FIGURES if getattr(expectation, figure))


def _check_field(step: Step, field: str, line: int) -> None:
    if field not in (observed := (*_ALWAYS_OBSERVED, *step.observes)):
        raise Mistake(f"the {step.name} step does not observe {quote(field)}; {suggest(field, observed)}", line)


def _check_conditions(
    conditions: Iterable[Condition], values: Mapping[str, Mapping[str, None]], kept: Mapping[str, Step]
) -> None:
    for condition in conditions:
        name, _, field = condition.name.partition(".")
        if name in kept:
            _check_field(kept[name], field or "status", condition.line)
        elif condition.name in values:
            _check_values(condition, values[name])
        elif condition.name not in FACTS:
            fix = suggest(condition.name, [*values, *kept, *FACTS.values()])
            raise Mistake(f"{quote(condition.name)} is no parameter, fact or kept step; {fix}", condition.line)


def _check_values(condition: Condition, values: Mapping[str, None]) -> None:
    """A misspelt value would silently never match."""
    known = set(map(comparable, values))
    for clause in condition.clauses:
        if not clause.orders and comparable(clause.value) not in known:
            fix = suggest(clause.value, values)
            raise Mistake(f"{condition.name} is never {quote(clause.value)}; {fix}", condition.line)
