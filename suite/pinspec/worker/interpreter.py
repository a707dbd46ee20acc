"""Turns a plan's operations into closures once, so that running them adds little to the calls."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from time import perf_counter
from typing import assert_never

from pinspec import plan as ops
from pinspec.plan import SUCCESSES, TIMEOUT, UNTOUCHED, Call, Observation, Op, Plan
from pinspec.worker import contents
from pinspec.worker.calls import Action, Caller, as_task, in_order, succeeded
from pinspec.worker.device import Device
from pinspec.worker.frame import Frame
from pinspec.worker.processes import Child
from pinspec.worker.protocol import Part, Reply
from pinspec.worker.sampling import Ask, collect, collect_in_turns
from pinspec.worker.sharing import ChunkQueue
from pinspec.worker.stops import Broken, Failed
from pinspec.worker.threads import Task, Thread, Unblocker
from pinspec.worker.timing import time_body


class Interpreter:
    """One pass through a plan."""

    def __init__(
        self,
        device: Device,
        plan: Plan,
        send: Callable[[Reply], None],
        ask: Ask | None = None,
        shelved: Mapping[Call, int] = {},
    ) -> None:
        self.frame = Frame(plan)
        self.watched_seconds = 0.0
        self._send, self._ask = send, ask
        self._caller = Caller(device, self.frame, shelved)
        self._threads: dict[str | int, Thread] = {}
        self._children: dict[str, Child] = {}
        self._processes: set[str] = set()
        self._unblockers: list[Unblocker] = []
        self._device, self._plan = device, plan
        self.tasks: list[Task] = []
        """What another process can be asked to run. Each process of a case numbers them alike."""
        self._prologue, self._epilogue = self._sequence(plan.prologue), self._sequence(plan.epilogue)
        self._blocks = [self._numbered(block.ops) for block in plan.blocks]

    def begin(self) -> None:
        self._prologue({})

    def run_block(self, number: int) -> Observation:
        return self.unaided(partial(self._run_task, self._plan.blocks[number].actor, self._blocks[number]))

    def unaided(self, task: Task) -> Observation:
        """What a task observes counts only if no stream of this process has had to be unblocked."""
        observed = task()
        if any(unblocker.has_written for unblocker in self._unblockers):
            raise Broken(ops.UNBLOCKED)
        return observed

    def _run_task(self, actor: str, number: int) -> Observation:
        if not actor:
            return self.tasks[number]()
        if actor in self._processes:
            return self._child(actor).run(number)
        if actor in self.frame.callbacks:
            return self.frame.callbacks[actor].run(self.tasks[number])
        self._thread(actor).start(self.tasks[number])
        return self._thread(actor).result()

    def dismiss_actors(self) -> None:
        """Leaves nothing that waits for the host."""
        for child in self._children.values():
            child.close()
        for callback in self.frame.callbacks.values():
            callback.close()
        for unblocker in self._unblockers:
            unblocker.hurry()

    def clean_up(self, kept: Sequence[Call] = ()) -> dict[Call, int]:
        """Releases everything but what the `kept` calls acquired, and gives the handles of that."""
        self._epilogue({})
        for thread in self._threads.values():
            thread.close()
        for unblocker in self._unblockers:
            unblocker.close()
        handles = {call: handle for call in kept if (handle := self._caller.disown(call))}
        self._caller.release_all()
        return handles

    def _numbered(self, operations: Sequence[Op]) -> int:
        self.tasks.append(as_task(self._sequence(operations)))
        return len(self.tasks) - 1

    def _child(self, actor: str) -> Child:
        if actor not in self._children:
            raise Broken(f"{actor} was never started; give its steps the `when` of the step that starts it")
        return self._children[actor]

    def _thread(self, name: str | int) -> Thread:
        if name not in self._threads:
            self._threads[name] = Thread()
        return self._threads[name]

    def _sequence(self, operations: Sequence[Op]) -> Action:
        return in_order([self._action(operation) for operation in operations])

    def _action(self, op: Op) -> Action:
        frame = self.frame
        match op:
            case ops.Call():
                written = [op.result, *(arg.name for arg in op.args if isinstance(arg, ops.Out))]
                return reduce(self._writing, written, self._caller.prepare_call(op))
            case ops.Launch():
                return self._caller.prepare_launch(op)
            case ops.Assign(name, value, boundary, offset):
                cell, evaluate = frame.cells[name], frame.evaluator(value)
                return self._writing(
                    lambda _: setattr(cell, "value", -(-evaluate() // boundary) * boundary + offset), name
                )
            case ops.Fill(address, size, content, rows):
                start = frame.evaluator(address)
                return lambda _: contents.fill(start(), size, content, rows)
            case ops.Signal(flag, level):
                return lambda _: setattr(frame.view(flag), "value", level)
            case ops.Check():
                return partial(self._check, op)
            case ops.Observe():
                return partial(self._observe, op)
            case ops.Require():
                return partial(self._require, op)
            case ops.Wait():
                return partial(self._wait, op)
            case ops.Ignoring(call):
                return partial(_ignoring, as_task(self._action(call)))
            case ops.Fork(actor):
                self._processes.add(actor)
                return lambda _: self._children.update({actor: Child.fork(self.tasks, self._threads.clear)})
            case ops.StartProcess():
                self._processes.add(op.actor)
                return partial(self._start_process, op)
            case ops.Dismiss():
                return partial(self._dismiss, op)
            case ops.Elsewhere(actor, inner):
                return partial(self._elsewhere, actor, self._numbered(inner))
            case ops.Unblock(flag, level):
                return lambda _: self._unblockers.append(Unblocker(frame.view(flag), level))
            case ops.Repeat(times, inner):
                return partial(self._repeat, times, as_task(self._sequence(inner)))
            case ops.Watch():
                return partial(self._watch, op, self._sequence(op.ops))
            case ops.Spawn():
                return self._at_once(list(map(self._sequence, op.branches)), op.tally)
            case ops.SharedCopy():
                queue = ChunkQueue(op, frame, self._caller)
                return in_order([queue.refill, self._at_once(queue.threads, tally=False)])
            case ops.Timed():
                return self._timed(op)
        assert_never(op)

    def _writing(self, action: Action, name: str) -> Action:
        """Has the offsets from a pointer follow it."""
        if self._plan.variables.get(name) != "char*":
            return action
        pointer, offsets = self.frame.cells[name], self.frame.offset_cells[name].items()

        def run(observed: Observation) -> None:
            try:
                action(observed)
            finally:
                for offset, cell in offsets:
                    cell.value = pointer.value + offset

        return run

    def _start_process(self, op: ops.StartProcess, _: Observation) -> None:
        files = {name: self.frame.view(ops.Var(name)).value for name in op.files}
        self._children[op.actor] = Child.start(self._device.setup, Part(self._plan, files))

    def _dismiss(self, op: ops.Dismiss, _: Observation) -> None:
        if op.actor in self.frame.callbacks:
            self.frame.callbacks[op.actor].dismiss()
        elif op.actor in self._children:
            self._children[op.actor].dismiss(op.kill)

    def _elsewhere(self, actor: str, number: int, _: Observation) -> None:
        succeeded(self._child(actor).run(number).get("status", "ended"))

    def _repeat(self, times: int, task: Task, observed: Observation) -> None:
        outcomes = []
        for _ in range(times):
            earlier, found = self._caller.holdings(), task()
            if found["status"] not in SUCCESSES:
                # The round has not reached its own releases, and what it leaves would add up.
                self._caller.release_since(earlier)
            outcomes.append(_outcome(found))
        observed["outcomes"] = ops.tally_of(outcomes)

    def _check(self, op: ops.Check, observed: Observation) -> None:
        address = self.frame.evaluator(op.address)()
        if not op.content:
            observed["bytes"] = contents.identify(address, op.size)
        elif not contents.holds(address, op.size, op.content, op.rows):
            observed["bytes"] = "wrong"

    def _observe(self, op: ops.Observe, observed: Observation) -> None:
        value = self.frame.view(op.source).value
        names = {key if isinstance(key, int) else self.frame.view(key).value: name for key, name in op.names}
        if op.form == "pointer":
            related = {} if op.relative_to is None else {self.frame.evaluator(op.relative_to)(): "same"}
            names = related | {0: "null", UNTOUCHED.value: "untouched"}
            observed[op.field] = names.get(value, "other" if related else "set")
        elif op.form == "flags":
            observed[op.field] = ops.flags_in_words(value, names)
        elif value in names or not op.optional:
            observed[op.field] = names.get(value, op.otherwise or str(value))

    def _require(self, op: ops.Require, _: Observation) -> None:
        if self.frame.view(op.source).value != op.value:
            raise Broken(op.otherwise)

    def _wait(self, op: ops.Wait, _: Observation) -> None:
        flag, deadline = self.frame.view(op.flag), perf_counter() + op.seconds
        while flag.value != op.value:
            if perf_counter() > deadline:
                raise Failed(TIMEOUT) if op.subject else Broken(f"a held kernel did not start within {op.seconds} s")

    def _watch(self, op: ops.Watch, action: Action, observed: Observation) -> None:
        expired = self.frame.view(op.expired)
        before, start = expired.value, perf_counter()
        try:
            action(observed)
        finally:
            observed["blocks"] = "unknown" if before else "true" if expired.value else "false"
            self.watched_seconds += perf_counter() - start

    def _at_once(self, branches: list[Action], tally: bool) -> Action:
        tasks = list(map(as_task, branches))
        if tally:
            tasks = [partial(_after, barrier, task) for barrier in [threading.Barrier(len(tasks))] for task in tasks]
        # Doing a share itself spares the caller two wake-ups. A race must not leave it an error pending, though.
        own, others = ([], tasks) if tally else (tasks[:1], tasks[1:])

        def run(observed: Observation) -> None:
            threads = [self._thread(number) for number in range(len(others))]
            for thread, task in zip(threads, others, strict=True):
                thread.start(task)
            statuses = [task()["status"] for task in own] + [thread.result()["status"] for thread in threads]
            if tally:
                observed["outcomes"] = ops.tally_of(map(str, statuses))
            else:
                for status in statuses:
                    observed["status"] = succeeded(status)

        return run

    def _timed(self, op: ops.Timed) -> Action:
        before, after, warmed = map(self._sequence, (op.before, op.after, op.warmed))
        timer = time_body(op, self._sequence, partial(self._thread, ops.SECOND_THREAD))

        def sample(observed: Observation) -> float | None:
            before(observed)
            seconds = timer(observed)
            after(observed)
            if op.expired and self.frame.view(op.expired).value:
                return None
            return (self.frame.view(op.elapsed).value / 1000 if op.elapsed else seconds) / op.operations

        def run(observed: Observation) -> None:
            warmed(observed)  # Several threads touch a new destination's pages sooner than the warm-up would.
            take = partial(sample, observed)
            first = take()
            warmed(observed)
            ask = self._ask
            self._send(collect_in_turns(take, ask) if ask else collect(take, op.precision, op.seconds, first))

        return run


def _ignoring(task: Task, _: Observation) -> None:
    task()


def _outcome(observed: Observation) -> str:
    status = str(observed.pop("status"))
    return " ".join(map(str, observed.values())) if observed and status in SUCCESSES else status


def _after(barrier: threading.Barrier, task: Task) -> Observation:
    barrier.wait()
    return task()
