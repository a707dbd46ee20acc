// Builds the panel of an open case. Text only ever becomes text nodes, never markup.

const data = JSON.parse(document.getElementById("details").textContent);
const casesByLink = new Map(data.cases.map((each) => [each.link, each]));
const MOST_TELLING = ["error", "fail", "changed", "known", "noted", "pass", "skip", "missing"];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const badge = (verdict) => element("span", { className: `badge ${verdict}` }, verdict);
const quiet = (text) => text && element("div", { className: "quiet" }, text);
const stepsOf = (outcome) => outcome.steps.map((place) => data.steps[place]);

function plainTable(className, headings, rows) {
  const head = element("tr", {}, ...headings.map((text) => element("th", {}, text)));
  return element("table", { className: `plain ${className}` }, element("thead", {}, head), ...rows);
}

function searchableWords(found) {
  const steps = found.outcomes.flatMap(stepsOf).flatMap((step) => [step.calls, step.observed]);
  return [found.id, ...steps, ...found.outcomes.map((outcome) => data.specs[outcome.spec]?.about)];
}

// That of the given column; with none given, the worst, and among equals the newest.
function chooseOutcome(found, column) {
  const rank = (outcome) => MOST_TELLING.indexOf(outcome.verdict);
  const worst = found.outcomes.reduce((best, each) => (rank(each) <= rank(best) ? each : best));
  return found.outcomes.find((outcome) => outcome.columns.includes(column)) ?? worst;
}

function differsElsewhere(step, found) {
  const all = found.outcomes.flatMap(stepsOf);
  return all.some((other) => other.index_in_spec === step.index_in_spec && other.observed !== step.observed);
}

function stepRow(step, found, markLines) {
  const unmet = step.verdict && step.verdict !== "pass";
  const differs = differsElsewhere(step, found) && "differs between targets";
  return element(
    "tr",
    { className: unmet || differs ? "telling" : "", onmouseenter: () => markLines(step.lines) },
    element("td", { className: "quiet" }, String(step.lines[0])),
    element("td", {}, step.text, " ", element("span", { className: "quiet" }, step.calls)),
    element("td", {}, unmet && badge(step.verdict), unmet && " ", step.observed, quiet(differs)),
    element("td", {}, step.expected, quiet(step.basis), quiet(step.note)),
  );
}

function timingsTable(timings) {
  const rows = timings.map((cells) => element("tr", {}, ...cells.map((text) => element("td", {}, text))));
  return plainTable("timings", ["target", "median", "interval of the time", "samples by process"], rows);
}

function sourceItem({ text, address }) {
  return element("dd", {}, address ? element("a", { href: address, rel: "noreferrer" }, text) : text);
}

function aboutSpec(spec) {
  const entry = (name, ...values) => (values[0] ? [element("dt", {}, name), ...values] : []);
  return element(
    "dl",
    {},
    ...entry("About", spec.about && element("dd", {}, spec.about)),
    ...entry("Basis", element("dd", {}, `${spec.basis}: ${data.bases[spec.basis]}`)),
    ...entry("Sources", ...spec.sources.map(sourceItem)),
    ...entry("Tags", spec.tags && element("dd", {}, spec.tags)),
  );
}

function outcomeView(found, outcome) {
  const spec = data.specs[outcome.spec ?? found.outcomes.find((each) => each.spec !== null)?.spec];
  const lines = (spec?.yaml ?? []).map((line) => element("li", {}, line || " "));
  const markLines = (numbers) => lines.forEach((line, at) => line.classList.toggle("marked", numbers.includes(at + 1)));
  const steps = stepsOf(outcome);
  const rows = steps.map((step) => stepRow(step, found, markLines));
  markLines(steps.filter((_, at) => rows[at].className).flatMap((step) => step.lines));
  const happened = element(
    "div",
    {},
    outcome.reason && element("p", { className: "reason" }, outcome.reason),
    rows.length && plainTable("steps", ["line", "step", "observed", "expected"], rows),
    outcome.timings.length && timingsTable(outcome.timings),
    element("code", { className: "command" }, found.command),
  );
  const written = spec && element("div", {}, element("ol", { className: "yaml" }, ...lines), aboutSpec(spec));
  return element("div", { className: "sides" }, happened, written);
}

function casePicker(found, siblings, pick) {
  if (siblings.length === 1) return element("strong", {}, found.id);
  const options = siblings.map((each) => element("option", { value: each.link, selected: each === found }, each.id));
  const picker = element("select", { onchange: () => pick(casesByLink.get(picker.value)) }, ...options);
  return element("label", {}, `${siblings.length} cases`, picker);
}

// `show(found, column)` is called to put another case or target in the panel's place.
function casePanel(found, column, siblings, show) {
  const shown = chooseOutcome(found, column);
  const tabs = found.outcomes.map((outcome) => {
    const properties = { ariaPressed: String(outcome === shown), onclick: () => show(found, outcome.columns[0]) };
    return element("button", properties, outcome.targets, " ", badge(outcome.verdict));
  });
  return element(
    "div",
    { className: "panel" },
    element("div", { className: "choices" }, casePicker(found, siblings, (other) => show(other, column))),
    element("div", { className: "choices" }, ...tabs),
    outcomeView(found, shown),
  );
}
