"""What a buffer can be filled with: one byte, a position-dependent pattern, or a ramp of floats."""

from array import array
from collections.abc import Iterator
from functools import cache

# Both periods are prime, so data that lands a page or a chunk off never looks right.
PATTERN_PERIOD = 65521
RAMP_PERIOD = 1021
PATTERN_SHIFT = 7919
NUMBERED = range(1, 10)
POISON = 0xEE
"""No pattern holds this byte, so a destination that was never written cannot pass."""
TELLING_BYTES = 64
"""No two contents start alike for this long."""
_NAMED = [f"{kind} {number}" for kind in ("pattern", "ramp") for number in NUMBERED]


@cache
def _first_pattern() -> bytes:
    return bytes([(index * 2654435761 >> 16) & 127 for index in range(PATTERN_PERIOD)])


@cache
def period_of(content: str) -> bytes:
    """The bytes that repeat to make `7`, `pattern 2` or `ramp 3`."""
    kind, _, number = content.rpartition(" ")
    if kind == "pattern":
        shift = int(number) * PATTERN_SHIFT % PATTERN_PERIOD
        return _first_pattern()[shift:] + _first_pattern()[:shift]
    if kind == "ramp":
        return array("f", range(0, RAMP_PERIOD * int(number), int(number))).tobytes()
    return bytes([int(number)])


def contents_starting(start: bytes) -> Iterator[str]:
    """In the order in which a `read` prefers them."""
    candidates = [str(start[0]), *_NAMED] if start else []
    return (content for content in candidates if _start_of(content, len(start)) == start)


def name_when_read(content: str, size: int) -> str:
    """Another name if the buffer is too short to tell the two apart, as one byte of a pattern is also that byte."""
    if content in _NAMED and size < TELLING_BYTES:
        return next(contents_starting(_start_of(content, size)), content)
    return content


def _start_of(content: str, size: int) -> bytes:
    return (period_of(content)[:size] * size)[:size]
