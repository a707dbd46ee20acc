"""Lays out rows of words with a column a target, so that they can be read however many targets there are."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from pinspec.report.answers import MISSING
from pinspec.report.columns import MOST_SPELT_OUT, Column, Results
from pinspec.report.document import Block, Heading, Paragraph, Table, text_frame
from pinspec.results.format import Kind

_MOST_ROWS_IN_ONE_PART = 30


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
    """A long or a wide table comes in two parts, so that what differs is not lost among what does not."""
    spelt_out = len(columns) <= MOST_SPELT_OUT
    if len(columns) == 1 or (spelt_out and len(rows) <= _MOST_ROWS_IN_ONE_PART):
        return _in_words(rows, columns)
    blocks: list[Block] = []
    if differing := [row for row in rows if len(set(row.cells)) > 1]:
        blocks += [
            Heading("Where targets differ", level),
            *(_in_words if spelt_out else _in_letters)(differing, columns),
        ]
    if agreeing := [[row.spec, _stacked(row.cases), row.cells[0]] for row in rows if len(set(row.cells)) == 1]:
        frame = text_frame(agreeing, ["spec", "cases", "every target"])
        blocks += [Heading(f"The same on all {len(columns)} targets", level), Table(frame, grouped=True)]
    return blocks


def _in_words(rows: Sequence[GridRow], columns: Sequence[Column]) -> list[Block]:
    remarks = ["notes"] if any(row.remark for row in rows) else []
    cells = ([row.spec, _stacked(row.cases), *row.cells, *[row.remark] * len(remarks)] for row in rows)
    return [Table(text_frame(cells, ["spec", "cases", *headings(columns), *remarks]), True, annotated=bool(remarks))]


def _in_letters(rows: Sequence[GridRow], columns: Sequence[Column]) -> list[Block]:
    frame = text_frame(map(_lettered, rows), ["spec", "cases", *headings(columns), "answers"])
    key = Paragraph("A column is a CUDA runtime. A letter is one of the row's answers, - a skip and ? a missing case.")
    return [key, Table(frame, grouped=True, annotated=True)]


def _stacked(cases: str) -> str:
    return cases.replace(" or ", "\nor ")


def on_one_line(cell: str) -> str:
    """A verdict in capitals introduces the steps after it."""
    first, _, rest = cell.partition("\n")
    return first + (": " if first.isupper() else "; ") + rest.replace("\n", "; ") if rest else first


def _lettered(row: GridRow) -> list[str]:
    distinct = [cell for cell in dict.fromkeys(row.cells) if cell != MISSING]
    answers = [cell for cell in distinct if not cell.startswith("skip")]
    letters = dict.fromkeys(distinct, "-") | {cell: _letter(place) for place, cell in enumerate(answers)}
    key = [f"({letter}) {on_one_line(cell)}" for cell, letter in letters.items()]
    return [
        row.spec,
        _stacked(row.cases),
        *(letters.get(cell, "?") for cell in row.cells),
        "\n".join([*key, row.remark]),
    ]


def _letter(place: int) -> str:
    rounds, letter = divmod(place, len(ascii_uppercase))
    return f"{ascii_uppercase[letter]}{rounds or ''}"
