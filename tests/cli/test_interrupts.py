"""An interrupt ends a command wherever it lands."""

import signal
import time

import pytest
import typer

from pinspec.cli.interrupts import interruptible


class Interrupting:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)


def dropped():
    Interrupting()
    time.sleep(30)


def wrapped():
    try:
        signal.raise_signal(signal.SIGTERM)
    except KeyboardInterrupt:
        raise ImportError("a library could not start") from None


@pytest.mark.parametrize("work", [dropped, wrapped])
def test_an_interrupt_that_python_drops_or_wraps_still_ends_the_command(work, capsys):
    with pytest.raises(typer.Exit) as ended, interruptible("Stopped."):
        work()
    assert (ended.value.exit_code, capsys.readouterr().err) == (130, "Stopped.\n")


def test_another_error_is_not_taken_for_an_interrupt():
    with pytest.raises(ZeroDivisionError), interruptible("Stopped."):
        divmod(1, 0)
