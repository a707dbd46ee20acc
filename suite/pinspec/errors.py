"""Failures that users see as one sentence and an exit status, never as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class PinspecError(Exception):
    """Bad usage or a bad file."""

    status = 2


class TargetError(PinspecError):
    """There is no usable GPU, driver or runtime."""

    status = 3


@contextmanager
def writing(path: Path, advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PinspecError(f"Cannot write {path}: {error.strerror}{advice and f'; {advice}'}.") from None


def printable(text: str) -> str:
    """Spells out the characters with which someone else's text could drive a terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)
