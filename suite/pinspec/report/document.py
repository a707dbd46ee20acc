"""Headings, paragraphs, lists and tables, printed as plain text or Markdown with nothing in them active."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import pandas as pd
from tabulate import tabulate

from pinspec.errors import printable

WIDTH = 100
_GAP = 2
_NARROWEST = 20
_WORD = re.compile(r"[^ ,]*,? *")
"""A line may also end after a comma, since a list of values and a case's id have no spaces."""

# Only where they could be markup, so that host_alloc, distance<0 and a case's id can be read and found in the source.
_MARKUP = re.compile(r"[\\`*|~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:\[]|&(?=#?\w+;)")
_TAG = re.compile(r"<(?![\d= ])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))")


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


Block = Heading | Paragraph | Items | Table


def text_frame(rows: Iterable[Sequence[str]], headings: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(headings), dtype=object)


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(line.rstrip() for line in _text_lines(block)) for block in blocks)


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _wrap(text: str, width: int, first: str = "", later: str = "") -> list[str]:
    if len(first) + len(text) <= width:
        return [first + text]
    lines = [first]
    for word in _WORD.findall(text):
        if len(lines[-1]) + len(word.rstrip()) > width and lines[-1].strip():
            lines.append(later)
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _text_lines(block: Block) -> list[str]:
    if isinstance(block, Heading):
        text = _one_line(block.text)
        return [text, ("=" if block.level <= 2 else "-") * len(text)]
    if isinstance(block, Paragraph):
        return _wrap(_one_line(block.text), WIDTH)
    if isinstance(block, Items):
        items = (line for item in block.items for line in _wrap(_one_line(item), WIDTH, "  ", "    "))
        return [f"{_one_line(block.title)}:", *items]
    return _text_table(block)


def _cells(table: Table) -> list[list[list[str]]]:
    """The headings, then each row, with each cell as its lines."""
    rows = [list(table.frame.columns), *table.frame.to_numpy().tolist()]
    return [[printable(cell).split("\n") for cell in row] for row in rows]


def _alignments(table: Table) -> list[str]:
    first = len(table.frame.columns) if table.figures_from is None else table.figures_from
    return ["left" if place < first else "right" for place in range(len(table.frame.columns))]


def _text_table(table: Table) -> list[str]:
    rows, inner = _cells(table), slice(table.grouped, -1 if table.annotated else None)
    indent = "  " * table.grouped
    widths = _fit([row[inner] for row in rows], WIDTH - len(indent))
    # Each row becomes as many one-line rows as it is high, so that other lines can go between the rows.
    stacks = [list(zip_longest(*map(_wrap_cell, row[inner], widths), fillvalue="")) for row in rows]
    flat = [line for stack in stacks for line in stack]
    rule, *body, _ = tabulate(
        flat, disable_numparse=True, preserve_whitespace=True, colalign=_alignments(table)[inner]
    ).split("\n")
    printed = (indent + line for line in body)
    lines, group = [*(next(printed) for _ in stacks[0]), indent + rule], None
    for row, stack in zip(rows[1:], stacks[1:], strict=True):
        if table.grouped and row[0] != group:
            group = row[0]
            lines += _wrap(": ".join(filter(None, group)), WIDTH, later="    ")
        lines += [next(printed) for _ in stack]
        for note in filter(None, row[-1] if table.annotated else ()):
            lines += _wrap(note, WIDTH, indent + "  ", indent + "     ")
    return lines


def _wrap_cell(lines: list[str], width: int) -> list[str]:
    return [part for line in lines for part in _wrap(line, width, later="  ")]


def _fit(rows: list[list[list[str]]], room: int) -> list[int]:
    """Narrows the widest columns until the table fits, or until a word would have to be broken."""
    columns = [{line for cell in column for line in cell} for column in zip(*rows, strict=True)]
    widths = [max(map(len, lines)) for lines in columns]
    longest_words = [max(len(word.rstrip()) for line in lines for word in _WORD.findall(line)) for lines in columns]
    least = [min(width, max(word + 2, _NARROWEST)) for width, word in zip(widths, longest_words, strict=True)]
    room -= _GAP * (len(widths) - 1)
    for cap in range(min(max(widths), room), _NARROWEST, -1):
        capped = [max(floor, min(width, cap)) for width, floor in zip(widths, least, strict=True)]
        if sum(capped) <= room:
            return capped
    return least


def _escape(line: str) -> str:
    return _TAG.sub("&lt;", _MARKUP.sub(r"\\\g<0>", line))


def _prose(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\", _escape(_one_line(text)))


def _markdown(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {_prose(block.text)}"
    if isinstance(block, Paragraph):
        return _prose(block.text)
    if isinstance(block, Items):
        return "\n".join([f"**{_prose(block.title)}**\n", *(f"- {_prose(item)}" for item in block.items)])
    headings, *rows = [["<br>".join(map(_escape, filter(None, cell))) for cell in row] for row in _cells(block)]
    if block.grouped:
        for row, above in reversed(list(zip(rows[1:], rows, strict=False))):
            row[0] = "" if row[0] == above[0] else row[0]
    # Not padded: one long cell would pad its whole column, and GitHub limits the size of a comment.
    rule = ["---:" if side == "right" else "---" for side in _alignments(block)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *rows))
