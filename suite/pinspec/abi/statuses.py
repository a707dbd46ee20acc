"""CUDA's statuses, with their numbers from 10.1 on and the messages that the runtime prints for them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple


class Status(NamedTuple):
    number: int
    name: str
    driver_name: str
    message: str


@cache
def statuses() -> tuple[Status, ...]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return tuple(Status(int(number), *names) for number, *names in rows)
