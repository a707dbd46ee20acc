"""What the timings decide: the fastest way at each size, and after how many copies pinning pays."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from pinspec.report.answers import MISSING
from pinspec.report.columns import MOST_SPELT_OUT, Column, Results
from pinspec.report.document import Block, Heading, Paragraph, Table, text_frame
from pinspec.report.grids import GridRow, headings, lay_out, spec_heading
from pinspec.report.throughput import Scale, setting, state
from pinspec.report.words import listing, times
from pinspec.results.format import CaseRecord, Timing

_LEVEL = 1.01
"""A runner-up whose interval comes this close to the winner's is as good."""
_PINNING_WORK = ("pageable_copy", "pinned_copy", "register_and_unregister")


class Contest(NamedTuple):
    """The cases of a spec that differ only in the way they do one job."""

    spec: str
    setting: str
    ids: dict[str, str]
    """Each way's case."""

    def timings(self, column: Column) -> dict[str, Timing]:
        records = ((way, column.cases.get(name)) for way, name in self.ids.items())
        return {way: record.timing for way, record in records if record and record.timing}

    def why_undecided(self, column: Column) -> str:
        records = (column.cases.get(name) for name in self.ids.values())
        return next((state(record) for record in records if not (record and record.timing)), MISSING)


def speed_contests(results: Results) -> list[Contest]:
    by_spec = results.cases_by_spec("throughput").values()
    found = (
        each for cases in by_spec if not _is_about_pinning(cases) for each in _contests(cases, _ways(cases, results))
    )
    return [contest for contest in found if len(contest.ids) > 1]


def pinning_contests(results: Results) -> list[Contest]:
    by_spec = results.cases_by_spec("throughput").values()
    return [contest for cases in by_spec if _is_about_pinning(cases) for contest in _contests(cases, ["work"])]


def ranking(contest: Contest, column: Column) -> list[tuple[str, Timing]]:
    """Fastest first: by rate, since the ways need not count the same bytes, or else by time."""
    timings = contest.timings(column)
    rated = all(timing.bytes for timing in timings.values())
    return sorted(timings.items(), key=lambda entry: entry[1].seconds / (entry[1].bytes if rated else 1))


def copies_to_pay(contest: Contest, column: Column) -> float | None:
    """How many copies save what registering and unregistering cost. Infinite if pinned copies are no faster."""
    timings = contest.timings(column)
    if not timings.keys() >= set(_PINNING_WORK):
        return None
    pageable, pinned, cost = (timings[work].seconds for work in _PINNING_WORK)
    return cost / (pageable - pinned) if pageable > pinned else math.inf


def winners_frame(results: Results) -> pd.DataFrame:
    return _frame(results, speed_contests(results), _winner_with_figures)


def pinning_frame(results: Results) -> pd.DataFrame:
    return _frame(results, pinning_contests(results), _copies)


def winners_blocks(results: Results) -> list[Block]:
    columns = results.columns_with("throughput")
    rows = [
        GridRow(spec_heading(results, contest.spec), contest.setting, _winners(contest, columns))
        for contest in speed_contests(results)
    ]
    return [Heading("The fastest way", 3), *lay_out(rows, columns, level=4)] if rows else []


def pinning_blocks(results: Results) -> list[Block]:
    columns = results.columns_with("throughput")
    rows = [
        [spec_heading(results, contest.spec), contest.setting, *(_copies(contest, column) for column in columns)]
        for contest in pinning_contests(results)
    ]
    if not rows:
        return []
    return [
        Heading("When pinning pays", 3),
        Paragraph("The number of copies that saves the time of registering and unregistering the buffer."),
        Table(text_frame(rows, ["spec", "cases", *headings(columns)]), grouped=True, figures_from=2),
    ]


def _is_about_pinning(cases: Sequence[CaseRecord]) -> bool:
    return {case.parameters.get("work") for case in cases} >= set(_PINNING_WORK)


def _ways(cases: Sequence[CaseRecord], results: Results) -> list[str]:
    """The parameters that say how the job is done, as opposed to what the job is."""
    parameters = {case.id: case.parameters for case in cases}
    names = dict.fromkeys(name for case in cases for name in case.parameters)
    ways = {"via"} & names.keys()
    for record in (column.cases.get(case.id) for column in results.columns for case in cases):
        if record and record.timing and (reference := parameters.get(record.timing.relative_to)):
            ways |= {name for name in names if record.parameters.get(name) != reference.get(name)}
    # A parameter that only some ways have, such as a number of threads, tunes the way.
    ways |= {name for name in names if ways and any(name not in case.parameters for case in cases)}
    return [name for name in names if name in ways and name != "size"]


def _contests(cases: Sequence[CaseRecord], ways: Collection[str]) -> Iterator[Contest]:
    by_setting: dict[str, dict[str, str]] = {}
    for case in cases:
        job = {name: value for name, value in case.parameters.items() if name not in ways}
        way = {name: value for name, value in case.parameters.items() if name in ways}
        by_setting.setdefault(setting(job), {})[way_words(way)] = case.id
    return (Contest(cases[0].spec, job, ids) for job, ids in by_setting.items())


def way_words(way: Mapping[str, str]) -> str:
    """Such as `register pipelined`."""
    return " ".join(_way_word(name, value) for name, value in way.items() if value != "false") or setting(way)


def _way_word(name: str, value: str) -> str:
    return value if name in ("via", "work") else name if value == "true" else f"{name}={value}"


def _winners(contest: Contest, columns: Sequence[Column]) -> list[str]:
    if len(columns) <= MOST_SPELT_OUT:
        return [_winner_with_figures(contest, column) for column in columns]
    # Among ways that are level the one that most often is gets named, or noise would pass for a difference.
    leaders = [_leaders(ranking(contest, column)) for column in columns]
    leads = Counter(way for ways in leaders for way in ways)
    return [
        max(sorted(ways, key=list(leads).index), key=leads.__getitem__) if ways else contest.why_undecided(column)
        for ways, column in zip(leaders, columns, strict=True)
    ]


def _leaders(ranked: Sequence[tuple[str, Timing]]) -> list[str]:
    """The winner, then the ways that are level with it."""
    if not ranked:
        return []
    (way, best), *others = ranked
    return [way, *(name for name, other in others if other.bytes == best.bytes and other.low <= best.high * _LEVEL)]


def _winner_with_figures(contest: Contest, column: Column) -> str:
    if not (ranked := ranking(contest, column)):
        return contest.why_undecided(column)
    (way, *level), best = _leaders(ranked), ranked[0][1]
    speedup = f", {times(best.speedup)}" if best.speedup and best.relative_to != contest.ids[way] else ""
    others = f" (level with {listing(level, most=1)})" if level else ""
    return f"{way}: {Scale.suiting(best).show(best)}{speedup}{others}"


def _copies(contest: Contest, column: Column) -> str:
    copies = copies_to_pay(contest, column)
    if copies is None:
        return contest.why_undecided(column)
    return "never" if math.isinf(copies) else str(math.ceil(round(copies, 6)))


def _frame(results: Results, contests: list[Contest], cell: Callable[[Contest, Column], str]) -> pd.DataFrame:
    columns = results.columns_with("throughput")
    rows = [[each.spec, each.setting, *(cell(each, column) for column in columns)] for each in contests]
    return pd.DataFrame(rows, columns=["spec", "cases", *(column.name for column in columns)])
