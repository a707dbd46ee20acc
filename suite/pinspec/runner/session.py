"""One run on one target, from its header to its end."""

import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from pinspec import __version__
from pinspec.errors import PinspecError
from pinspec.results.files import Run, Writer, read_run, target_name
from pinspec.results.format import FORMAT, CaseRecord, End, Environment, Header
from pinspec.runner import host
from pinspec.runner.environment import describe_machine, describe_target, without_paths
from pinspec.runner.options import Options
from pinspec.runner.pool import Pool
from pinspec.runner.schedule import Schedule
from pinspec.runner.tools import Tool, find_tool
from pinspec.spec.facts import facts_of
from pinspec.spec.loading import blaming
from pinspec.spec.lowering import Job, lower_case
from pinspec.spec.model import Case
from pinspec.steps.builder import Site
from pinspec.steps.quantities import format_size, parse_quantity


def scratch_folder(options: Options) -> Path:
    if options.scratch and not options.scratch.is_dir():
        raise PinspecError(f"--scratch {options.scratch} is not a folder; create it first.")
    return (options.scratch or Path(tempfile.gettempdir())).absolute()


def host_budget(options: Options) -> int:
    try:
        return parse_quantity(options.host_memory) if options.host_memory else host.free_memory() // 2 >> 20 << 20
    except ValueError as error:
        raise PinspecError(f"--host-memory: {error}") from None


def record_problem(options: Options, planned: int, problem: str) -> None:
    """Leaves word that a labelled machine could run nothing, so that a report on a cluster names it."""
    writer = Writer.create(options.out, _header(describe_machine(scratch_folder(options)), options, planned))
    writer.write(End(0, without_paths(problem)))
    writer.close()


class Session:
    def __init__(self, pool: Pool, options: Options, cases: Sequence[Case], include: Sequence[str]) -> None:
        self._started = time.monotonic()
        self._pool, self._options, self._include = pool, options, include
        self._budget = host_budget(options)
        target, scratch = pool.target, scratch_folder(options)
        self._environment = describe_target(pool.hello, target.tool.name if target.tool else "", scratch)
        self._tools = {name: find_tool(name) for name in {case.under for case in cases} - {"none"}}
        if target.tool:
            self._tools |= {"none": target.tool, target.tool.name: target.tool}
        self._jobs = self._lower(cases, scratch)
        pool.prove_usable()
        header = _header(self._environment, options, len(self._jobs))
        earlier = self._earlier_run(header) if options.resume else None
        self._writer = None if earlier and earlier.end else (earlier and Writer.reopen(earlier.path))
        if earlier and earlier.end:
            self.run = earlier
        else:
            self._writer = self._writer or Writer.create(options.out, header)
            self.run = self._writer.run

    def records(self) -> Iterator[CaseRecord]:
        """Each case's record, once it is in the file."""
        waiting = [job for job in self._jobs if not _is_in(job, self.run)]
        yield from [self.run.cases[job.record.id] for job in self._jobs if _is_in(job, self.run)]
        if not self._writer:
            return
        if self._options.shuffle is not None:
            random.Random(self._options.shuffle).shuffle(waiting)
        specs = {job.case.spec.id: job.case.spec.record for job in waiting}
        schedule = Schedule(self._pool, self._options, self._environment, self._tools, self._budget)
        skipped = [job.record for job in waiting if job.plan is None]
        try:
            for records in (skipped, schedule.run([job for job in waiting if job.plan], self.run.cases)):
                for record in records:
                    if spec := specs.pop(record.spec, None):
                        self._writer.write(spec)
                    self._writer.write(record)
                    yield record
            self._writer.write(End(round(time.monotonic() - self._started, 2)))
        finally:
            self._writer.close()

    def _lower(self, cases: Sequence[Case], scratch: Path) -> list[Job]:
        near = host.near_node(self._pool.hello.pci_bus_id)
        far = next((node for node in reversed(host.numa_nodes()) if node != near), None)
        site = Site(facts_of(self._environment), str(scratch), near, far, bool(self._environment.link_gb_per_s))
        jobs = []
        for case in cases:
            with blaming(case.spec.path, case):
                job = lower_case(case, site)
            reason = job.plan and self._reason_to_skip(job, self._tools.get(case.under))
            jobs.append(job.skip(reason) if reason else job)
        return jobs

    def _reason_to_skip(self, job: Job, tool: Tool | None) -> str:
        disruptive = job.faults_gpu or "disruptive" in job.case.spec.record.tags
        if tool and not tool.path:
            return f"{tool.name} is not installed"
        if job.host_bytes > self._budget:
            needed = format_size(-(-job.host_bytes >> 20) << 20 if job.host_bytes >> 20 else job.host_bytes)
            return f"needs {needed} of host memory, which is over the budget; see --host-memory"
        if disruptive and "disruptive" not in self._include:
            return "a kernel would touch memory that the GPU cannot reach, which needs --include disruptive"
        if disruptive and (self._environment.attributes["cudaDevAttrMpsEnabled"] or host.mps_is_running()):
            return "under MPS a fault would also stop other people's work"
        return ""

    def _earlier_run(self, header: Header) -> Run | None:
        """The target's newest run, if it is unfinished or has every case already."""
        runs = [read_run(path) for path in self._options.out.glob(f"*_{target_name(header)}_*.jsonl")]
        same = [run for run in runs if (run.header.label, _identity(run.header)) == (header.label, _identity(header))]
        newest = max(same, key=lambda run: run.header.started, default=None)
        return newest if newest and (not newest.end or all(_is_in(job, newest) for job in self._jobs)) else None


def _identity(header: Header) -> tuple[object, ...]:
    found = header.environment
    return (
        header.pinspec,
        found.runtime,
        found.driver,
        found.kernel_driver,
        found.gpu,
        found.device,
        found.under,
        found.linux,
    )


def _is_in(job: Job, run: Run) -> bool:
    """Whether the run has this case, from the spec as it reads now."""
    spec = run.specs.get(job.record.spec)
    return job.record.id in run.cases and spec is not None and spec.text == job.case.spec.record.text


def _header(environment: Environment, options: Options, planned: int) -> Header:
    started = datetime.now(UTC).isoformat(timespec="milliseconds")
    return Header(FORMAT, __version__, started, environment, planned, options.label)
