"""Lays out rows of words with a column a target, so that they can be read however many targets there are."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from pinspec.report.answers import MISSING
from pinspec.report.columns import MOST_SPELT_OUT, Column, Results
from pinspec.report.document import Block, Heading, Paragraph, Table, text_frame
from pinspec.results.format import Kind


class GridRow(NamedTuple):
    spec: str
    cases: str
    cells: Sequence[str]
    remark: str = ""


def headings(columns: Sequence[Column]) -> list[str]:
    if len(columns) <= MOST_SPELT_OUT:
        return ["CUDA " + "\n".join(column.parts) for column in columns]
    return ["\n".join(column.parts).replace("\ndriver ", "\ndriver\n").replace(" on ", " on\n") for column in columns]


def spec_heading(results: Results, spec: str) -> str:
    return f"{spec}\n{' '.join(results.title(spec).split())}"


def absent_columns(results: Results, kind: Kind) -> list[Block]:
    shown = results.columns_with(kind)
    absent = [column.short_name for column in results.columns if column not in shown]
    return [Paragraph(f"Every {kind} case is missing on {'; '.join(absent)}.")] if absent else []


def lay_out(rows: Sequence[GridRow], columns: Sequence[Column], level: int = 3) -> list[Block]:
    if len(columns) <= MOST_SPELT_OUT:
        remarks = ["notes"] if any(row.remark for row in rows) else []
        cells = ([row.spec, row.cases, *row.cells, *[row.remark] * len(remarks)] for row in rows)
        frame = text_frame(cells, ["spec", "cases", *headings(columns), *remarks])
        return [Table(frame, grouped=True, annotated=bool(remarks))]
    blocks: list[Block] = []
    if differing := [_lettered(row) for row in rows if len(set(row.cells)) > 1]:
        frame = text_frame(differing, ["spec", "cases", *headings(columns), "answers"])
        key = Paragraph("A column is a CUDA runtime. A letter stands for one of its row's answers, ? for missing.")
        blocks += [Heading("Where targets differ", level), key, Table(frame, grouped=True, annotated=True)]
    if agreeing := [[row.spec, row.cases, row.cells[0]] for row in rows if len(set(row.cells)) == 1]:
        frame = text_frame(agreeing, ["spec", "cases", "every target"])
        blocks += [Heading(f"The same on all {len(columns)} targets", level), Table(frame, grouped=True)]
    return blocks


def on_one_line(cell: str) -> str:
    """A verdict in capitals introduces the steps after it."""
    first, _, rest = cell.partition("\n")
    return first + (": " if first.isupper() else "; ") + rest.replace("\n", "; ") if rest else first


def _lettered(row: GridRow) -> list[str]:
    answers = [cell for cell in dict.fromkeys(row.cells) if cell != MISSING]
    letters = {cell: _letter(place) for place, cell in enumerate(answers)}
    key = [f"{letter}: {on_one_line(cell)}" for cell, letter in letters.items()]
    return [row.spec, row.cases, *(letters.get(cell, "?") for cell in row.cells), "\n".join([*key, row.remark])]


def _letter(place: int) -> str:
    rounds, letter = divmod(place, len(ascii_uppercase))
    return f"{ascii_uppercase[letter]}{rounds or ''}"
