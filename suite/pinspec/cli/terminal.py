"""Messages for the person at the terminal."""

import sys

from pinspec.errors import printable


def say(message: str) -> None:
    """On standard error, so that tables and ids can be piped."""
    print(printable(message), file=sys.stderr, flush=True)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
