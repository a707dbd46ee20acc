"""The summary that a run ends with."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from pinspec.errors import printable
from pinspec.report.columns import Results, arrange
from pinspec.report.conformance import conformance_blocks
from pinspec.report.document import Block, Items
from pinspec.report.summary import summary_blocks, verdict_counts
from pinspec.report.text import as_text
from pinspec.report.throughput import throughput_blocks
from pinspec.report.winners import pinning_blocks, winners_blocks
from pinspec.results.files import Run

_MOST_SPECS_IN_FULL = 5
_MOST_LISTED = 3


def summarise(runs: Sequence[Run]) -> str:
    """The tables themselves for a few specs, and one screen for more."""
    results = arrange(runs)
    warnings: list[Block] = [Items("Warnings", found)] if (found := results.warnings()) else []
    if len({case.spec for case in results.cases}) <= _MOST_SPECS_IN_FULL:
        return as_text([*warnings, *_tables(results), *verdict_counts(results)])
    # Outside the blocks, which would wrap it.
    command = printable(f"For the full tables:\npinspec report {shlex.quote(str(location(runs)))}")
    return f"{as_text([*warnings, *summary_blocks(results, _MOST_LISTED)])}\n\n{command}"


def location(runs: Sequence[Run]) -> Path:
    return runs[0].path if len(runs) == 1 else runs[0].path.parent


def _tables(results: Results) -> list[Block]:
    parts = (conformance_blocks, throughput_blocks, winners_blocks, pinning_blocks)
    return [block for part in parts for block in part(results)]
