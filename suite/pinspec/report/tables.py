"""Each table by its name, in each format."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pinspec.errors import PinspecError
from pinspec.report import conformance, summary, throughput, winners
from pinspec.report.columns import Results, arrange
from pinspec.report.document import Block, Heading, Items, Paragraph, Pictures, Table
from pinspec.report.formats import as_csv, as_json
from pinspec.report.long import arrange_apart, long_frame
from pinspec.report.markdown import as_markdown
from pinspec.report.text import as_text
from pinspec.results.files import Run
from pinspec.results.format import Kind


class _Table(NamedTuple):
    frame: Callable[[Results], pd.DataFrame]
    parts: tuple[Callable[[Results], list[Block]], ...]


_TABLES = {
    "summary": _Table(summary.summary_frame, (summary.summary_blocks, summary.verdicts_key)),
    "conformance": _Table(conformance.conformance_frame, (conformance.conformance_blocks,)),
    "throughput": _Table(
        throughput.throughput_frame, (throughput.throughput_blocks, winners.winners_blocks, winners.pinning_blocks)
    ),
    "winners": _Table(winners.winners_frame, (winners.winners_blocks,)),
    "pinning": _Table(winners.pinning_frame, (winners.pinning_blocks,)),
}
_WHOLE_REPORT = ("summary", "conformance", "throughput")
_LONG_KINDS: dict[str | None, Kind | None] = {None: None, "conformance": "conformance", "throughput": "throughput"}
_BRIEF = ("case", "gpu", "driver", "runtime", "target", "verdict", "observed", "bytes", "seconds", "gb_per_s")


def render(
    runs: Sequence[Run], table: str | None = None, form: str = "text", long: bool = False, plots: Path | None = None
) -> str:
    """With no `table`, text and Markdown hold them all. Markdown writes its pictures to the folder `plots`."""
    if form == "html":
        return _page(runs, whole=not table and not long)
    results = arrange_apart(runs) if long else arrange(runs)
    if form in ("csv", "json"):
        frame = _with_problems(make_frame(results, table, long), results)
        return as_csv(frame) if form == "csv" else as_json(frame)
    blocks: list[Block] = [Paragraph(results.caption)] if results.caption else []
    blocks += [Items("Warnings", found)] if (found := results.warnings()) else []
    blocks += _long_blocks(results, table) if long else _wide_blocks(results, table)
    if form != "md":
        return as_text(blocks)
    plotted = not long and table in (None, "throughput") and results.cases_by_spec("throughput")
    return as_markdown([*blocks, *(_plots(results, plots) if plots and plotted else [])])


def _page(runs: Sequence[Run], whole: bool) -> str:
    if not whole:
        raise PinspecError("The HTML page holds every table; leave out --table and --long.")
    from pinspec.report.page import render_page  # Matplotlib takes as long to load as a whole table to print.

    return render_page(runs)


def _plots(results: Results, folder: Path) -> list[Block | Pictures]:
    from pinspec.report.plots import write_plots

    return write_plots(results, folder)


def make_frame(results: Results, table: str | None, long: bool) -> pd.DataFrame:
    if long:
        if table not in _LONG_KINDS:
            raise PinspecError(f"The {table} table has no long form; ask for conformance or throughput.")
        return long_frame(results, _LONG_KINDS[table])
    table = table or min((case.kind for case in results.cases), default="summary")
    if table not in _TABLES:
        raise PinspecError(f"There is no table {table!r}; use one of {', '.join(_TABLES)}.")
    return _TABLES[table].frame(results)


def _wide_blocks(results: Results, table: str | None) -> list[Block]:
    if table:
        return _parts(results, table) or [Paragraph(f"These results have nothing for the {table} table.")]
    sections = {name: _parts(results, name) for name in _WHOLE_REPORT}
    return [block for name, parts in sections.items() if parts for block in (Heading(name.capitalize()), *parts)]


def _parts(results: Results, table: str) -> list[Block]:
    return [block for part in _TABLES[table].parts for block in part(results)]


def _long_blocks(results: Results, table: str | None) -> list[Block]:
    frame = make_frame(results, table, long=True)
    frame["observed"] = frame["observed"].where(frame["observed"] != "", frame["reason"])
    brief = frame[[name for name in _BRIEF if name in frame]].astype(object)
    return [Table(brief.map(_long_cell), wrapped=False)]


def _long_cell(value: object) -> str:
    return "" if value is pd.NA or value != value else f"{value:.4g}" if isinstance(value, float) else str(value)


def _with_problems(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    """A machine on which nothing ran has no column, so it gets a row."""
    if not results.problems:
        return frame
    remark = "reason" if "reason" in frame else "notes"
    rows = pd.DataFrame(
        {"label": each.label, "verdict": "error", "complete": False, remark: str(each)} for each in results.problems
    )
    # Nullable types keep counts whole beside the new rows' empty cells.
    nullable = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), "Int64"))
    nullable = nullable.astype(dict.fromkeys(frame.select_dtypes("bool"), "boolean"))
    return pd.concat([nullable, rows[[name for name in rows if name in frame or name == remark]]], ignore_index=True)
