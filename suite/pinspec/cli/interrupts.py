"""Ends a command on Control-C, or on the SIGTERM of a batch system."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from pinspec.cli.terminal import say

_INTERRUPTED = 130


@contextmanager
def interruptible(message: str) -> Iterator[None]:
    """During an import, Python may wrap an interrupt in another error, or drop it in a callback."""
    received: list[int] = []
    report = sys.unraisablehook

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def send_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt and received:
            threading.Timer(0.01, signal.pthread_kill, [threading.main_thread().ident, received[-1]]).start()
        else:
            report(dropped)

    ignored = signal.getsignal(signal.SIGINT) == signal.SIG_IGN  # As in a background job.
    earlier = {each: signal.signal(each, interrupt) for each in [signal.SIGTERM, *[signal.SIGINT] * (not ignored)]}
    sys.unraisablehook = send_again
    try:
        yield
    except BaseException:
        if not received:
            raise
        say(message)
        raise typer.Exit(_INTERRUPTED) from None
    finally:
        sys.unraisablehook = report
        for number, handler in earlier.items():
            signal.signal(number, handler)
