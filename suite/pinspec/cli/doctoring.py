"""`pinspec doctor`."""

from contextlib import ExitStack
from enum import StrEnum
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from pinspec.cli.interrupts import interruptible
from pinspec.errors import writing
from pinspec.runner.options import HELP, Options

_CASE_TIMEOUT = 10.0
"""The longest case takes well under a second."""


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def doctor(
    device: Annotated[list[str] | None, typer.Option(metavar="GPU", help=HELP["device"])] = None,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False, help="Of the output.")] = Format.TEXT,
    runtime: Annotated[str, typer.Option(metavar="VERSION", help="A CUDA runtime: a version or a path.")] = "",
    driver: Annotated[str, typer.Option(metavar="VERSION", help="A user-mode driver: a version or a path.")] = "",
    reference: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Results of a sound node, in place of the recorded runs.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the result files in this folder.")] = None,
    host_memory: Annotated[str, typer.Option(metavar="SIZE", help=HELP["host_memory"])] = "",
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.001, max=86400, help="Give up on a GPU after this long.")
    ] = 45.0,
) -> None:
    """Say in a few seconds whether this node's path from host memory to the GPU is healthy, and if not why.

    \b
    pinspec doctor
    pinspec doctor --device all --format json

    Exits with 0 if it is healthy, 1 if broken, 3 if that could not be told, 4 if degraded, and 5 if degraded only by
    other work on the GPU or the host.
    """
    from tempfile import TemporaryDirectory

    from pinspec.doctor.diagnosis import diagnose, worst
    from pinspec.doctor.examination import examine
    from pinspec.doctor.output import as_json, as_text, node_line
    from pinspec.results.files import RECORDED, read_runs

    known_runs = cache(partial(read_runs, [reference or RECORDED], samples=False))
    if reference:
        known_runs()  # So that a bad path is refused before the GPU is used.
    diagnoses = []
    with interruptible("Interrupted."), ExitStack() as stack:
        with writing(Path("a temporary folder"), "set TMPDIR to a writable one"):
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="pinspec-")))
        targets = ([runtime] if runtime else (), [driver] if driver else (), device or ())
        options = Options(*targets, out=out or folder, host_memory=host_memory, timeout=_CASE_TIMEOUT)
        for readings in examine(options, known_runs, timeout):
            diagnoses.append(diagnose(readings))
            if form is Format.TEXT:
                print("\n" * (len(diagnoses) > 1) + as_text(diagnoses[-1]))
    if form is Format.JSON:
        print(as_json(diagnoses))
    elif len(diagnoses) > 1:
        print(f"\n{node_line(diagnoses)}")
    raise typer.Exit(worst(each.status for each in diagnoses))
