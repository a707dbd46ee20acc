"""What a buffer can be filled with: one byte, a position-dependent pattern, or a ramp of floats."""

from array import array
from functools import cache

# Both periods are prime, so data that lands a page or a chunk off never looks right.
PATTERN_PERIOD = 65521
RAMP_PERIOD = 1021
PATTERN_SHIFT = 7919
NUMBERED = range(1, 10)
POISON = 0xEE
"""No pattern holds this byte, so a destination that was never written cannot pass."""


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
