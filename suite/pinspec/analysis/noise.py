"""Whether timings differ by enough to matter, and by more than noise explains: alone, by spec, or as a whole run."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, median, quantiles
from typing import Literal, NamedTuple

from pinspec.analysis.controls import explained_by_host
from pinspec.analysis.histories import grouped
from pinspec.analysis.swings import least_alone, peers_of
from pinspec.plan import Clock
from pinspec.results.format import CaseRecord, Timing
from pinspec.results.turns import FEWEST_TO_DECIDE, paired_shifts, scatter, took_turns, typical

SpeedVerdict = Literal["same", "inconclusive", "undecided", "slower", "faster", "host"]
"""With `host`, the controls moved by enough to explain the change."""
Scope = Literal["run", "spec", "case"]


class _Bar(NamedTuple):
    """What a change must clear."""

    spreads: float
    """However many cases there are, since they drift together."""
    large: float
    """A ratio of times that must not pass in silence if it exceeds the noise, even on a shared GPU."""
    huge: float
    """One that must not, whatever the noise."""


_WHOLE_RUN, _PART, _ALONE = _Bar(1.05, 1.1, 1.1), _Bar(2.0, 1.25, 1.45), _Bar(0, 1.5, 1.9)
_SPREADS_FOR_ONE = 5.0
"""A comparison tests hundreds of cases, and their noise has long tails."""
_MIDDLING_SPREAD: dict[Clock, float] = {"host": 0.035, "device": 0.025}
"""A run's usual spread is drawn halfway to this, since the worst noise between runs grows only as the root of it."""
_LEAST_SHARE = 0.6
"""Of a spread between processes, which is what the median and the fastest of three still differ by."""
_LONE_SPREADS = 1.8
"""A moment's load moves all the samples of a lone process."""
_DRIFTS_FOR_ONE = 2.0
"""When load moves a whole run a little, it moves the cases that feel it most about this many times as far."""
_DEVIATIONS_PER_QUARTILE_RANGE = 0.74
_PAIRED_SHARE = 0.6
"""Of the usual bar. A doubtful pair of targets is sampled until a long tail would have shown."""
_FEWEST_SPECS_OF_A_RUN = 4
_FEWEST_PEERS = 8
_ASSUMED_SPREAD: dict[Clock, float] = {"host": 0.045, "device": 0.012}
"""For a run of too few cases to show its own. These are the spreads of a quiet machine."""


class SpeedChange(NamedTuple):
    outcome: SpeedVerdict
    ratio: float
    """The new time over the old."""
    scope: Scope = "case"
    """What it was judged together with."""
    together: float = 1
    """The median ratio of those cases."""
    host: float = 1
    """The ratio that the host's own speed would explain."""


class _Side(NamedTuple):
    timing: Timing
    levels: list[float]
    """The logarithm of each process's median, or of the ends of a lone one's interval."""
    spread: float | None
    """Their standard deviation, which one process does not have."""
    unsteadiness: float
    """That of the samples within a process. Unsteady cases are the ones that move far between runs."""


class _Shift(NamedTuple):
    """Logarithms of ratios, so 0.01 is 1%. For several cases, each is the median of theirs."""

    size: float
    sure: float
    """No more than the fastest processes moved, since noise only ever slows a process."""
    seen: float
    """The size, less as far as the sides' processes overlap."""
    spread: float
    shared: float
    """1 if the slower side had to share the GPU."""

    def beyond(self, size: float) -> "_Shift":
        """What is left once a shift of this size, in the same direction, is accounted for."""
        left, sure, seen = (median([0, each, each - size]) for each in (self.size, self.sure, self.seen))
        return self._replace(size=left, sure=sure, seen=seen)


TimedPair = tuple[CaseRecord, Timing, Timing]
"""A case, with its old and its new timing on one clock."""


