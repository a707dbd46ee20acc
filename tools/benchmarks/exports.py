"""Checks exported programs on a GPU: each must exit as pinspec's verdict says, and time what pinspec times.

python -m tools.benchmarks.exports build DIR [--arch sm_90] [--libcuda PATH]    needs nvcc, and no GPU
python -m tools.benchmarks.exports check DIR RESULT_FILE                        needs the GPU, and no nvcc
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from pinspec.cases.selection import find_cases
from pinspec.errors import PinspecError, printable
from pinspec.export.foresight import words
from pinspec.export.machines import machine_for
from pinspec.export.main import asks_tool
from pinspec.export.program import Program, export_case
from pinspec.lowering.case import Case
from pinspec.results.files import Run, read_run
from pinspec.results.format import CaseRecord, Environment
from pinspec.results.verdicts import judge
from pinspec.targets.choices import select_drivers, select_runtimes
from pinspec.targets.tools import find_tool, read_report
from tools.benchmarks.bundles import CHOICE, Built, build_all, read_manifest

EXIT_STATUSES = {"pass": 0, "noted": 0, "fail": 1, "changed": 1, "known": 1, "error": 2, "skip": 2}
TIMEOUT = 60


class Ending(NamedTuple):
    status: int
    output: str


def build(options: argparse.Namespace) -> int:
    machine = read_run(options.like).header.environment if options.like else machine_for()
    refusals: Counter[str] = Counter()
    specs = groupby(find_cases(options.spec), lambda case: case.spec.id)
    programs = [each for _, cases in specs for each in islice(_exported(list(cases), machine, refusals), options.cases)]
    for reason, number in refusals.most_common():
        print(printable(f"{number} not exported: {reason}"))
    for kind in [*sorted({each.job.case.kind for each in programs}), ""]:
        lengths = [each.source.count("\n") for each in programs if kind in ("", each.job.case.kind)]
        print(
            f"{len(lengths)} {kind or 'all'}: a median of {statistics.median(lengths):g} lines, at most {max(lengths)}"
        )
    built = build_all(programs, machine.runtime, options)
    print(f"{len(built)} of {len(programs)} compiled, {sum(x.place is None for x in built)} by their header's command")
    return int(len(built) < len(programs))


def _exported(cases: list[Case], machine: Environment, refusals: Counter[str]) -> Iterator[Program]:
    for case in cases:
        try:
            yield export_case(case, machine)
        except PinspecError as reason:
            refusals[str(reason).removeprefix(f"Cannot export {case.id}: ")] += 1


def check(options: argparse.Namespace) -> int:
    manifest, run = read_manifest(options.folder), read_run(options.result_file)
    if run.header.environment.runtime != manifest.runtime:
        raise PinspecError(
            f"The programs are for runtime {manifest.runtime} and {options.result_file} is of "
            f"{run.header.environment.runtime}; name a result file of {manifest.runtime}."
        )
    left_out = {each.case: reason for each in manifest.programs if (reason := _why_not(each, run, options))}
    programs = [each for each in manifest.programs if each.case not in left_out]
    with tempfile.TemporaryDirectory() as links:
        checker = _Checker(options, run, _library_path(run.header.environment, Path(links)))
        checker.check(programs)
    for reason, number in Counter(left_out.values()).items():
        print(f"{number} {reason}")
    return checker.report(programs)


def _why_not(program: Built, run: Run, options: argparse.Namespace) -> str:
    record = run.cases.get(program.case)
    if program.disruptive and not options.disruptive:
        return "left out as disruptive"
    if record is None or record.skipped:
        return "not recorded"
    return "changed since recorded" * (record.digest != program.digest)


def _library_path(recorded: Environment, links: Path) -> str:
    """So that the programs load the runtime and the driver of the recorded run."""
    runtime = select_runtimes([recorded.runtime])[0].path.absolute()
    major = recorded.runtime.partition(".")[0]
    for version in {major, f"{major}.0", recorded.runtime}:
        (links / f"libcudart.so.{version}").symlink_to(runtime)
    drivers = select_drivers([recorded.driver] if recorded.driver != recorded.kernel_driver else [])
    folders = [links, *(driver.path.parent for driver in drivers if driver), os.environ.get("LD_LIBRARY_PATH")]
    return os.pathsep.join(str(folder) for folder in folders if folder)


def disagreement(record: CaseRecord, ending: Ending) -> str:
    """Empty if the program ended as the verdict says, and after a surprise on the answer that pinspec got."""
    judgement = judge(record)
    for step in filter(asks_tool, record.steps):
        if (report := read_report(ending.output)) != step.observed:
            return f"the tool's report was {report}, and pinspec's {step.observed}"
    if ending.status != EXIT_STATUSES[judgement.verdict]:
        return f"the verdict is {judgement.verdict}, and the exit status {ending.status}"
    surprise = next((each for each in judgement.findings if EXIT_STATUSES[each.verdict]), None)
    if surprise and (said := re.search(r"(.*), BUT EXPECTED", ending.output)) and not record.timing:
        seen = [word for field, value in (surprise.step.observed or {}).items() for word in words(field, [value])]
        if not said[1].endswith(tuple(seen)):
            return f"pinspec's surprise was {surprise.observed}"
    return ""


class _Checker:
    """Each program has a process of its own, as it does for a user. Most of the time goes to their contexts."""

    def __init__(self, options: argparse.Namespace, run: Run, library_path: str) -> None:
        self._options, self._records = options, run.cases
        self._variables = os.environ | {"LD_LIBRARY_PATH": library_path}
        self._endings: dict[str, Ending] = {}

    def check(self, programs: list[Built]) -> None:
        started = time.monotonic()
        ordinary = [each for each in programs if not each.timed and not each.disruptive]
        phases = [
            ("ordinary", ordinary, self._options.jobs),
            ("timed", [each for each in programs if each.timed], 1),
            ("disruptive", [each for each in programs if each.disruptive], 1),
        ]
        for name, own, at_once in phases:
            with ThreadPoolExecutor(at_once) as threads:
                self._endings |= zip((each.case for each in own), threads.map(self._run, own), strict=True)
            # A context that another program made meanwhile may have stalled it.
            for each in filter(self._difference, own):
                print(printable(f"again, alone: {each.case}: {self._difference(each)}"), flush=True)
                self._endings[each.case] = self._run(each)
            print(f"{len(own)} {name}, done at {time.monotonic() - started:.0f} s", flush=True)

    def _difference(self, program: Built) -> str:
        return disagreement(self._records[program.case], self._endings[program.case])

    def _run(self, program: Built) -> Ending:
        tool = [] if program.under == "none" else find_tool(program.under).command
        variables = self._variables | {CHOICE: str(program.place)}
        if program.one_stream:
            variables["CUDA_DEVICE_MAX_CONNECTIONS"] = "1"
        command = [*tool, str(self._options.folder.absolute() / program.binary)]
        # A file, since a pipe would stay open for as long as a forked child hangs.
        with tempfile.TemporaryFile() as output:
            try:
                status = subprocess.run(
                    command, stdout=output, stderr=output, env=variables, timeout=TIMEOUT
                ).returncode
            except (OSError, subprocess.TimeoutExpired) as problem:
                return Ending(-1, str(problem))
            output.seek(0)
            return Ending(status, output.read().decode(errors="replace"))

    def report(self, programs: list[Built]) -> int:
        different = list(filter(self._difference, programs))
        for each in different:
            last = "\n    ".join(self._endings[each.case].output.splitlines()[-3:])
            print(printable(f"DIFFERENT: {each.case}: {self._difference(each)}\n    {last}"))
        statuses = Counter(self._endings[each.case].status for each in programs)
        print(f"{len(programs) - len(different)} of {len(programs)} agree with the verdict; exits: {dict(statuses)}")
        self._compare_times(programs)
        if self._options.outputs:
            texts = (f"== {case}: {ending.status}\n{ending.output}" for case, ending in self._endings.items())
            self._options.outputs.write_text("".join(texts), encoding="utf-8")
        return int(bool(different) or not programs)

    def _compare_times(self, programs: list[Built]) -> None:
        ratios: dict[str, list[float]] = {}
        for each in programs:
            printed = re.search(r"samples: (\S+) us", self._endings[each.case].output)
            if printed and (timing := self._records[each.case].timing):
                ratio = float(printed[1]) / 1e6 / timing.seconds
                group = "host clock, under 20 us" if timing.clock == "host" and timing.seconds < 20e-6 else timing.clock
                ratios.setdefault(group, []).append(ratio)
        for group, own in sorted(ratios.items()):
            print(
                f"{len(own)} timed ({group}): the program's time over pinspec's has a median of "
                f"{statistics.median(own):.3f}, from {min(own):.2f} to {max(own):.2f}; "
                f"{sum(0.9 <= ratio <= 1.1 for ratio in own)} are within 10%"
            )


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    building = commands.add_parser("build", help="export and compile every case")
    building.set_defaults(command=build)
    building.add_argument("folder", type=Path, metavar="DIR")
    building.add_argument("--spec", action="append", default=[], help="instead of the catalogue; repeatable")
    building.add_argument("--cases", type=int, help="how many of each spec (default all)")
    building.add_argument("--singly", type=int, default=12, help="how many to build by their header's command")
    building.add_argument("--arch", default="native", help="nvcc's -arch; with no GPU here, one like sm_90")
    building.add_argument("--libcuda", type=Path, help="a libcuda to link against, with no driver here")
    building.add_argument("--like", type=Path, metavar="RESULT_FILE", help="export for the target of this run")
    building.add_argument("--jobs", type=int, default=1, help="compilers at once (default 1)")
    checking = commands.add_parser("check", help="run the programs and compare with a result file")
    checking.set_defaults(command=check)
    checking.add_argument("folder", type=Path, metavar="DIR")
    checking.add_argument("result_file", type=Path, metavar="RESULT_FILE")
    checking.add_argument("--disruptive", action="store_true", help="also run those that fault the GPU")
    checking.add_argument("--outputs", type=Path, metavar="PATH", help="keep what the programs printed")
    checking.add_argument("--jobs", type=int, default=4, help="processes at once (default 4)")
    options = parser.parse_args(arguments)
    try:
        return int(options.command(options))
    except PinspecError as error:
        print(printable(str(error)), file=sys.stderr)
        return error.status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
