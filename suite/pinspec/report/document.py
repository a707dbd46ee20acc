"""Headings, paragraphs, lists and tables, from which plain text, Markdown and HTML are printed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from pinspec.errors import printable


class Heading(NamedTuple):
    text: str
    level: int = 2


class Paragraph(NamedTuple):
    text: str


class Items(NamedTuple):
    title: str
    items: Sequence[str]


class Table(NamedTuple):
    """Cells and headings are text, in which a line break starts a new line."""

    frame: pd.DataFrame
    grouped: bool = False
    """The first column names a group of rows. Plain text gives it a line of its own."""
    annotated: bool = False
    """The last column is prose. Plain text puts it beneath its row."""
    figures_from: int | None = None
    """The first of the columns that are aligned right."""
    wrapped: bool = True
    """Whether plain text may break a cell's lines, which spoils a row for `grep`."""


class Pictures(NamedTuple):
    """Side by side. Plain text cannot show them, so they are no `Block`."""

    addresses: Mapping[str, str]
    """Each picture's address, by the words that stand for it."""


Block = Heading | Paragraph | Items | Table


def text_frame(rows: Iterable[Sequence[str]], headings: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(headings), dtype=object)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def cell_lines(table: Table) -> list[list[list[str]]]:
    """The headings, then each row, with each cell as its lines."""
    rows = [list(table.frame.columns), *table.frame.to_numpy().tolist()]
    return [[printable(cell).split("\n") for cell in row] for row in rows]


def alignments(table: Table) -> list[str]:
    first = len(table.frame.columns) if table.figures_from is None else table.figures_from
    return ["left" if place < first else "right" for place in range(len(table.frame.columns))]
