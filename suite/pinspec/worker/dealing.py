"""Carries out a `Deal`."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import chain

from pinspec.plan import Deal, Observation, Op, Piece, Turn, going_round
from pinspec.worker.calls import Action
from pinspec.worker.frame import Frame


class Dealer:
    def __init__(self, deal: Deal, frame: Frame, prepare: Callable[[Sequence[Op]], Action]) -> None:
        self._cells, self._prepare = frame.cells, prepare
        self._source, self._target = frame.evaluator(deal.source), frame.evaluator(deal.target)
        count = len(deal.threads)
        self._shared = (*deal.pieces[count:], *[None] * count)  # Each thread stops at a None of its own.
        self._left: deque[Piece | None] = deque()
        self.threads = list(map(self._thread, deal.pieces, deal.threads))

    def refill(self, _: Observation) -> None:
        self._left = deque(self._shared)

    def _thread(self, first: Piece, turns: Sequence[Turn]) -> Action:
        cells, prepare = self._cells, self._prepare
        prepared = [
            (cells[turn.source], cells[turn.target], cells[turn.size], prepare(turn.ops), prepare(turn.closing))
            for turn in turns
        ]

        def run(observed: Observation) -> None:
            from_start, to_start = self._source(), self._target()
            pieces = chain([first], iter(self._left.popleft, None))
            for (offset, length), turn in zip(pieces, going_round(prepared), strict=False):
                source, target, size, action, closing = turn
                source.value, target.value, size.value = from_start + offset, to_start + offset, length
                action(observed)
            closing(observed)

        return run
