"""The ways in which a `copy` step can move its bytes."""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from math import isqrt
from typing import NamedTuple

from pinspec.abi.constants import COPY_KINDS
from pinspec.plan import Api, Arg, Array, Call, Launch, Op, Out, Record, Spawn, Var
from pinspec.steps.buffers import View
from pinspec.steps.builder import Builder
from pinspec.steps.calls import by_api, constant, support
from pinspec.steps.fields import MOST_PIECES
from pinspec.steps.kernels import BLOCK, Dimensions, grid_for
from pinspec.steps.located import Mistake
from pinspec.steps.pinning import register, unregister
from pinspec.steps.streams import begin_capture, end_capture, instantiate

_MOST_UPLOADING_THREADS, _MOST_DOWNLOADING_THREADS = 8, 12
"""A thread writes memory that is not in a cache more slowly than it reads it."""
_STAGING_CHUNKS = (256 << 10, 2 << 20)
"""Larger slots fall out of the shared cache, and smaller ones cost more calls and stay in a core's own."""
_DRIVER_COPIES = {"host_to_device": "HtoD", "device_to_host": "DtoH", "device_to_device": "DtoD"}

Piece = tuple[int, int]
"""An offset and a size."""


class Move(NamedTuple):
    source: View
    target: View
    kind: str
    api: Api
    queued: bool
    stream: str
    pieces: int
    chunk: int | None
    threads: int | None
    attributes: tuple[tuple[str, Arg], ...]
    """Of a batch, by member."""
    attributes_from: tuple[int, ...]
    grid: Dimensions | None

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def uses_link_only(self) -> bool:
        """Only then is an asynchronous copy sure not to wait for the stream."""
        places = {self.source.place, self.target.place}
        return "device" in places and places <= {"device", "pinned"}

    def scattered(self) -> list[Piece]:
        """Equal pieces in an order in which neighbours do not follow each other, so none can be merged."""
        return [(part.offset - self.source.offset, part.size) for part in reversed(self.source.split(self.pieces))]

    def chunks(self, chunk: int, first: list[int] | None = None) -> list[Piece]:
        if self.size // chunk > MOST_PIECES:
            raise Mistake(f"a chunk of {chunk} bytes makes over {MOST_PIECES} of them; enlarge it.")
        starts = [start for start in accumulate(first or [], initial=0) if start < self.size] or [0]
        starts += range(starts[-1] + chunk, self.size, chunk)
        return [(start, end - start) for start, end in zip(starts, [*starts[1:], self.size], strict=True)]

    def host_side(self, via: str) -> View:
        if [self.source.place, self.target.place].count("device") != 1:
            raise Mistake(f"a copy via {via} goes between host and device memory; make one buffer a device one.")
        return self.source if self.target.place == "device" else self.target

    def copy(self, piece: Piece, stream: Arg | None) -> Call:
        return self.copy_between(self.target.address + piece[0], self.source.address + piece[0], piece[1], stream)

    def copy_between(self, target: Var, source: Var, size: int, stream: Arg | None) -> Call:
        suffix, last = ("", ()) if stream is None else ("Async", (stream,))
        if self.api == "driver":
            return Call(f"cuMemcpy{_DRIVER_COPIES.get(self.kind, '')}{suffix}", (target, source, size, *last))
        return Call(f"cudaMemcpy{suffix}", (target, source, size, constant(COPY_KINDS[self.kind]), *last))


def _engine(builder: Builder, move: Move) -> list[Op]:
    builder.trace.gateable &= move.queued and move.uses_link_only
    # Even a plain copy can return before its last bytes have reached the device.
    stream = builder.enqueue(move.stream, move.api)
    return [move.copy(piece, stream if move.queued else None) for piece in move.scattered()]


def _batch(builder: Builder, move: Move) -> list[Op]:
    builder.trace.gateable = False
    function = by_api(move.api, "cudaMemcpyBatchAsync", "cuMemcpyBatchAsync")
    parameters, pieces = builder.prototype(function).parameters, move.scattered()
    targets, sources = (
        Array(parameter[:-1], tuple(view.address + offset for offset, _ in pieces))
        for parameter, view in zip(parameters, (move.target, move.source), strict=False)
    )
    structure, starts = parameters[4][:-1], move.attributes_from
    attributes = Array(structure, (Record(structure, move.attributes),) * len(starts))
    sizes = Array("size_t", tuple(size for _, size in pieces))
    failed_index = [Out(builder.variable("size_t", "failed_index").name)] if len(parameters) == 9 else []
    entries: tuple[Arg, ...] = (targets, sources, sizes, len(pieces), attributes, Array("size_t", starts), len(starts))
    return [Call(function, (*entries, *failed_index, builder.enqueue(move.stream, move.api)))]


def _graph(builder: Builder, move: Move) -> list[Op]:
    builder.trace.gateable = False
    own = builder.own_stream()
    begin = begin_capture(builder, own, "global")
    end, graph = end_capture(builder, own)
    build, ready = instantiate(builder, graph)
    builder.preparation += [begin, *(move.copy(piece, own) for piece in move.scattered()), end, build]
    return [Call("cudaGraphLaunch", (ready, builder.enqueue(move.stream)))]


