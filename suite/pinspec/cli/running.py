"""`pinspec run`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pinspec.cli.comparing import USUAL_THRESHOLD, Accept, Against, Threshold
from pinspec.cli.interrupts import interruptible
from pinspec.cli.specs import Include, OnlyKind, Specs, Where
from pinspec.errors import PinspecError
from pinspec.runner.options import HELP, Options

_BASELINE_HELP = (
    "Compare with these result files, or with `recorded`. Cases that seem slower are measured again until that is sure."
)


def run(
    specs: Specs = None,
    where: Where = None,
    only: OnlyKind = None,
    include: Include = None,
    runtime: Annotated[list[str] | None, typer.Option(metavar="VERSION", help=HELP["runtime"])] = None,
    driver: Annotated[list[str] | None, typer.Option(metavar="VERSION", help=HELP["driver"])] = None,
    device: Annotated[list[str] | None, typer.Option(metavar="GPU", help=HELP["device"])] = None,
    under: Annotated[str, typer.Option(metavar="TOOL", help=HELP["under"])] = "",
    out: Annotated[Path, typer.Option(metavar="DIR", help=HELP["out"])] = Options.out,
    label: Annotated[str, typer.Option(metavar="NAME", help=HELP["label"])] = "",
    isolate: Annotated[bool, typer.Option("--isolate", help=HELP["isolate"])] = False,
    shuffle: Annotated[int | None, typer.Option(metavar="SEED", help=HELP["shuffle"])] = None,
    strict: Annotated[bool, typer.Option("--strict", help=HELP["strict"])] = False,
    require_all: Annotated[bool, typer.Option("--require-all", help=HELP["require_all"])] = False,
    resume: Annotated[bool, typer.Option("--resume", help=HELP["resume"])] = False,
    host_memory: Annotated[str, typer.Option(metavar="SIZE", help=HELP["host_memory"])] = "",
    scratch: Annotated[Path | None, typer.Option(metavar="DIR", help=HELP["scratch"])] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.001, max=86400, help=HELP["timeout"])
    ] = Options.timeout,
    baseline: Annotated[Path | None, typer.Option(metavar="OLD", help=_BASELINE_HELP)] = None,
    threshold: Threshold = USUAL_THRESHOLD,
    accept: Accept = None,
) -> None:
    """Run specs on the GPU, write result files and print tables.

    \b
    pinspec run
    pinspec run register/same-page --runtime 11.8 --runtime 13.0
    pinspec run --baseline before/ --out after/
    pinspec run my-specs/ --only conformance --strict --require-all
    """
    from pinspec.runner.engine import HOW_TO_RESUME, Engine

    if not baseline and (accept or threshold != USUAL_THRESHOLD):
        raise PinspecError("--accept and --threshold are for a comparison; add --baseline OLD.")
    targets = (runtime or (), driver or (), device or (), under)
    options = Options(*targets, out, label, isolate, shuffle, resume, host_memory, scratch, timeout)
    with interruptible(f"Interrupted. {HOW_TO_RESUME}"), closing(Engine(options)) as engine:
        # Only now, so that the first worker makes its context while all this loads.
        from pinspec.cases.selection import Filter
        from pinspec.cli.progress import follow

        against = Against(baseline, threshold, accept) if baseline else None
        status = follow(engine, specs or [], Filter(where or (), only, include or ()), strict, require_all, against)
    raise typer.Exit(status)
