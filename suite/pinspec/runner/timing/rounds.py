"""The order in which timed jobs run: one case at a time, and all the specs once in each round of processes."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import starmap, zip_longest
from statistics import median_low

from msgspec.structs import replace

from pinspec.errors import TargetError
from pinspec.lowering.case import Case, Spec
from pinspec.lowering.jobs import Job
from pinspec.lowering.trace import Measurement
from pinspec.results.format import CaseRecord, Controls
from pinspec.results.turns import Processes
from pinspec.runner.confirming import Batches
from pinspec.runner.forecast import Forecast
from pinspec.runner.process import Pause, PlanResult
from pinspec.runner.records import complete_timed, is_sound
from pinspec.runner.station import Station
from pinspec.runner.timing import doubts
from pinspec.runner.timing.turns import run_in_turns
from pinspec.targets import gpus
from pinspec.targets.controls import Gauge
from pinspec.worker.protocol import Done

_USUAL_PROCESSES = 3
_GRACE = 10.0
"""The rounds for doubtful cases may take as long as the usual ones did, and this many seconds more."""


@dataclass(eq=False)
class _Bout:
    """One case, on the targets that take turns at it."""

    results: dict[Job, list[PlanResult]]
    measurement: Measurement
    name: str = field(default_factory=lambda: os.urandom(4).hex())

    @property
    def rounds(self) -> int:
        return max(map(len, self.results.values()), default=0)

    def sound(self) -> dict[Job, Processes]:
        return {
            job: [result.samples.seconds for result in results if result.samples]
            for job, results in self.results.items()
            if all(map(is_sound, results))
        }


@dataclass(eq=False)
class _Series:
    """A spec's cases. They run together, so that ratios compare like with like."""

    bouts: list[_Bout] = field(default_factory=list)
    controls: list[Controls] = field(default_factory=list)
    shared: bool = False


