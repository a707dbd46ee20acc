"""Loads one spec file into validated cases."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from pinspec.errors import PinspecError
from pinspec.results.format import SpecRecord
from pinspec.spec import matrix
from pinspec.spec.checks import check_names, find_reference
from pinspec.spec.lowering import lower_case
from pinspec.spec.model import Case, Setting, Spec, SpecFile
from pinspec.spec.reading import MOST_BYTES, read_yaml
from pinspec.steps.base import Step
from pinspec.steps.builder import Site
from pinspec.steps.fields import several
from pinspec.steps.located import Mistake, Node, Table, Text, quote, suggest, validate
from pinspec.steps.registry import read_step

MOST_STEPS = 200
T = TypeVar("T")


def load_spec(path: Path, spec_id: str) -> Spec:
    with blaming(path):
        text = _read_text(path)
        document = read_yaml(text)
        given = validate(SpecFile, document, "a spec")
        assert isinstance(document, Table)
        record = SpecRecord(spec_id, given.title, given.basis, text, given.about, given.sources, given.tags)
        spec = Spec(path, record)
        spec.cases = list(_cases(spec, given, document))
        check_names(spec)
    for case in spec.cases:
        with blaming(path, case):
            job = lower_case(case, Site())
            if job.measurement and job.measurement.relative_to:
                case.reference = find_reference(case, job.measurement.relative_to)
    return spec


@contextmanager
def blaming(path: Path, case: Case | None = None) -> Iterator[None]:
    """Turns a mistake into the message that users see."""
    try:
        yield
    except Mistake as mistake:
        which = f" (In case {case.selector}.)" if case and case.parameters else ""
        raise PinspecError(f"{shown_path(path)}:{mistake.line or 1}: {mistake}{which}") from None


def shown_path(path: Path) -> Path:
    with suppress(ValueError):
        return path.relative_to(Path.cwd())
    return path


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Mistake(f"a spec may have {MOST_BYTES >> 10} KiB, and this file has more; split it.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Mistake(f"cannot read the file: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Mistake("the file is not UTF-8; save it in that encoding.", line) from None


class _Template(Generic[T]):
    """Reads a piece of YAML once for each combination of the parameters that it uses."""

    def __init__(self, node: Node, read: Callable[[Node], T]) -> None:
        self.uses = list(matrix.references(node))
        self._names = sorted({name for name, _ in self.uses})
        self._node, self._read = node, read
        self._read_for: dict[tuple[str | None, ...], T] = {}

    def fill(self, parameters: matrix.Parameters, shown: dict[str, str]) -> T:
        key = tuple([shown.get(name) for name in self._names])
        if key not in self._read_for:
            self._read_for[key] = self._read(matrix.substitute(self._node, parameters) if key else self._node)
        return self._read_for[key]


def _cases(spec: Spec, given: SpecFile, document: Table) -> Iterator[Case]:
    written = Table(
        document.line, ((key, node) for key, node in document.items() if key in Setting.model_fields and node)
    )
    setting = _Template(written, lambda node: validate(Setting, node, "a spec"))
    steps: list[_Template[Step]] = [_Template(node, read_step) for node in _step_nodes(given, document)]
    uses = [*setting.uses, *(use for step in steps for use in step.uses)]
    combinations = matrix.expand(given.matrix or Table(1), uses)
    names = {name: None for parameters in combinations for name in parameters}
    for name, _ in uses:
        if name not in names:
            raise Mistake(f"the matrix has no parameter {quote(name)}; {suggest(name, names)}", name.line)
    seen: set[str] = set()
    for parameters in combinations:
        shown = {name: matrix.show(value) for name, value in parameters.items()}
        chosen = setting.fill(parameters, shown)
        case = Case(
            spec,
            len(seen),
            shown,
            tuple([step.fill(parameters, shown) for step in steps]),
            chosen.requires,
            chosen.under,
        )
        if case.selector in seen:
            raise Mistake(f"the case {case.selector} comes twice; remove one from 'include'.", given.matrix.line)
        seen.add(case.selector)
        yield case


def _step_nodes(given: SpecFile, document: Table) -> list[Node]:
    if not given.steps:
        raise Mistake("there are no steps; list at least one.", document.line_of("steps"))
    nodes = [*(_declaration(name, node) for name, node in (given.buffers or {}).items()), *several(given.steps)]
    if len(nodes) > MOST_STEPS:
        raise Mistake(f"a spec may have {MOST_STEPS} buffers and steps; split it.", nodes[MOST_STEPS].line)
    return nodes


def _declaration(name: Text, node: Node) -> Table:
    """The step that an entry of `buffers` is short for."""
    if not isinstance(node, Table):
        example = "{allocation: malloc, size: 4KiB}"
        raise Mistake(f"the buffer {quote(name)} must be a mapping such as {example}, not {quote(node)}.", name.line)
    step = "view" if node.keys() & {"of", "after"} else "allocate"
    return Table(name.line, [(Text.at(name.line, step), name), *node.items()])
