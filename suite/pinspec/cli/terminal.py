"""Messages for the person at the terminal."""

import io
import os
import sys
from typing import Any

from pinspec.errors import PinspecError, printable


class _Outlet(io.FileIO):
    """After the first failure it writes to nowhere, so that Python's last flush has nothing to complain of."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if isinstance(error, BrokenPipeError) or self.fileno() == 2:
                return len(data)
            raise PinspecError(f"Cannot write the output: {error.strerror}.") from None


def outlive_readers() -> None:
    """Keeps `| head` from cutting a run short, or from turning its status into that of a failed case."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) and stream is getattr(sys, f"__{name}__"):
            buffer = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(buffer, stream.encoding, "backslashreplace", line_buffering=True))


def say(message: str) -> None:
    """On standard error, so that tables and ids can be piped."""
    print(printable(message), file=sys.stderr, flush=True)
