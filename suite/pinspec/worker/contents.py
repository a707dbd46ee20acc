"""Writes and recognises buffer contents from the host."""

import ctypes
from functools import lru_cache

from pinspec.abi.contents import NUMBERED, period_of
from pinspec.worker.libraries import Word, libc

_TILE_SIZE = 1 << 18
_NAMED = [f"{kind} {number}" for kind in ("pattern", "ramp") for number in NUMBERED]


@lru_cache(maxsize=32)
def _tile(content: str) -> bytes:
    period = period_of(content)
    return period * (_TILE_SIZE // len(period))


def fill(address: int, size: int, content: str) -> None:
    tile = _tile(content)
    for offset in range(0, size, len(tile)):
        ctypes.memmove(address + offset, tile, min(len(tile), size - offset))


def holds(address: int, size: int, content: str) -> bool:
    tile = _tile(content)
    return not any(
        libc.memcmp(Word(address + offset), tile, Word(min(len(tile), size - offset)))
        for offset in range(0, size, len(tile))
    )


def identify(address: int, size: int) -> str:
    start = ctypes.string_at(address, min(size, 64))
    candidates = [str(start[0]), *_NAMED] if start else []
    likely = (content for content in candidates if start.startswith(period_of(content)[: len(start)]))
    return next((content for content in likely if holds(address, size, content)), "mixed")
