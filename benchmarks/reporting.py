"""Times `pinspec report` on a made-up cluster: copies of one real run, each with its own label and its own noise.

python benchmarks/reporting.py [RESULT...] [--files 200 --files 2000]

With --repeats, the results are instead runs of one target. Each is compared with each, to count false alarms, and
again with its times made 10% longer, to see how many cases show that.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import permutations
from pathlib import Path
from typing import get_args

import msgspec
from msgspec.structs import replace
from tabulate import tabulate

from pinspec.report.compare.speed import Outcome, Yardstick
from pinspec.report.targets import Target, merge_runs
from pinspec.results.files import RECORDED, Run, read_runs
from pinspec.results.format import FORMAT, CaseRecord, End, Header

REPORTS = (("--table", "summary"), ("--format", "md"), ("--table", "throughput", "--long", "--format", "csv"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="*", type=Path, default=[RECORDED])
    parser.add_argument("--files", type=int, action="append")
    parser.add_argument("--repeats", action="store_true")
    arguments = parser.parse_args()
    runs = read_runs(arguments.results)
    if arguments.repeats:
        count_alarms(runs)
    else:
        time_reports(max(merge_runs(runs), key=lambda target: len(target.cases)), arguments.files or [200, 2000])


def count_alarms(runs: list[Run]) -> None:
    outcomes: Counter[tuple[str, float, str]] = Counter()
    for old, new in permutations(runs, 2):
        yardstick = Yardstick.for_runs(0.05, old.cases.values(), new.cases.values())
        for name in old.cases.keys() & new.cases.keys():
            before, after = old.cases[name].timing, new.cases[name].timing
            if before and after and old.cases[name].digest == new.cases[name].digest:
                for factor in (1.0, 1.1):
                    slowed = replace(after, seconds=after.seconds * factor)
                    outcomes[after.clock, factor, yardstick.compare(before, slowed).outcome] += 1
    print(f"{len(runs) * (len(runs) - 1)} comparisons")
    names = get_args(Outcome)
    rows = [[*key, *(outcomes[*key, name] for name in names)] for key in sorted({key[:2] for key in outcomes})]
    print(tabulate(rows, ["clock", "times scaled by", *names]))


def time_reports(model: Target, sizes: list[int]) -> None:
    print(f"{len(model.cases)} cases a file, {sum(bool(case.timing) for case in model.cases.values())} of them timed")
    rows = []
    for files in sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_cluster(model, files, Path(folder))
            os.sync()  # Or the reports would be timed while the kernel writes the files out.
            for options in REPORTS:
                median = sorted(time_report(folder, options) for _ in range(3))[1]
                rows.append([files, " ".join(options), *median])
    print(tabulate(rows, ["files", "options", "seconds", "peak MiB"], floatfmt=".2f"))


def write_cluster(model: Target, files: int, folder: Path) -> None:
    encode, noise = msgspec.json.Encoder().encode_lines, random.Random(0)
    untimed = encode([*model.specs.values(), *(case for case in model.cases.values() if not case.timing)])
    for node in range(files):
        header = Header(FORMAT, "0", model.started, model.environment, len(model.cases), f"node{node}")
        timed = [with_noise(case, noise.gauss(1, 0.01)) for case in model.cases.values() if case.timing]
        (folder / f"node{node}.jsonl").write_bytes(encode([header]) + untimed + encode([*timed, End(1)]))


def with_noise(case: CaseRecord, factor: float) -> CaseRecord:
    """No two nodes write the same timed line, and copies that did would flatter the reader's cache."""
    assert case.timing is not None
    return replace(case, timing=replace(case.timing, seconds=float(f"{case.timing.seconds * factor:.6g}")))


def time_report(folder: str, options: tuple[str, ...]) -> tuple[float, int]:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "pinspec", "report", folder, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"pinspec report {' '.join(options)} failed.")
    return time.perf_counter() - started, usage.ru_maxrss >> 10


if __name__ == "__main__":
    main()
