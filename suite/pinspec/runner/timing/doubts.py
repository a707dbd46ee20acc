"""Whether another process should sample a case."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean, median

from pinspec.lowering.jobs import Job
from pinspec.plan import Timed, walk
from pinspec.results.format import Timing
from pinspec.results.turns import FEWEST_TO_DECIDE, Processes, paired_shifts, typical
from pinspec.worker.sampling import median_interval

MOST_PROCESSES = 9
_AGREEMENT = 0.03
_ERRATIC = 2
_WORTH_A_LOOK, _WORTH_A_COSTLY_LOOK = 0.03, 0.1
"""Between targets that take turns. Three processes may understate a change that matters."""
_COSTLY_BYTES = 1 << 30
_BEYOND_DOUBT = 0.05


def agree(processes: Processes) -> bool:
    """The median of three lies between any two of them, so a third could hardly move the figure."""
    levels = list(map(median, processes))
    return math.log(max(levels) / min(levels)) <= _AGREEMENT


def is_erratic(job: Job, processes: Processes) -> bool:
    """A stall is the longest of many calls, so any hiccup of the host sets it. Only a second process shows that."""
    assert job.plan is not None
    if len(processes) > 1:
        return False
    low, high = median_interval(processes[0])
    stalls = (op.stall for op in walk(job.plan.operations) if isinstance(op, Timed))
    return high > _ERRATIC * low and any(stalls)


def differ_from_each_other(targets: Mapping[Job, Processes]) -> bool:
    least = _WORTH_A_COSTLY_LOOK if any(map(_is_costly, targets)) else _WORTH_A_LOOK
    shifts = (paired_shifts(*pair) for pair in combinations(targets.values(), 2))
    return any(_size(each) > least and not _decided(each) for each in shifts)


def slower_than(baseline: Timing, processes: Processes) -> bool:
    shifts = [math.log(median(samples) / baseline.seconds) for samples in processes]
    return median(shifts) > _BEYOND_DOUBT and not _decided(shifts)


def _is_costly(job: Job) -> bool:
    """Each round of it takes seconds, and its processes seldom agree within a few percent."""
    assert job.plan is not None and job.measurement is not None
    return job.measurement.clock == "host" and (job.host_bytes >= _COSTLY_BYTES or job.plan.makes_contexts)


def _size(shifts: Sequence[float]) -> float:
    """Among few processes, one that stands out cannot yet be called an outlier."""
    return max(abs(typical(shifts)), abs(fmean(shifts)) * (len(shifts) < FEWEST_TO_DECIDE))


def _decided(shifts: Sequence[float]) -> bool:
    return len(shifts) >= FEWEST_TO_DECIDE and (min(shifts) > _BEYOND_DOUBT or max(shifts) < -_BEYOND_DOUBT)
