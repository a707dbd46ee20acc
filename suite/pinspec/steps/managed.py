"""Steps on managed memory."""

from typing import Annotated

from pinspec.abi.constants import ADVICE, ATTACH_FLAGS, LOCATION_TYPES, RANGE_ATTRIBUTES
from pinspec.plan import Api, Arg, Call, Observe, Op, Out, Record
from pinspec.steps.base import ApiStep
from pinspec.steps.builder import Builder, Transfer, by_api, constant, flag_set
from pinspec.steps.fields import Buffer, OptionalSize, Size, Stream, between, flags_of, one_of

_DEVICE_NUMBERS = {"device": 0, "host": -1, "missing_device": 1000}
_LOCATION_NAMES = ((0, "device"), (-1, "host"), (-2, "none"))
Location = Annotated[str, one_of(_DEVICE_NUMBERS)]


def _location(builder: Builder, function: str, where: str, api: Api) -> Arg:
    """A device number, or from CUDA 13 the structure that replaced it."""
    structure = by_api(api, "cudaMemLocation", "CUmemLocation")
    if structure not in builder.prototype(function).parameters:
        return _DEVICE_NUMBERS[where]
    kind = constant(LOCATION_TYPES["host" if where == "host" else "device"], api)
    return Record(structure, (("type", kind), ("id", max(_DEVICE_NUMBERS[where], 0))))


class Advise(ApiStep, name="advise"):
    """Calls `cudaMemAdvise`."""

    advise: Buffer
    """The buffer."""
    advice: Annotated[str, one_of(ADVICE)]
    """The advice."""
    location: Location = "device"
    """What the advice refers to."""
    size: OptionalSize = None
    """Passed instead of the buffer's size, valid or not."""

    def lower(self, builder: Builder) -> list[Op]:
        view, function = builder.buffer(self.advise), by_api(self.api, "cudaMemAdvise", "cuMemAdvise")
        size = view.size if self.size is None else self.size
        where = _location(builder, function, self.location, self.api)
        return [Call(function, (view.address, size, constant(ADVICE[self.advice], self.api), where))]


class Prefetch(ApiStep, name="prefetch"):
    """Calls `cudaMemPrefetchAsync`."""

    prefetch: Buffer
    """The buffer."""
    to: Location = "device"
    """Where the pages go."""
    size: OptionalSize = None
    """Passed instead of the buffer's size, valid or not."""
    stream: Stream = ""
    """By default the legacy stream."""

    def lower(self, builder: Builder) -> list[Op]:
        view = builder.touch(self.prefetch, self.size)
        function = by_api(self.api, "cudaMemPrefetchAsync", "cuMemPrefetchAsync")
        where = _location(builder, function, self.to, self.api)
        builder.trace.transfers.append(Transfer(view, view))
        flags = (0,) if isinstance(where, Record) else ()
        return [Call(function, (view.address, view.size, where, *flags, builder.enqueue(self.stream, self.api)))]


class RangeAttribute(ApiStep, name="range_attribute"):
    """Calls `cudaMemRangeGetAttribute`."""

    observes = ("value",)

    range_attribute: Buffer
    """The buffer."""
    attribute: Annotated[str, one_of(RANGE_ATTRIBUTES)]
    """Of `accessed_by`, the first entry is observed."""
    size: OptionalSize = None
    """Passed instead of the buffer's size, valid or not."""
    data_size: Annotated[int, between(0, 64)] = 4
    """The size given for the answer."""

    def lower(self, builder: Builder) -> list[Op]:
        view, answer = builder.buffer(self.range_attribute), builder.variable("int", "answer")
        size = view.size if self.size is None else self.size
        function = by_api(self.api, "cudaMemRangeGetAttribute", "cuMemRangeGetAttribute")
        attribute = constant(RANGE_ATTRIBUTES[self.attribute], self.api)
        return [
            Call(function, (Out(answer.name), self.data_size, attribute, view.address, size)),
            Observe("value", answer, names=() if self.attribute == "read_mostly" else _LOCATION_NAMES),
        ]


class Attach(ApiStep, name="attach"):
    """Calls `cudaStreamAttachMemAsync`."""

    attach: Buffer
    """The buffer."""
    stream: Stream = ""
    """By default the legacy stream."""
    flags: Annotated[int, flags_of(ATTACH_FLAGS)] = ATTACH_FLAGS["single"].value
    """By default `single`. A number gives any bits."""
    size: Size = 0
    """0 means the whole allocation."""

    def lower(self, builder: Builder) -> list[Op]:
        function = by_api(self.api, "cudaStreamAttachMemAsync", "cuStreamAttachMemAsync")
        flags = flag_set(self.flags, ATTACH_FLAGS, self.api)
        address = builder.buffer(self.attach).address
        return [Call(function, (builder.enqueue(self.stream, self.api), address, self.size, flags))]
