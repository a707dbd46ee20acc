"""The summary: what needs attention, the verdicts counted, and the headline figures."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from textwrap import shorten

import pandas as pd

from pinspec.report.answers import MISSING, skip_reason, step_changes, step_name
from pinspec.report.columns import MOST_SPELT_OUT, Column, Results, on_which
from pinspec.report.document import Block, Items, Table, text_frame
from pinspec.report.grids import headings
from pinspec.report.throughput import Scale, setting, state, throughput_rows
from pinspec.report.words import count, listing
from pinspec.results.format import CaseRecord
from pinspec.results.verdicts import judge

HEADLINE_SPEC = "throughput/link"
COUNTED = ("pass", "known", "noted", "skip", "changed", "fail", "error", MISSING)
_URGENT = ("error", "fail", "changed", "unstable")
_LONGEST_ITEM = 190
"""Two lines."""


def count_verdicts(column: Column, results: Results) -> Counter[str]:
    counts: Counter[str] = Counter(judge(case).verdict for case in column.cases.values())
    unfinished = column.target.unfinished
    # No file names the cases that a run never came to, but its header counts them.
    counts[MISSING] = max(len(results.cases), unfinished.header.planned if unfinished else 0) - len(column.cases)
    return counts


def summary_frame(results: Results) -> pd.DataFrame:
    rows = []
    for column in results.columns:
        target, found, counts = column.target, column.target.environment, count_verdicts(column, results)
        labels = " ".join(dict.fromkeys(member.label for member in column.members))
        marks = (target.unfinished is None, target.recorded, column.odd)
        rows.append(
            [column.name, found.gpu, target.driver, found.runtime, labels, *map(counts.__getitem__, COUNTED), *marks]
        )
    names = ["target", "gpu", "driver", "runtime", "label", *COUNTED, "complete", "recorded", "notes"]
    return pd.DataFrame(rows, columns=names)


def summary_blocks(results: Results, most: int = 10) -> list[Block]:
    """`most` is how many entries each list may have."""
    lists = [
        _capped("Needs attention", _attention(results), most),
        _capped("Differs between targets", _differences(results), most),
        _capped("Skipped", _skips(results), most),
    ]
    return [*lists[0], *verdict_counts(results), *lists[1], *lists[2], *_headline(results)]


def verdict_counts(results: Results) -> list[Block]:
    counts = [count_verdicts(column, results) for column in results.columns]
    shown = [name for name in COUNTED if name in ("pass", "fail") or any(each[name] for each in counts)]
    rows = [
        [f"CUDA {column.short_name}", *(str(each[name]) for name in shown)]
        for column, each in zip(results.columns, counts, strict=True)
    ]
    return [Table(text_frame(rows, ["target", *shown]), figures_from=1)] if rows else []


def _capped(title: str, items: Sequence[str], most: int) -> list[Block]:
    shown = [shorten(item, _LONGEST_ITEM, placeholder=" ...") for item in items[:most]]
    return [Items(title if len(items) <= most else f"{title} ({most} of {len(items)})", shown)] if items else []


def _gather(results: Results, key: Callable[[CaseRecord], str]) -> dict[str, list[tuple[CaseRecord, Column]]]:
    found: dict[str, list[tuple[CaseRecord, Column]]] = {}
    for column in results.columns:
        for case in column.cases.values():
            if name := key(case):
                found.setdefault(name, []).append((case, column))
    return found


def _where(found: Sequence[tuple[CaseRecord, Column]], results: Results) -> str:
    return on_which({column for _, column in found}, results.columns)


def _urgency(case: CaseRecord) -> str:
    verdict = judge(case).verdict
    return f"unstable {case.spec}" if case.first_try else f"{verdict} {case.spec}" if verdict in _URGENT else ""


def _attention(results: Results) -> list[str]:
    """A line for each spec and kind of trouble, worst first, with its first case as the example."""
    by_trouble, lines = _gather(results, _urgency), []
    for trouble in sorted(by_trouble, key=lambda name: (_URGENT.index(name.split()[0]), name)):
        found = by_trouble[trouble]
        first = min((case for case, _ in found), key=lambda case: case.position)
        others = len({case.id for case, _ in found}) - 1
        cases = f"{first.id} and {others} more" if others else first.id
        lines.append(f"{trouble.split()[0]}: {cases}{_where(found, results)}: {_brief_reason(first)}")
    return lines


def _brief_reason(case: CaseRecord) -> str:
    _, reason, findings = judge(case)
    for finding in findings:
        reason = reason.replace(f"{finding.step.text}:", f"{step_name(finding.step)}:")
    return reason.removeprefix("unstable: ")


def _skips(results: Results) -> list[str]:
    by_reason = _gather(results, skip_reason)
    sizes = {reason: len({case.id for case, _ in found}) for reason, found in by_reason.items()}
    ordered = sorted(by_reason, key=lambda reason: (-sizes[reason], reason))
    return [f"{count(sizes[reason], 'case')}{_where(by_reason[reason], results)}: {reason}" for reason in ordered]


def _differences(results: Results) -> list[str]:
    """For each column, the specs that behave otherwise than in the column before."""
    lines = []
    for before, column in zip(results.columns, results.columns[1:], strict=False):
        if not column.odd and not before.odd and (specs := sorted(set(_changed_specs(before, column)))):
            lines.append(f"{before.short_name} to {column.short_name}: {listing(specs, most=2)}")
    return lines


def _changed_specs(before: Column, after: Column) -> Iterator[str]:
    for name, case in after.cases.items():
        old = before.cases.get(name, case)
        if old is not case and old.digest == case.digest and step_changes(old, case):
            yield case.spec


def _headline(results: Results) -> list[Block]:
    cases = [case for case in results.cases if case.spec == HEADLINE_SPEC]
    having = [column for column in results.columns if any(case.id in column.cases for case in cases)]
    # Odd nodes matter most, and then the newest runtimes on the usual driver.
    kept = sorted(having, key=lambda column: (bool(column.odd), len(column.members), not column.details))[
        -MOST_SPELT_OUT:
    ]
    columns = [column for column in having if column in kept]
    rows = [
        [setting(row.case.parameters), *(_headline_cell(record, row.scale) for record in row.records)]
        for row in throughput_rows(cases, columns)
    ]
    return [Table(text_frame(rows, [HEADLINE_SPEC, *headings(columns)]), figures_from=1)] if rows else []


def _headline_cell(record: CaseRecord | None, scale: Scale) -> str:
    if record is None or record.timing is None:
        return state(record)
    return scale.show(record.timing) + " (GPU shared)" * record.timing.gpu_shared