class Rounds:
    """A case's processes are seconds apart, so they show the machine's drift, and a short disturbance reaches one."""

    def __init__(self, stations: Mapping[Job, Station], gauge: Gauge, forecast: Forecast) -> None:
        self._stations, self._gauge, self._forecast = stations, gauge, forecast
        self._pools = list({station.pool: None for station in stations.values()})
        self.lost: dict[Station, TargetError] = {}
        """The targets on which no worker starts any more. Their jobs are dropped, and the others go on."""
        self._last_reading: Controls | None = None

    def run(self, jobs: list[Job], fresh: bool) -> Batches:
        unfinished, started, deadline = self._arrange(jobs), time.monotonic(), float("inf")
        round_ = 0
        while unfinished:
            if round_ == _USUAL_PROCESSES:
                deadline = 2 * time.monotonic() - started + _GRACE
            wanted = (bout for series in unfinished for bout in self._wanted(series, round_, deadline))
            self._provide([job for bout in wanted for job in bout.sound()], round_, fresh)
            for series in list(unfinished):
                # Time may have run out since, or a target been lost.
                if bouts := self._wanted(series, round_, deadline):
                    self._sample(series, bouts, round_, fresh)
                    self._drop_lost(unfinished)
                if not self._wanted(series, round_ + 1, deadline):
                    unfinished.remove(series)
                    yield from self._conclude(series)
            round_ += 1

    def _arrange(self, jobs: list[Job]) -> list[_Series]:
        by_case: dict[Case, list[Job]] = {}
        for job in jobs:
            if self._stations[job] not in self.lost:
                by_case.setdefault(job.case, []).append(job)
        by_spec: dict[Spec, _Series] = {}
        for case, own in by_case.items():
            at_once = min(map(self._room_for, own))
            for start in range(0, len(own), at_once):
                measurement = own[start].measurement
                assert measurement is not None
                bout = _Bout({job: [] for job in own[start : start + at_once]}, measurement)
                by_spec.setdefault(case.spec, _Series()).bouts.append(bout)
        return list(by_spec.values())

    def _room_for(self, job: Job) -> int:
        """How many targets can have the job's buffers at once."""
        assert job.plan is not None
        station = self._stations[job]
        on_device = station.pool.free_memory // 2 // max(job.plan.device_bytes, 1)
        return max(min(station.budget // max(job.host_bytes, 1), on_device), 1)

    def _wanted(self, series: _Series, round_: int, deadline: float) -> list[_Bout]:
        return [bout for bout in series.bouts if bout.rounds == round_ and self._needs_more(bout, deadline)]

    def _needs_more(self, bout: _Bout, deadline: float) -> bool:
        planned, done, sound = bout.measurement.processes, bout.rounds, bout.sound()
        spared = (planned, done) == (_USUAL_PROCESSES, 2) and all(map(doubts.agree, sound.values()))
        if done < planned and not spared:
            return bool(sound)
        if done >= doubts.MOST_PROCESSES or time.monotonic() > deadline:
            return False
        if any(starmap(doubts.is_erratic, sound.items())):
            return True
        earlier = ((self._stations[job].baseline.get(job.record.id), job) for job in sound)
        return doubts.differ_from_each_other(sound) or any(
            doubts.slower_than(old.timing, sound[job])
            for old, job in earlier
            if old and old.timing and old.digest == job.record.digest
        )

    def _provide(self, jobs: list[Job], round_: int, fresh: bool) -> None:
        """Making or ending a context stalls other processes, so that is done between rounds."""
        for pool in self._pools:
            keys = {station.key(job, round_, fresh) for job in jobs if (station := self._stations[job]).pool is pool}
            later = {key._replace(number=number) for key in keys for number in range(round_, _USUAL_PROCESSES)}
            pool.keep_only(keys | later if len(later) * len(self._pools) <= pool.affordable else keys)
            with suppress(TargetError):  # The first case that needs the worker will say why.
                pool.start(keys)
        for pool in self._pools:
            pool.settle()
        self._last_reading = None

    def _sample(self, series: _Series, bouts: Sequence[_Bout], round_: int, fresh: bool) -> None:
        series.shared |= self._gpu_is_shared()
        series.controls.append(self._last_reading or self._gauge.read())
        for bout, following in zip_longest(bouts, bouts[1:]):
            jobs = list(bout.sound())
            jobs = jobs[round_ % len(jobs) :] + jobs[: round_ % len(jobs)]  # No target always samples first.
            # A target that sat out either case would hold its buffers beyond the budget.
            shelve = not fresh and all(each and len(each.results) == len(self._pools) for each in (bout, following))
            runs = [partial(self._run, job, round_, fresh, shelve) for job in jobs]
            results = run_in_turns(runs, bout.measurement, round_, self._abort) if len(runs) > 1 else [runs[0]()]
            for job, result in zip(jobs, results, strict=True):
                bout.results[job].append(result)
            planned = bout.measurement.processes
            self._forecast.advance("throughput", len(jobs) / planned if round_ < planned else 0)
        self._last_reading = self._gauge.read()
        series.controls.append(self._last_reading)
        series.shared |= self._gpu_is_shared()

    def _run(self, job: Job, round_: int, fresh: bool, shelve: bool, pause: Pause | None = None) -> PlanResult:
        station = self._stations[job]
        if station not in self.lost:
            try:
                return station.run(job, station.key(job, round_, fresh), pause, shelve)
            except TargetError as problem:
                self.lost[station] = problem
        return PlanResult(done=Done(False))

    def _abort(self) -> None:
        for pool in self._pools:
            pool.dismiss()

    def _drop_lost(self, unfinished: Iterable[_Series]) -> None:
        if not self.lost:
            return
        for bout in (bout for series in unfinished for bout in series.bouts):
            bout.results = {job: own for job, own in bout.results.items() if self._stations[job] not in self.lost}

    def _conclude(self, series: _Series) -> Batches:
        controls = Controls(*map(median_low, zip(*series.controls, strict=True))) if series.controls else None
        batches: dict[Station, dict[Job, CaseRecord]] = {}
        for bout in series.bouts:
            spared = max(1 - bout.rounds / bout.measurement.processes, 0)
            self._forecast.advance("throughput", len(bout.results) * spared)
            turns = bout.name * (len(bout.sound()) > 1)
            for job, results in bout.results.items():
                station = self._stations[job]
                record = complete_timed(job, results, station.environment.link_gb_per_s)
                timing = record.timing and replace(
                    record.timing, gpu_shared=series.shared, controls=controls, turns=turns
                )
                station.finished[record.id] = batches.setdefault(station, {})[job] = replace(record, timing=timing)
        for station, records in batches.items():
            yield {job: station.related(job, record) for job, record in records.items()}

    def _gpu_is_shared(self) -> bool:
        return gpus.count_processes(self._pools[0].hello.pci_bus_id) > sum(pool.size for pool in self._pools)
