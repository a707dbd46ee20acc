"""The account of a case that needs attention, for the terminal and for pytest."""

import shlex

from pinspec.errors import printable
from pinspec.results.files import Run
from pinspec.results.format import CaseRecord
from pinspec.results.verdicts import judge
from pinspec.runner.targets import Target
from pinspec.spec.loading import shown_path
from pinspec.spec.model import OPT_IN_TAGS, Case
from pinspec.spec.selection import command_name


def describe_failure(case: Case, record: CaseRecord, target: Target, run: Run) -> str:
    judgement, path = judge(record), shown_path(case.spec.path)
    lines = [f"{judgement.verdict}: {record.id} on runtime {run.header.environment.runtime}"]
    findings = [finding for finding in judgement.findings if finding.verdict in ("fail", "changed")]
    if record.first_try or not findings or record.error:
        lines.append(f"  {judgement.reason}")
    source = case.spec.record.text.split("\n")
    for finding in findings[:1]:
        step = finding.step
        lines += [
            f"  {path}:{step.line}: {source[step.line - 1].strip()}",
            f"  observed: {finding.observed}" + (f" from {', '.join(step.calls)}" if step.calls else ""),
            f"  expected: {finding.expected} ({finding.expectation.basis}, line {finding.expectation.line})",
        ]
    if len(findings) > 1:
        lines.append(f"  also unexpected: line {', '.join(str(finding.step.line) for finding in findings[1:])}")
    return printable("\n".join([*lines, f"  rerun:    {_rerun_command(case, target)}"]))


def _rerun_command(case: Case, target: Target) -> str:
    words = ["pinspec", "run", command_name(case)]
    for option, library in (("--runtime", target.runtime), ("--driver", target.driver)):
        if library:
            words += [option, str(library.path) if library.origin == "path" or not library.version else library.version]
    words += ["--device", target.gpu.uuid] if target.gpu else []
    words += ["--under", target.tool.name] if target.tool else []
    words += [word for tag in OPT_IN_TAGS if tag in case.spec.record.tags for word in ("--include", tag)]
    return shlex.join(words)
