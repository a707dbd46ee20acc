"""The options of a measurement, and what follows from them."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated

from pinspec.language.conditions import Conditions
from pinspec.language.expectations import FIGURES, read_share, read_status
from pinspec.language.fields import Name, OptionalSize, Read, Seconds, Truth, between, one_of, single
from pinspec.language.located import Mistake, quote
from pinspec.lowering.builder import Builder
from pinspec.lowering.operations.holding import refuse_tools
from pinspec.lowering.operations.verification import verify_transfers
from pinspec.lowering.scaffold import MOST_CALLS
from pinspec.lowering.step import Step, Steps, spawns
from pinspec.lowering.trace import Measurement, Transfer
from pinspec.plan import (
    SECOND_THREAD,
    Clock,
    Op,
    Timed,
)
from pinspec.steps.timing.clocks import AGAINST_RUNS, MOST_GATED, on_device, on_host
from pinspec.steps.timing.parts import Part, lower_part

LONGEST_SAMPLING = 60.0
_MOST_REPEATS = 16
_SAMPLE_BYTES: dict[Clock, int] = {"device": 128 << 20, "host": 1 << 20}
_LEAKING_SAMPLE = (
    "each sample must free and unregister just what it allocates and registers; "
    "add the missing step to 'setup' or 'teardown'."
)
_LEAKING_RUN = (
    "with 'repeat' or 'stalled_by' the timed steps run many times in a sample, so they must "
    "free and unregister just what they allocate and register."
)
_LEAKING_LOAD = "'against' runs many times in a sample, so it must free and unregister just what it takes."


class Measure(Step, name="measure"):
    """Times steps until their work is done, and verifies the bytes that they moved. A case has at most one."""

    observes = FIGURES
    timed = True
    nestable = False
    takes = ("when", "expect", "as")

    measure: Steps
    """The steps to time."""
    setup: Steps = ()
    """Untimed steps before each sample."""
    teardown: Steps = ()
    """Untimed steps after each sample."""
    against: Steps = ()
    """Other work, on other streams, which is not counted. On the device clock it is queued twice for each run, to
    outlast it. On the host clock a second thread keeps it going for as long as a sample takes."""
    stalled_by: Steps = ()
    """Steps for a second thread. A sample is then the longest that the timed steps took meanwhile."""
    stalled_from: Name = ""
    """A process from `start_process` that runs `stalled_by` instead. What it copies is not verified."""
    fails_with: Annotated[str, Read(read_status, {"$ref": "pinspec:status"})] = ""
    """Times CUDA calls that fail, each with this status."""
    clock: Annotated[Clock | None, one_of(("host", "device"))] = None
    """By default `device`, which is events behind a gate kernel, if all the work is truly asynchronous."""
    wait: Truth = True
    """With `false`, the host clock stops when the work is queued."""
    repeat: Annotated[int | None, between(1, 4096)] = None
    """Runs of the steps in one sample. By default up to 16 for small work with no set-up or tear-down."""
    bytes: OptionalSize = None
    """What one run, or one of a kernel's `passes`, counts as moving. By default the sum of its copies."""
    processes: Annotated[int, between(1, 10)] = 3
    """How many processes sample it, one after another. Of three, the last is spared if two agree within 3%."""
    precision: Annotated[float, Read(lambda value: read_share(single(value)), {"type": ["number", "string"]})] = 0.01
    """Sampling stops when the median's 95% interval is this close on either side."""
    time_cap: Seconds = 0.01
    """Sampling also stops after this long in a process, once there are three samples."""
    relative_to: Conditions = ()
    """The parameters in which the case to compare with differs, such as `{via: engine}`. Gives `speedup`."""

    @property
    def compared_with(self) -> Conditions:
        return self.relative_to

    @property
    def beside(self) -> tuple[Step, ...]:
        return (*self.against, *self.stalled_by)

    def nested(self) -> tuple[Step, ...]:
        return (*self.setup, *self.measure, *self.against, *self.stalled_by, *self.teardown)

    def lower(self, builder: Builder) -> list[Op]:
        self._check_start(builder)
        earlier = set(builder.memory.allocations)
        setup, body, against, stall, teardown = parts = self._lower_parts(builder)
        self._check_parts(builder, parts)
        moved = sum(transfer.target.payload for transfer in body.trace.transfers if transfer.counted)
        clock = self._choose_clock(body, against)
        repeat = self._choose_repeat(clock, moved, body, against, bool(setup.ops or teardown.ops or stall.ops))
        if clock == "device":
            sample = on_device(builder, body, against, repeat)
        else:
            sample = on_host(body, against, repeat, self.wait)
        transfers = [transfer for part in parts for transfer in part.trace.transfers]
        inputs = [given for part in parts for given in part.trace.inputs]
        checks = verify_transfers(builder, transfers, inputs, earlier)
        operations = repeat * body.trace.operations
        beside = (step.brief for step in self.beside if all(map(builder.holds, step.when)))
        builder.measurement = Measurement(
            clock=clock,
            bytes=moved if self.bytes is None else self.bytes,
            operations=operations,
            processes=self.processes,
            precision=self.precision,
            time_cap=self.time_cap,
            relative_to=self.relative_to,
            uses_link=self.bytes != 0 and any(transfer.uses_link for transfer in body.trace.transfers),
            two_way=_go_both_ways([*body.trace.transfers, *against.trace.transfers]),
            beside=", ".join(dict.fromkeys(beside)),
        )
        sampling = Timed(
            before=(*setup.ops, *setup.waits, *sample.before),
            body=sample.body,
            after=(*sample.after, *stall.waits, *teardown.ops, *teardown.waits),
            warmed=tuple(checks.poison),
            operations=operations,
            precision=self.precision,
            seconds=self.time_cap,
            elapsed=sample.elapsed,
            expired=sample.expired,
            stall=stall.ops,
            load=sample.load,
            load_wait=sample.load_wait,
        )
        return [*checks.prepare, sampling, *checks.verify]

    def _check_start(self, builder: Builder) -> None:
        if builder.measurement or builder.held or builder.memory.queues.is_capturing():
            raise Mistake("a case has one measure step, with no kernel held and no capture open; split the spec.")
        if self.time_cap > LONGEST_SAMPLING:
            raise Mistake(f"time_cap may be {LONGEST_SAMPLING:g} s, not {self.time_cap:g} s; lower it.")
        if step := next((step for step in self.nested() if not step.repeatable), None):
            raise Mistake(f"'{step.name}' cannot run for each sample; move it out of measure.", step.written.line)
        refuse_tools(builder)

    def _check_parts(self, builder: Builder, parts: Sequence[Part]) -> None:
        _, body, against, stall, _ = parts
        if not body.ops:
            raise Mistake("no step is left to time in this case; exclude it from the matrix.")
        if body.trace.operations > 1:
            self._check_divided(body, against)
        if against.ops and stall.ops:
            raise Mistake("'against' and 'stalled_by' both need the second thread; keep one.")
        if spawns(body.ops) and spawns((*stall.ops, *against.ops)):
            raise Mistake("the timed steps and the steps beside them cannot both have threads; give one `threads: 1`.")
        if against.ops and not builder.memory.in_primary_context:
            raise Mistake("'against' may run in a thread that has the primary context; return to that one first.")
        if unverifiable := next((part.trace.unverifiable for part in parts if part.trace.unverifiable), ""):
            raise Mistake(f"the bytes of {unverifiable} cannot be verified, so it cannot be measured.")

    def _check_divided(self, body: Part, against: Part) -> None:
        """The whole sample is divided among a kernel's reads or passes."""
        if len(body.ops) > 1 or not self.wait:
            raise Mistake("a launch that is timed by the read or the pass must be the only timed step, and waited for.")
        if against.ops and body.trace.transfers:
            raise Mistake("'against' would end long before the last pass; use 'repeat' in place of 'passes'.")

    def _lower_parts(self, builder: Builder) -> list[Part]:
        repeated = builder.memory.repeated
        with repeated(_LEAKING_SAMPLE):
            setup = lower_part(self.setup, builder)
            with repeated(_LEAKING_RUN) if (self.repeat or 1) > 1 or self.stalled_by else nullcontext():
                body = lower_part(self.measure, builder)
            with repeated(_LEAKING_LOAD):
                against = lower_part(self.against, builder)
            stall, teardown = self._lower_stall(builder), lower_part(self.teardown, builder)
        return [setup, body.failing_with(self.fails_with) if self.fails_with else body, against, stall, teardown]

    def _lower_stall(self, builder: Builder) -> Part:
        process = self.stalled_from
        if process and (not self.stalled_by or builder.actors.get(process) != "process"):
            raise Mistake(f"'stalled_from' needs 'stalled_by', and a start_process step that names {quote(process)}.")
        with builder.memory.in_thread(None if process else SECOND_THREAD, process):
            stall = lower_part(self.stalled_by, builder)
        return stall.in_process(process) if process else stall

    def _choose_clock(self, body: Part, against: Part) -> Clock:
        gateable = body.trace.gateable and against.trace.gateable and self.wait and not self.stalled_by
        gateable &= (body.entries + AGAINST_RUNS * against.entries) * (self.repeat or 1) <= MOST_GATED
        clock = self.clock or ("device" if gateable else "host")
        if clock == "device" and not gateable:
            raise Mistake(
                f"the device clock takes up to {MOST_GATED} asynchronous calls on "
                "pinned and device memory; anything else could deadlock behind its gate, so use `clock: host`."
            )
        if set(against.trace.streams) & set(body.trace.streams):
            raise Mistake("'against' shares a stream with the timed steps; give it one of its own.")
        return clock

    def _choose_repeat(self, clock: Clock, moved: int, body: Part, against: Part, staged: bool) -> int:
        if self.repeat:
            if self.repeat * len(body.ops) > MOST_CALLS:
                raise Mistake(f"repeat {self.repeat} makes over {MOST_CALLS} calls a sample; lower it.")
            return self.repeat
        if staged or body.trace.operations > 1:
            return 1
        fitting = MOST_GATED // (body.entries + AGAINST_RUNS * against.entries)
        return max(min(_SAMPLE_BYTES[clock] // max(moved, 1), _MOST_REPEATS, fitting), 1)


def _go_both_ways(transfers: list[Transfer]) -> bool:
    return len({transfer.target.place == "device" for transfer in transfers if transfer.uses_link}) == 2