def timed_pairs(old: Mapping[str, CaseRecord], new: Mapping[str, CaseRecord]) -> list[TimedPair]:
    """The cases in which both sides timed the same work on the same clock."""
    return [
        (case, was.timing, case.timing)
        for name, case in new.items()
        if case.timing and (was := old.get(name)) and was.timing
        if (was.digest, was.timing.clock) == (case.digest, case.timing.clock)
    ]


def speed_changes(pairs: Sequence[TimedPair], threshold: float) -> dict[str, SpeedChange]:
    """By each case's id. `threshold` is the least change that matters, as a fraction of the shorter time."""
    sides = {case.id: (_side(old), _side(new)) for case, old, new in pairs}
    usual, least = _usual_spreads(sides.values()), math.log1p(threshold)
    shifts = {name: _shift(old, new, usual[peers_of(new.timing)]) for name, (old, new) in sides.items()}
    drifts, timings = _drifts(shifts, pairs, least), {case.id: (old, new) for case, old, new in pairs}
    moved = {name: shift for name, shift in shifts.items() if abs(shift.size) > least}
    found: dict[str, SpeedChange] = {}
    for scope, bar, names in _groups(pairs, shifts, moved) if moved else ():
        all_of = _Shift(*map(median, zip(*map(shifts.__getitem__, names), strict=True)))
        noise = all_of.spread * max(_SPREADS_FOR_ONE / math.sqrt(len(names)), bar.spreads)
        if scope != "run":
            drift = median(drifts.get(name, 0) for name in names)
            noise += _DRIFTS_FOR_ONE * max(math.copysign(1, all_of.size) * drift, 0)
        swing = least_alone(*timings[names[0]]) if scope == "case" else 0
        if abs(all_of.size) <= least or not (outcome := _outcome(all_of, max(noise, swing), bar)):
            continue
        if host := explained_by_host([timings[name] for name in names], all_of.size):
            # Whatever the cause, a whole run that is much slower needs attention.
            grave = scope == "run" and all_of.size > math.log(_PART.large)
            outcome = _outcome(all_of.beyond(host), max(noise, least), bar) or ("undecided" if grave else "host")
        # A case that hardly moved is no part of it, or accepting the others would not settle the matter.
        members = [name for name in names if name in moved and moved[name].size / all_of.size >= 0.5]
        # What only moved with the rest of its run or spec is told as part of that.
        wider = median(math.log(found[name].together) if name in found else 0 for name in members)
        if not wider or (outcome != "host" and _outcome(all_of.beyond(wider), max(noise, least), bar)):
            rest = scope, math.exp(all_of.size), math.exp(host)
            found |= {name: SpeedChange(outcome, math.exp(moved[name].size), *rest) for name in members}
    return {
        name: found.get(name) or SpeedChange("inconclusive" if name in moved else "same", math.exp(shift.size))
        for name, shift in shifts.items()
    }


