"""Takes samples until their median is precise."""

import gc
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pinspec.worker.protocol import Paused, Samples, Stop, Turn
from pinspec.worker.stops import Broken

FEWEST = 3
FEWEST_FOR_PRECISION = 6
"""With fewer, even the extremes hold the true median less than 95% of the time."""
MOST = 60
_MOST_VOID = 5
_MOST_WARMING = 12
_WARMING_GAIN = 1.03
_SHORTEST_WARMING = 0.0005
_TOO_LONG_TO_WARM = 0.005
"""A sample of this many seconds outlasts whatever the caches held."""

Ask = Callable[[Paused], Turn | Stop]
Sample = Callable[[], float | None]
"""Gives None for a void sample. One of no length is void too."""


def median(values: Sequence[float]) -> float:
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[~(len(ordered) // 2)]) / 2


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the median from order statistics, which assumes no distribution."""
    ordered, count = sorted(values), len(values)
    outside, tail = 0, 1
    while (tail := tail + math.comb(count, outside + 1)) <= 0.025 * 2**count:
        outside += 1
    return ordered[outside], ordered[~outside]


def collect(sample: Sample, precision: float, seconds: float, warm_up: float | None = None) -> Samples:
    """Where two samples outlast `seconds`, the warm-up counts as the third, unless it was slower than they."""
    taken: list[float] = []
    warming, deadline = 0, time.perf_counter() + seconds
    with _sampling(sample) as take:
        while not (stopped := reason_to_stop(taken, precision, deadline)):
            taken.append(take())
            lacks_one = len(taken) == FEWEST - 1 and not warming and time.perf_counter() >= deadline
            if lacks_one and warm_up and warm_up <= _WARMING_GAIN * min(taken):
                taken.insert(0, _rounded(warm_up))
            while warming < _MOST_WARMING and time.perf_counter() >= deadline and _starts_cold(taken):
                del taken[0]
                warming += 1
    return Samples(taken, stopped)


def collect_in_turns(sample: Sample, ask: Ask) -> Samples:
    taken: list[float] = []
    with _sampling(sample) as take:
        while isinstance(order := ask(Paused(*taken[-1:])), Turn):
            _move_to(order.cpu)
            taken.append(_once_warm(take) if order.warm_up else take())
    return Samples(taken, order.reason)


@contextmanager
def _sampling(sample: Sample) -> Iterator[Callable[[], float]]:
    void = 0

    def take() -> float:
        nonlocal void
        while not (value := sample()):
            if (void := void + 1) == _MOST_VOID:
                raise Broken("the gate kernel timed out again and again: a timed call blocks; use `clock: host`")
        return _rounded(value)

    gc.disable()
    try:
        yield take
    finally:
        gc.enable()


def _rounded(seconds: float) -> float:
    return float(f"{seconds:.5g}")


def _move_to(cpu: int) -> None:
    """A thread stays where it is put while that CPU is free, and the threads that it starts must not be tied there."""
    allowed = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [allowed[~cpu % len(allowed)]])
    os.sched_setaffinity(0, allowed)


def _once_warm(take: Callable[[], float]) -> float:
    """The other targets' turns have filled the CPU's caches, and the GPU has switched to their contexts."""
    start, value = time.perf_counter(), take()
    if time.perf_counter() - start > _TOO_LONG_TO_WARM:
        return value
    while time.perf_counter() - start < _SHORTEST_WARMING:
        take()
    return take()


def _starts_cold(taken: list[float]) -> bool:
    """A buffer takes several passes to settle in a large CPU cache, and the time cap must not fall among them."""
    return len(taken) >= FEWEST and taken[0] == max(taken) > _WARMING_GAIN * taken[-1]


def reason_to_stop(taken: list[float], precision: float, deadline: float) -> str:
    if len(taken) >= FEWEST_FOR_PRECISION:
        low, high = median_interval(taken)
        if high - low <= 2 * precision * median(taken):
            return "precise"
    if len(taken) >= MOST:
        return "count"
    return "time" if len(taken) >= FEWEST and time.perf_counter() >= deadline else ""