def _kernel(builder: Builder, move: Move) -> list[Op]:
    builder.trace.gateable &= "managed" not in (move.source.place, move.target.place)
    ends = (builder.on_device(move.target), builder.on_device(move.source))
    stream = builder.enqueue(move.stream, move.api)
    if move.pieces == 1:
        grid = move.grid or grid_for(builder, move.size)
        return [Launch("copy", grid, BLOCK, stream, (*ends, move.size), api=move.api)]
    pieces, table = move.scattered(), builder.own_device(8 * move.pieces, "offsets")
    offsets = Array("size_t", tuple(offset for offset, _ in pieces))
    upload = support("cudaMemcpy", table, offsets, 8 * move.pieces, constant(COPY_KINDS["host_to_device"]))
    builder.prologue += [upload, support("cudaDeviceSynchronize")]
    return [Launch("gather", (move.pieces, 1, 1), BLOCK, stream, (*ends, table, pieces[0][1]), api=move.api)]


def _cpu(builder: Builder, move: Move) -> list[Op]:
    builder.trace.gateable = False
    return [Call("memcpy", (move.target.address, move.source.address, move.size))]


def _cupy(builder: Builder, move: Move) -> list[Op]:
    builder.trace.gateable = False
    builder.uses_cupy = True
    kind = "host_to_device" if move.host_side("cupy") is move.source else "device_to_host"
    args = (move.target.address, move.source.address, move.size, constant(COPY_KINDS[kind]))
    return [Call("cupy_copy", args), Call("cudaStreamSynchronize", (0,))]


def _register(builder: Builder, move: Move) -> list[Op]:
    host, chunks = move.host_side("register"), move.chunks(move.chunk or max(move.size, 1))

    def branch(pieces: list[Piece]) -> list[Op]:
        stream = builder.own_stream()
        parts = [replace(host, offset=host.offset + offset, size=size) for offset, size in pieces]
        ops: list[Op] = []
        for part, piece in zip(parts, pieces, strict=True):
            ops += [register(builder, part, 0, move.api), move.copy(piece, stream)]
        # Unregistering waits for all work on the GPU, so it cannot overlap the copies.
        return [*ops, Call("cudaStreamSynchronize", (stream,)), *(unregister(part, move.api) for part in parts)]

    return _in_threads(builder, branch, chunks, move.threads or 1)


def _staging(builder: Builder, move: Move) -> list[Op]:
    upload = move.host_side("staging") is move.source
    least_chunk, most_chunk = _STAGING_CHUNKS
    useful = _MOST_UPLOADING_THREADS if upload else _MOST_DOWNLOADING_THREADS
    # Each thread takes a fixed time to wake, so the best number grows with the root of the size.
    most = move.threads or max(min(builder.fact("cpus", 1), useful, isqrt(move.size >> 20)), 1)
    chunk = move.chunk or min(max(1 << (move.size // (4 * most)).bit_length() >> 1, least_chunk), most_chunk)
    chunk = max(min(chunk, move.size), 1)
    chunks = _tapered(move, chunk, most, upload)
    threads = min(most, len(chunks))
    pool = builder.own_pinned(2 * chunk * threads, "slots")
    pairs = iter([(pool + 2 * thread * chunk, pool + (2 * thread + 1) * chunk) for thread in range(threads)])
    stage = _stage_upload if upload else _stage_download
    return _in_threads(builder, lambda pieces: stage(move, pieces, next(pairs), builder.own_stream()), chunks, threads)


def _tapered(move: Move, chunk: int, threads: int, upload: bool) -> list[Piece]:
    """The link idles while an upload's first chunk is filled and a download's last is emptied, so those are small."""
    rising = [chunk * (thread + 1) // threads >> 12 << 12 or chunk for thread in range(threads)]
    chunks = move.chunks(chunk, rising)
    return chunks if upload else chunks[::-1]


def _stage_upload(move: Move, pieces: list[Piece], slots: tuple[Var, Var], stream: Var) -> list[Op]:
    """Fills one slot while the other is on its way."""
    ops: list[Op] = []
    wait = Call("cudaStreamSynchronize", (stream,))
    for turn, (offset, size) in enumerate(pieces):
        slot = slots[turn % 2]
        ops += [Call("memcpy", (slot, move.source.address + offset, size)), *([wait] if turn else [])]
        ops.append(move.copy_between(move.target.address + offset, slot, size, stream))
    return [*ops, wait]


def _stage_download(move: Move, pieces: list[Piece], slots: tuple[Var, Var], stream: Var) -> list[Op]:
    """Empties one slot while the other is being filled."""
    fetches = [
        move.copy_between(slots[turn % 2], move.source.address + offset, size, stream)
        for turn, (offset, size) in enumerate(pieces)
    ]
    ops: list[Op] = [fetches[0]]
    for turn, (offset, size) in enumerate(pieces):
        ops += [Call("cudaStreamSynchronize", (stream,)), *fetches[turn + 1 : turn + 2]]
        ops.append(Call("memcpy", (move.target.address + offset, slots[turn % 2], size)))
    return ops


def _in_threads(
    builder: Builder, branch: Callable[[list[Piece]], list[Op]], chunks: list[Piece], threads: int
) -> list[Op]:
    builder.trace.gateable = False
    branches = [branch(chunks[thread::threads]) for thread in range(min(threads, len(chunks)))]
    # As a plain copy would, it first waits for earlier work, which its own streams know nothing of.
    earlier = Call("cudaStreamSynchronize", (0,))
    return [earlier, *branches[0]] if len(branches) == 1 else [earlier, Spawn(tuple(map(tuple, branches)))]


STRATEGIES: dict[str, Callable[[Builder, Move], list[Op]]] = {
    "engine": _engine,
    "batch": _batch,
    "graph": _graph,
    "kernel": _kernel,
    "cpu": _cpu,
    "cupy": _cupy,
    "register": _register,
    "staging": _staging,
}