def _groups(
    pairs: Sequence[TimedPair], shifts: Mapping[str, _Shift], moved: Iterable[str]
) -> Iterator[tuple[Scope, _Bar, list[str]]]:
    """The widest first. The clocks stay apart, as a change often shows on only one."""
    for on_clock in grouped(pairs, lambda pair: pair[2].clock):
        specs = [[case.id for case, *_ in own] for own in grouped(on_clock, lambda pair: pair[0].spec)]
        if len(specs) >= _FEWEST_SPECS_OF_A_RUN:
            run = sorted((name for names in specs for name in names), key=lambda name: shifts[name].size)
            yield "run", _WHOLE_RUN, run
            # A change may touch only some cases of each spec, such as the small sizes.
            yield "run", _PART, run[len(run) // 2 :]
        yield from (("spec", _PART, names) for names in specs if len(names) > 1)
    yield from (("case", _ALONE, [name]) for name in moved)


def _outcome(shift: _Shift, noise: float, bar: _Bar) -> SpeedVerdict | None:
    if abs(shift.sure) > noise and not shift.shared:
        return "slower" if shift.size > 0 else "faster"
    return "undecided" if shift.seen > math.log(bar.large) and shift.size > min(noise, math.log(bar.huge)) else None


def _side(timing: Timing) -> _Side:
    levels = sorted(math.log(median(samples)) for samples in timing.samples)
    # Of many processes, a few may be lucky or unlucky.
    trimmed = len(levels) // 4 * (len(levels) >= FEWEST_TO_DECIDE)
    levels = levels[trimmed : len(levels) - trimmed]
    unsteadiness = fmean(map(_deviation, timing.samples))
    if len(levels) == 1:
        return _Side(timing, [math.log(timing.low), math.log(timing.high)], None, unsteadiness)
    spread = math.dist(levels, [fmean(levels)] * len(levels)) / math.sqrt(len(levels) - 1)
    return _Side(timing, levels, spread, unsteadiness)


def _deviation(samples: Sequence[float]) -> float:
    low, _, high = quantiles(samples, method="inclusive") if len(samples) > 1 else (1, 1, 1)
    return _DEVIATIONS_PER_QUARTILE_RANGE * math.log(high / low)


def _shift(old: _Side, new: _Side, usual: float) -> _Shift:
    if took_turns(old.timing, new.timing):
        return _paired_shift(paired_shifts(old.timing.samples, new.timing.samples))
    size, before, after = math.log(new.timing.seconds / old.timing.seconds), old.levels, new.levels
    sure = median([0, size, min(after) - min(before)])
    gap = median([0, min(after) - max(before), max(after) - min(before)])
    own = _LEAST_SHARE * math.hypot(old.spread or 0, new.spread or 0) / math.sqrt(2)
    spread = max(own, math.hypot(usual, max(old.unsteadiness, new.unsteadiness)))
    spread *= _LONE_SPREADS if None in (old.spread, new.spread) else 1
    # The median of many processes is no accident.
    seen = size if len(new.timing.samples) >= FEWEST_TO_DECIDE else fmean([size, sure, gap])
    return _Shift(size, sure, seen, spread, (new if size > 0 else old).timing.gpu_shared)


def _paired_shift(shifts: Sequence[float]) -> _Shift:
    """A neighbour or a drift reaches both sides alike, so each further pair of processes adds to the certainty."""
    least = _ASSUMED_SPREAD["device" if len(shifts) >= FEWEST_TO_DECIDE else "host"]
    size, spread = typical(shifts), _PAIRED_SHARE * math.hypot(scatter(shifts), least) / math.sqrt(len(shifts))
    return _Shift(size, size, size, spread, 0)


def _drifts(shifts: Mapping[str, _Shift], pairs: Sequence[TimedPair], most: float) -> dict[str, float]:
    """For each case, how far its peers moved in the median. Beyond `most`, that is a finding of its own."""
    found: dict[str, float] = {}
    for peers in grouped((pair for pair in pairs if not took_turns(*pair[1:])), lambda pair: peers_of(pair[2])):
        if len({case.spec for case, *_ in peers}) >= _FEWEST_SPECS_OF_A_RUN:
            names = [case.id for case, *_ in peers]
            found |= dict.fromkeys(names, median([-most, median(shifts[name].size for name in names), most]))
    return found


def _usual_spreads(pairs: Iterable[tuple[_Side, _Side]]) -> dict[Clock, float]:
    """Where a run's other cases scatter, one whose processes agree was only lucky.

    It comes from within each side, so no change between the sides can pass for noise.
    """
    usual = dict.fromkeys(_ASSUMED_SPREAD, 0.0)
    for run in zip(*pairs, strict=True):
        for peers, assumed in _ASSUMED_SPREAD.items():
            spreads = [each.spread for each in run if each.spread is not None and peers_of(each.timing) == peers]
            usual[peers] = max(usual[peers], quantiles(spreads)[-1] if len(spreads) >= _FEWEST_PEERS else assumed)
    return {peers: max(math.sqrt(each * _MIDDLING_SPREAD[peers]), _LEAST_SHARE * each) for peers, each in usual.items()}
