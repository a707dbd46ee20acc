"""Compiles exported programs many to a binary, each in a namespace, since nvcc takes seconds to start on a file."""

import argparse
import hashlib
import re
import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from pinspec.errors import PinspecError
from pinspec.export.program import Program
from pinspec.export.text import identifiers

CHOICE = "EXPORTED_PROGRAM"
"""The variable that holds the place of the program for a bundle to run. A second process inherits it."""
_MANIFEST = "manifest.json"
_BUNDLE_SIZE = 80
_INCLUDE = re.compile(r"^#ifndef \w+\n#include .*\n#endif$|^#include .*$", re.MULTILINE)
_DISPATCH = """
#include <cstdlib>
int main() {
  void (*programs[])() = {%s};
  programs[atoi(getenv("%s"))]();
}
"""


class Built(msgspec.Struct):
    case: str
    digest: str
    binary: str
    place: int | None
    """In its bundle. None if the command in its header built it."""
    under: str
    one_stream: bool
    timed: bool
    disruptive: bool


class Manifest(msgspec.Struct):
    runtime: str
    programs: list[Built]


def bundle(programs: Sequence[Program]) -> str:
    includes = dict.fromkeys(line for each in programs for line in _INCLUDE.findall(each.source))
    bodies = (_INCLUDE.sub("", each.source).replace("\nint main() {", "\nvoid program() {") for each in programs)
    spaces = [f"namespace p{place} {{\n{body}}}" for place, body in enumerate(bodies)]
    listed = ", ".join(f"p{place}::program" for place in range(len(programs)))
    dispatch = _DISPATCH % (listed, CHOICE)
    # What stands in for a missing macro comes after the header that may have it.
    return "\n".join([*sorted(includes, key=lambda line: line.startswith("#ifndef")), *spaces, dispatch])


def build_all(programs: list[Program], runtime: str, options: argparse.Namespace) -> list[Built]:
    sample = programs[:: -(-len(programs) // options.singly)] if options.singly else []
    apart = {id(each) for each in programs if each.job.case.under != "none" or "__managed__" in each.source}
    apart |= set(map(id, sample))
    groups = [([each], False) for each in programs if id(each) in apart]
    for timed in (True, False):
        alike = [each for each in programs if id(each) not in apart and bool(each.job.measurement) == timed]
        size = _BUNDLE_SIZE // (1 + timed)
        groups += [(alike[start : start + size], True) for start in range(0, len(alike), size)]
    with ThreadPoolExecutor(options.jobs) as threads:
        largest_first = sorted(groups, key=lambda group: not group[1])
        built = [each for own in threads.map(lambda group: _compile(*group, options), largest_first) for each in own]
    (options.folder / _MANIFEST).write_bytes(msgspec.json.encode(Manifest(runtime, built)))
    return built


def _compile(programs: list[Program], bundled: bool, options: argparse.Namespace) -> list[Built]:
    """A folder is named after all that went into it, so a binary that exists is up to date."""
    source, command = programs[0].source, shlex.split(programs[0].build)
    if bundled:
        flags = dict.fromkeys(option for each in programs for option in each.options)
        source = bundle(programs)
        command = [*command[: len(command) - len(programs[0].options)], *flags, "-cudart", "shared", "-Xlinker", "-s"]
    changes = {"-arch=native": f"-arch={options.arch}"} | (
        {"-lcuda": f"-Xlinker={options.libcuda}"} if options.libcuda else {}
    )
    command = [changes.get(word, word) for word in command]
    folder: Path = options.folder / _checksum([*command, source])
    if not (folder / "repro").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "repro.cu").write_text(source, encoding="utf-8")
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if said := done.stdout + done.stderr:
            print(f"In {folder}:\n{said}", end="", flush=True)
        if done.returncode:
            return []
    return [_describe(each, f"{folder.name}/repro", place if bundled else None) for place, each in enumerate(programs)]


def _checksum(texts: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]


def _describe(program: Program, binary: str, place: int | None) -> Built:
    job, case, plan = program.job, program.job.case, program.job.plan
    assert plan is not None
    streams = set(identifiers(program.source)) & {"cudaStream_t", "cudaStreamPerThread", "CU_STREAM_PER_THREAD"}
    return Built(
        case.id,
        case.digest,
        binary,
        place,
        case.under,
        one_stream=not (streams or plan.needs_quiet or job.measurement),
        timed=job.measurement is not None,
        disruptive=job.disruptive,
    )


def read_manifest(folder: Path) -> Manifest:
    if not (folder / _MANIFEST).exists():
        raise PinspecError(f"{folder} has no {_MANIFEST}; run `build {folder}` first.")
    return msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=Manifest)
