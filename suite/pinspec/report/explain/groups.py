"""A rule's answers in a few lines: what its cases did, or how fast they were, on which versions."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from pinspec.report.answers import MISSING, Answer
from pinspec.report.columns import Column, Results, on_which
from pinspec.report.conformance import Row, conformance_rows
from pinspec.report.splits import Splitter, describe_cases
from pinspec.report.throughput import Row as TimedRow
from pinspec.report.throughput import setting, state, throughput_rows
from pinspec.report.words import figure
from pinspec.results.verdicts import judge


class Line(NamedTuple):
    versions: str
    answer: str


class Group(NamedTuple):
    """Cases with the same answers."""

    ids: Sequence[str]
    cases: str
    lines: list[Line]
    notable: bool = False
    """It differs by version, or is not as the spec says."""


def answer_groups(one_spec: Results, case_ids: Collection[str]) -> list[Group]:
    columns, groups = one_spec.columns_with("conformance"), []
    for row in conformance_rows(one_spec):
        if ids := [name for name in row.ids if name in case_ids]:
            lines = [Line(versions(where, columns), str(each)) for each, where in by_answer(row, columns).items()]
            notable = bool(row.changes) or any(each.verdict in ("known", "fail", "changed") for each in row.answers)
            groups.append(Group(ids, describe_ids(one_spec, ids), lines, notable))
    return groups


def rate_groups(one_spec: Results, case_ids: Collection[str]) -> list[Group]:
    columns = one_spec.columns_with("throughput")
    rows = throughput_rows(
        [case for case in one_spec.cases if case.kind == "throughput" and case.id in case_ids], columns
    )
    return [Group([row.case.id], setting(row.case.parameters), [_rate(row, columns)]) for row in rows]


def only_spec(results: Results, spec: str) -> Results:
    """Tabulating one spec takes next to no time, unlike the whole catalogue."""
    columns = [
        replace(column, cases={name: case for name, case in column.cases.items() if case.spec == spec})
        for column in results.columns
    ]
    return replace(results, columns=columns)


def describe_ids(one_spec: Results, ids: Collection[str]) -> str:
    splitter = Splitter([case.parameters for case in one_spec.cases])
    return describe_cases(splitter, [place for place, case in enumerate(one_spec.cases) if case.id in ids])


def by_answer(row: Row, columns: Sequence[Column]) -> dict[Answer, list[Column]]:
    """A version that did not run the cases has no answer, unless none ran them."""
    having: dict[Answer, list[Column]] = {}
    for answer, column in zip(row.answers, columns, strict=True):
        having.setdefault(answer, []).append(column)
    return {answer: where for answer, where in having.items() if answer.verdict not in ("skip", MISSING)} or having


def runtimes(results: Results) -> str:
    return ", ".join(dict.fromkeys(column.target.environment.runtime for column in results.columns))


def versions(chosen: Sequence[Column], columns: Sequence[Column]) -> str:
    """Such as `9.2 to 10.2`. Never `all`, since some of the runs may lack the spec."""
    whole = " to ".join(dict.fromkeys([chosen[0].short_name, chosen[-1].short_name]))
    return on_which(chosen, columns).removeprefix(" on ") or whole


def _rate(row: TimedRow, columns: Sequence[Column]) -> Line:
    """From the lowest figure of any target to the highest."""
    records = zip(columns, row.records, strict=True)
    values = {column: row.scale.value(record.timing) for column, record in records if record and record.timing}
    if not values:
        return Line(versions(columns, columns), f"{state(row.case)}: {judge(row.case).reason}")
    span = " to ".join(dict.fromkeys(figure(extreme(values.values())) for extreme in (min, max)))
    return Line(versions(list(values), columns), f"{span} {row.scale.unit}")
