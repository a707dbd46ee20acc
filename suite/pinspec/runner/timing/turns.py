"""Has several targets sample one case in turns, so that whatever disturbs the machine reaches them all alike."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from pinspec.lowering.trace import Measurement
from pinspec.runner.process import Pause, PlanResult, Sampler
from pinspec.worker.protocol import Turn
from pinspec.worker.sampling import reason_to_stop


def run_in_turns(
    runs: Sequence[Callable[[Pause], PlanResult]], measurement: Measurement, cpu: int, abort: Callable[[], None]
) -> list[PlanResult]:
    """The runs get ready side by side and pause, and later verify their bytes side by side. `abort` ends them early."""
    samplers: list[Future[Sampler]] = [Future() for _ in runs]
    stopped: Future[str] = Future()

    def pause(own: Future[Sampler], sampler: Sampler) -> str:
        own.set_result(sampler)
        return stopped.result()

    with ThreadPoolExecutor(len(runs)) as threads:
        try:
            results = [threads.submit(run, partial(pause, own)) for run, own in zip(runs, samplers, strict=True)]
            # One that fails before its first sample never pauses.
            for paused, ended in zip(samplers, results, strict=True):
                either: list[Future[Any]] = [paused, ended]
                wait(either, return_when=FIRST_COMPLETED)
            stopped.set_result(_alternate([each.result() for each in samplers if each.done()], measurement, cpu))
            return [each.result() for each in results]
        except BaseException:
            stopped.cancel()
            abort()
            raise


def _alternate(samplers: list[Sampler], measurement: Measurement, cpu: int) -> str:
    """All that last to the end have as many samples. Gives the reason for stopping."""
    taken: dict[Sampler, list[float]] = {sampler: [] for sampler in samplers}
    deadline = time.perf_counter() + measurement.time_cap * len(samplers)
    turn = Turn(cpu, warm_up=measurement.clock == "host")
    while not all(reasons := [reason_to_stop(own, measurement.precision, deadline) for own in taken.values()]):
        for sampler in list(taken):
            if seconds := sampler(turn):
                taken[sampler].append(seconds)
            else:
                del taken[sampler]
    return next((reason for reason in reasons if reason != "precise"), "precise")
