"""The kinds of case that swing between two runs of one host, while the samples and processes of each run agree."""

import math

from pinspec.plan import Clock
from pinspec.results.format import Timing
from pinspec.results.turns import took_turns

_LONE, _CACHED, _SHORT = 1.9, 1.6, 1.28
"""The ratios of times that each kind reaches with no change of driver."""
_CACHED_SIZES = range(1 << 20, 64 << 20)
"""Less fits in a core's own cache, and more in none."""
_CPU_SHARE_OF_THE_LINK = 1 / 3
_SWING_SECONDS = 0.5e-6
"""Where a process's code and data happen to lie adds this to a call, however short it is."""


def peers_of(timing: Timing) -> Clock:
    """Traffic both ways depends on the load on the host's memory, as the host's clock does."""
    return "host" if timing.two_way else timing.clock


def least_alone(old: Timing, new: Timing) -> float:
    """The logarithm of the ratio that such a case must exceed to count without the others of its spec."""
    if took_turns(old, new):
        return 0
    if peers_of(old) == "host" and len(old.samples) == len(new.samples) == 1:
        return math.log(_LONE)
    # The CPU copies these bytes through a cache that it shares with the host's other tenants.
    if old.clock == "host" and old.bytes in _CACHED_SIZES and 0 < (old.link_share or 0) < _CPU_SHARE_OF_THE_LINK:
        return math.log(_CACHED)
    return math.log(min(1 + _SWING_SECONDS / min(old.seconds, new.seconds), _SHORT))
