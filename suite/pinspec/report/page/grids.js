// Filters the grids, opens rows, and follows links to them. It shares a module with details.js.

const casesOf = (row) => row.dataset.links.split(" ").map((link) => casesByLink.get(link));
const panelOf = (row) => (row.nextElementSibling?.matches(".opened") ? row.nextElementSibling : null);
const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);

class Filter {
  constructor(section) {
    this.section = section;
    this.rows = [...section.querySelectorAll("tr.row")];
    this.search = section.querySelector("input");
    this.views = [...section.querySelectorAll(".filters button")];
    this.all = this.views.find((view) => !view.dataset.marks);
    this.texts = new Map();
    this.search.oninput = () => this.apply(this.chosen ?? (this.search.value ? this.all : this.opening));
    for (const view of this.views) {
      view.onclick = () => this.apply((this.chosen = view));
      view.hidden = !this.rows.some((row) => this.inView(row, view));
    }
    this.opening = this.views[0].hidden ? this.all : this.views[0];
    section.querySelector(".filters").hidden = false;
    this.apply(this.opening);
  }

  inView(row, view) {
    const marks = wordsOf(row.dataset.marks);
    return view === this.all || wordsOf(view.dataset.marks).some((mark) => marks.includes(mark));
  }

  text(row) {
    if (!this.texts.has(row)) {
      const words = new Set([row.parentElement.rows[0].textContent, ...casesOf(row).flatMap(searchableWords)]);
      this.texts.set(row, [...words, row.lastElementChild.textContent].join(" ").toLowerCase());
    }
    return this.texts.get(row);
  }

  apply(current) {
    const words = wordsOf(this.search.value);
    const matching = this.rows.filter((row) => words.every((word) => this.text(row).includes(word)));
    for (const view of this.views) {
      view.ariaPressed = String(view === current);
      view.querySelector(".count").textContent = matching.filter((row) => this.inView(row, view)).length;
    }
    const shown = new Set(matching.filter((row) => this.inView(row, current)));
    for (const row of this.rows) row.hidden = !shown.has(row);
    for (const spec of this.section.querySelectorAll(".grid > tbody")) {
      spec.hidden = !spec.querySelector("tr.row:not([hidden])");
    }
    this.section.querySelector(".nothing").hidden = shown.size > 0;
  }

  reveal(rows) {
    if (rows.some((row) => row.hidden && this.section.contains(row))) {
      this.search.value = "";
      this.apply(this.all);
    }
  }
}

function openRow(row, found, column) {
  const focused = panelOf(row)?.contains(document.activeElement) && document.activeElement.tagName;
  const panel = casePanel(found, column, casesOf(row), (...choice) => openRow(row, ...choice));
  panelOf(row)?.remove();
  row.after(element("tr", { className: "opened" }, element("td", { colSpan: row.cells.length }, panel)));
  row.querySelector("a").ariaExpanded = "true";
  if (focused) panel.querySelector(focused === "SELECT" ? "select" : "[aria-pressed=true]").focus();
  history.replaceState(null, "", found.link);
}

function closeRow(row) {
  panelOf(row).remove();
  row.querySelector("a").ariaExpanded = "false";
}

function onRowClick(event, row) {
  const selecting = !getSelection().isCollapsed && row.contains(getSelection().anchorNode);
  if (event.ctrlKey || event.metaKey || event.shiftKey || selecting) return;
  event.preventDefault();
  const cell = event.target.closest(".cell");
  if (panelOf(row) && !cell) closeRow(row);
  else openRow(row, casesOf(row)[0], cell && cell.cellIndex - 1);
}

// Mail and chat programs encode an address in their own ways.
function sameLink(one, other) {
  try {
    return decodeURIComponent(one) === decodeURIComponent(other);
  } catch {
    return false;
  }
}

function follow(link) {
  const spec = [...document.querySelectorAll("tbody[data-link]")].find((each) => sameLink(each.dataset.link, link));
  const found = data.cases.find((each) => sameLink(each.link, link));
  const row = found && filters.flatMap((filter) => filter.rows).find((each) => casesOf(each).includes(found));
  if (!row && !spec) return;
  for (const filter of filters) filter.reveal(row ? [row] : [...spec.querySelectorAll("tr.row")]);
  if (row) openRow(row, found, null);
  (row ?? spec.rows[0]).scrollIntoView();
}

const filters = [...document.querySelectorAll(".filterable")].map((section) => new Filter(section));

document.addEventListener("click", (event) => {
  const row = event.target.closest("tr.row");
  if (row) onRowClick(event, row);
  // A link to the present address changes no hash.
  else if (event.target.closest("a")?.getAttribute("href") === location.hash) follow(location.hash);
});
addEventListener("hashchange", () => follow(location.hash));
follow(location.hash);
