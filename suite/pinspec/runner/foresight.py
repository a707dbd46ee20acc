"""Starts the workers that a run will need while its specs still load, since the driver makes one context at a time."""

from pinspec.lowering.case import Case
from pinspec.lowering.jobs import Job
from pinspec.runner.pool import Pool, WorkerKey
from pinspec.runner.schedule import holding_lanes
from pinspec.runner.station import worker_key
from pinspec.targets.tools import find_tool

_HOST_MEMORY_PER_WORKER = 1 << 30
_MOST_AHEAD = 24
"""The driver makes about this many contexts while the catalogue loads."""


class Foresight:
    def __init__(self, pool: Pool, budget: int) -> None:
        self._pool, self._most = pool, min(budget // _HOST_MEMORY_PER_WORKER, _MOST_AHEAD)
        self._seen: set[Case] = set()
        self._lasting = {WorkerKey(0)}
        self._holding = 0
        self._wanted: list[WorkerKey] = []

    def expect(self, job: Job) -> None:
        """The job is lowered for no target in particular, so this is a guess. A wrong one only wastes a worker."""
        if not job.plan or job.measurement or job.disruptive or job.case in self._seen:
            return
        self._seen.add(job.case)
        tool = None if job.case.under == "none" else find_tool(job.case.under)
        self._holding += job.plan.needs_quiet
        key = worker_key(job, tool, holding_lanes(self._holding) - 1 if job.plan.needs_quiet else 0, fresh=False)
        if key not in self._lasting and not (tool and not tool.path):
            self._wanted.append(key)
            self._lasting |= {key} if key.number is not None else set()
        while self._wanted and self._pool.size < min(self._most, self._pool.room_ahead()):
            self._pool.start_ahead(self._wanted.pop(0))
