"""The summary that a run ends with."""

from collections import Counter
from collections.abc import Sequence

from pinspec.results.files import Run
from pinspec.results.verdicts import judge


def summarise(runs: Sequence[Run]) -> str:
    return "\n".join(str(Counter(judge(case).verdict for case in run.cases.values())) for run in runs)
