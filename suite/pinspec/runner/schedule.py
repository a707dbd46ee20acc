"""The order in which one target's jobs run, and beside which others."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, groupby
from queue import SimpleQueue

from msgspec.structs import replace

from pinspec.results.format import CaseRecord, Environment
from pinspec.results.verdicts import behaviour, judge
from pinspec.runner import gpus
from pinspec.runner.options import Options
from pinspec.runner.pool import Pool, Seat
from pinspec.runner.process import Outcome
from pinspec.runner.records import complete, complete_timed, is_sound, relate
from pinspec.runner.tools import Tool
from pinspec.spec.lowering import Job

MOST_LANES = 8
"""The driver makes contexts one at a time, so more processes at once gain nothing."""
_MOST_HOLDING_LANES = 4
_HOLDS_WORTH_A_LANE = 12
_TOOL_SLOWDOWN = 4

Chain = list[tuple[Job, Seat]]
"""Jobs that run one after another."""


class Schedule:
    def __init__(
        self, pool: Pool, options: Options, environment: Environment, tools: Mapping[str, Tool], budget: int
    ) -> None:
        self._pool, self._options, self._environment = pool, options, environment
        self._tools, self._budget = tools, budget
        self._lanes = 1 if pool.exclusive else min(MOST_LANES, max(environment.cpus, 2))

    def run(self, jobs: Sequence[Job], finished: Mapping[str, CaseRecord]) -> Iterator[CaseRecord]:
        """`finished` holds the run's records so far, and grows as the caller takes these."""
        first_tries: dict[Job, CaseRecord] = {}
        for job, record in self._conformance([job for job in jobs if not job.measurement], self._options.isolate):
            if judge(record).surprising:
                first_tries[job] = record
            else:
                yield record
        for job, record in self._conformance(list(first_tries), fresh=True):
            first = first_tries[job]
            agrees = (behaviour(first), first.error) == (behaviour(record), record.error)
            yield record if agrees else replace(record, first_try=first)
        yield from self._throughput([job for job in jobs if job.measurement], finished)

    def _seat(self, job: Job, number: int, fresh: bool) -> Seat:
        assert job.plan is not None
        tool = self._tools.get(job.case.under)
        return Seat(None if fresh or job.plan.retires else number, tool, job.uses_cupy)

    def _run(self, job: Job, seat: Seat) -> Outcome:
        assert job.plan is not None
        timeout = self._options.timeout * (_TOOL_SLOWDOWN if seat.tool else 1)
        return self._pool.run(job.plan, seat, timeout + (job.measurement.time_cap if job.measurement else 0))

    def _conformance(self, jobs: list[Job], fresh: bool) -> Iterator[tuple[Job, CaseRecord]]:
        """Making a context stalls other processes' calls, so none is made while a kernel is held."""
        anywhere: list[Job] = []
        holding: list[Job] = []
        holding_fresh: list[Job] = []
        alone: list[Job] = []
        for job in jobs:
            assert job.plan is not None
            if job.faults_gpu or job.host_bytes > self._budget // self._lanes:
                alone.append(job)
            elif job.plan.holds_kernel:
                (holding_fresh if self._seat(job, 0, fresh).number is None else holding).append(job)
            else:
                anywhere.append(job)
        yield from self._side_by_side([(job, self._seat(job, 0, fresh)) for job in anywhere])
        lanes = min(self._lanes, _MOST_HOLDING_LANES)
        yield from self._quietly(holding, range(min(lanes, -(-len(holding) // _HOLDS_WORTH_A_LANE))))
        for start in range(0, len(holding_fresh), lanes):
            # Seats below zero are never anyone else's, and are emptied after each round.
            yield from self._quietly(holding_fresh[start : start + lanes], range(-lanes, 0))
            self._pool.vacate(lambda seat: seat.number in range(-lanes, 0))
        for job in alone:
            yield job, complete(job, self._run(job, self._seat(job, 0, fresh)))

    def _quietly(self, jobs: list[Job], numbers: range) -> Iterator[tuple[Job, CaseRecord]]:
        seated = [(job, Seat(number, cupy=job.uses_cupy)) for job, number in zip(jobs, cycle(numbers))]
        self._pool.prepare({seat for _, seat in seated})
        yield from self._side_by_side(seated)

    def _side_by_side(self, seated: Chain) -> Iterator[tuple[Job, CaseRecord]]:
        chains: dict[Seat | Job, Chain] = {}
        for job, seat in sorted(seated, key=lambda entry: entry[1].number is None):
            chains.setdefault(job if seat.number is None else seat, []).append((job, seat))
        results: SimpleQueue[tuple[Job, Outcome] | Exception] = SimpleQueue()

        def work(chain: Chain) -> None:
            try:
                for job, seat in chain:
                    results.put((job, self._run(job, seat)))
            except Exception as error:
                results.put(error)

        lanes = ThreadPoolExecutor(self._lanes)
        try:
            for chain in chains.values():
                lanes.submit(work, chain)
            for _ in seated:
                if isinstance(result := results.get(), Exception):
                    raise result
                yield result[0], complete(*result)
        except BaseException:
            self._pool.dismiss()
            raise
        finally:
            lanes.shutdown(cancel_futures=True)

    def _throughput(self, jobs: list[Job], finished: Mapping[str, CaseRecord]) -> Iterator[CaseRecord]:
        """One job at a time, a spec's cases together, so that ratios compare like with like."""
        if not jobs:
            return
        seats = {seat for job in jobs for seat in self._timing_seats(job)}
        self._pool.vacate(lambda seat: seat not in seats)
        self._pool.prepare(seats)
        order = list(dict.fromkeys(job.case.spec for job in jobs))
        for _, group in groupby(sorted(jobs, key=lambda job: order.index(job.case.spec)), lambda job: job.case.spec):
            records = self._time_together(list(group))
            by_id = {**finished, **{record.id: record for record in records.values()}}
            for job, record in records.items():
                yield relate(record, by_id[job.case.reference.id]) if job.case.reference else record

    def _timing_seats(self, job: Job) -> list[Seat]:
        assert job.measurement is not None
        return [self._seat(job, number, self._options.isolate) for number in range(job.measurement.processes)]

    def _time_together(self, jobs: list[Job]) -> dict[Job, CaseRecord]:
        outcomes: dict[Job, list[Outcome]] = {job: [] for job in jobs}
        turns = [(turn, job, seat) for job in jobs for turn, seat in enumerate(self._timing_seats(job))]
        shared = self._gpu_is_shared()
        for _, job, seat in sorted(turns, key=lambda entry: entry[0]):
            if all(map(is_sound, outcomes[job])):
                outcomes[job].append(self._run(job, seat))
        shared |= self._gpu_is_shared()
        return {job: complete_timed(job, outcomes[job], self._environment.link_gb_per_s, shared) for job in jobs}

    def _gpu_is_shared(self) -> bool:
        return gpus.count_processes(self._pool.hello.pci_bus_id) > self._pool.size
