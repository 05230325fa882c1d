// Only one page of rows is in the document, except while printing, which keeps a long list quick.
const twoLines = (first, second) => [first, second ? html("small", {}, second) : null];
const matureOf = (locus) => armsOf(locus).find((arm) => arm.role === "mature");
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

// `key` is what a column sorts by, and what it shows unless it has a `cell`.
const COLUMNS = [
  { title: "Rank", help: "Among all loci of the run", key: (l) => l.rank, cell: (l) => commas(l.rank) },
  {
    title: "Locus",
    help: "Sorts by position",
    key: (l) => `${l.chrom} ${l.start}`,
    cell: (l) => twoLines(html("b", {}, titleOf(l)), `${region(l, l.start, l.end)} (${l.strand})`),
  },
  {
    title: "Status",
    key: (l) => l.status,
    cell: (l) =>
      twoLines(html("span", { class: `badge ${l.status}` }, l.status), l.tier === "listed" ? null : `${l.tier} tier`),
  },
  { title: "Family", help: "With the best match", key: (l) => l.family, cell: (l) => twoLines(l.family, l.match) },
  { title: "Hairpin", cell: sketch },
  { title: "Mature sequence", key: (l) => matureOf(l)?.sequence ?? null, cell: matureCell },
  { title: "Score", help: "Orders the loci; not a probability", key: (l) => l.score, cell: (l) => fixed(l.score, 2) },
  { title: "Length", help: "Of the hairpin, in nucleotides", key: (l) => l.end - l.start },
  { title: "MFE", help: "Minimum free energy, in kcal/mol", key: (l) => l.mfe, cell: (l) => fixed(l.mfe, 1) },
  { title: "Copies", help: "In the genome, estimated; many suggest a repeat", key: (l) => l.copies },
  {
    title: "Reads",
    help: "On both arms, in all libraries",
    needs: "reads_5p",
    key: readsOf,
    cell: (l) => twoLines(commas(readsOf(l)), l.confirmed && "confirmed"),
  },
  { title: "Overlaps", help: "Kinds of annotated feature", needs: "overlaps", key: (l) => l.overlaps },
  { title: "Relatives", help: "Related genomes that have it", needs: "relatives_found", key: (l) => l.relatives_found },
].filter(({ needs }) => !needs || needs in columns);
for (const column of COLUMNS) {
  column.numeric = Boolean(column.key) && loci.some((locus) => typeof column.key(locus) === "number");
}

// For each menu, its choices and the test that each stands for.
const choicesOf = (valuesOf) =>
  [...new Set(loci.flatMap(valuesOf))].sort().map((value) => [value, (locus) => valuesOf(locus).includes(value)]);
const MENUS = {
  status: choicesOf((locus) => [locus.status]),
  tier: choicesOf((locus) => [locus.tier]),
  overlap: "overlaps" in columns ? [["no overlap", (locus) => !locus.overlaps], ...choicesOf(overlapsOf)] : [],
  reads:
    "reads_5p" in columns
      ? [
          ["confirmed by reads", (locus) => locus.confirmed],
          ["100 reads or more", (locus) => readsOf(locus) >= 100],
          ["10 reads or more", (locus) => readsOf(locus) >= 10],
          ["some reads", (locus) => readsOf(locus) > 0],
          ["no reads", (locus) => readsOf(locus) === 0],
        ]
      : [],
};

const view = { column: COLUMNS[0], descending: false, sorted: loci, chosen: loci, page: 0, open: new Set([loci[0]]) };

function matureCell(locus) {
  const arm = matureOf(locus);
  if (!arm) return null;
  return twoLines(html("code", {}, arm.sequence), [arm.side, arm.source].filter(Boolean).join(", from "));
}

function sortBy(column) {
  view.descending = view.column === column && !view.descending;
  view.column = column;
  const compare = column.numeric ? (one, other) => one - other : naturalOrder;
  const sign = view.descending ? -1 : 1;
  const keyed = loci.map((locus) => [column.key(locus), locus]);
  // Empty cells come last in both directions, and ties stay in rank order.
  keyed.sort(([one], [other]) =>
    one === null || other === null ? (one === null) - (other === null) : sign * compare(one, other),
  );
  view.sorted = keyed.map(([, locus]) => locus);
  choose();
}

function choose() {
  const { tests, notes } = parseSearch(control("search").value);
  const chosenFrom = (name) => MENUS[name].filter(([value]) => value === control(name).value);
  const choices = Object.keys(MENUS).flatMap(chosenFrom);
  tests.push(...choices.map(([, test]) => test));
  if (tests.length && leftOut) {
    notes.push(`${counted(leftOut, "lower-ranked locus was", "lower-ranked loci were")} not searched; the .tsv file has them all.`);
  }
  view.chosen = view.sorted.filter((locus) => tests.every((test) => test(locus)));
  const filters = [control("search").value.trim(), ...choices.map(([value]) => value)].filter(Boolean);
  control("filters").textContent = filters.length ? `Filtered by: ${filters.join("; ")}` : "";
  control("notes").textContent = notes.join(" ");
  control("clear").hidden = !filters.length;
  control("taken").textContent = `Download ${counted(view.chosen.length, "locus", "loci")}:`;
  drawGenome(view.chosen);
  showPage(0);
}

function showPage(page, size = Number(control("page-size").value)) {
  const total = view.chosen.length;
  const [first, last] = [page * size, Math.min(total, (page + 1) * size)];
  view.page = page;
  control("rows").replaceChildren(...view.chosen.slice(first, last).flatMap(rowsOf));
  control("range").textContent = total ? `${commas(first + 1)} to ${commas(last)} of ${commas(total)}` : "No locus matches";
  control("previous").disabled = page === 0;
  control("next").disabled = last === total;
  for (const column of COLUMNS) {
    column.header.ariaSort = column !== view.column ? null : view.descending ? "descending" : "ascending";
  }
}

function rowsOf(locus) {
  const cells = COLUMNS.map((column) => html("td", alignment(column), (column.cell ?? column.key)(locus)));
  const row = html("tr", { class: "locus", tabindex: 0 }, cells);
  const panel = html("td", { colspan: COLUMNS.length });
  const below = html("tr", { class: "details" }, panel);
  const refresh = () => {
    below.hidden = !row.classList.toggle("open", view.open.has(locus));
    if (!below.hidden) panel.replaceChildren(details(locus));
  };
  const toggle = () => {
    if (!view.open.delete(locus)) view.open.add(locus);
    refresh();
  };
  // Dragging over a sequence to copy it is not a click.
  row.addEventListener("click", () => getSelection().isCollapsed && toggle());
  // As `onkeydown`, a handler that gave false would swallow the key.
  row.addEventListener("keydown", (event) => event.key === "Enter" && toggle());
  refresh();
  return [row, below];
}

function alignment(column) {
  return column.numeric ? { class: "number" } : {};
}

function headerOf(column) {
  const label = column.key ? button(column.title, () => sortBy(column)) : column.title;
  column.header = html("th", { scope: "col", title: column.help ?? "", ...alignment(column) }, label);
  return column.header;
}

function turnPage(step) {
  showPage(view.page + step);
  control("loci").scrollIntoView();
}

function searchOnly(text) {
  for (const name in MENUS) control(name).value = "";
  control("search").value = text;
  choose();
}

// A link such as #locus=chr1_28601_m or #family=let-7.
function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const text = link.get("locus") ?? link.get("family");
  if (text === null) return;
  view.open.add(loci.find((locus) => locus.id === text));
  searchOnly(text);
  control("loci").scrollIntoView();
}

// Once the reader filters otherwise, the address must no longer name the linked locus.
function forgetLink() {
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
}

function printAlone(locus) {
  view.alone = locus;
  print();
}

addEventListener("beforeprint", () => {
  const { chosen, page, alone } = view;
  document.body.classList.toggle("alone", Boolean(alone));
  view.chosen = alone ? [alone] : chosen;
  showPage(0, view.chosen.length);
  Object.assign(view, { chosen, page });
});
addEventListener("afterprint", () => {
  view.alone = null;
  document.body.classList.remove("alone");
  showPage(view.page);
});
addEventListener("hashchange", followLink);

control("headings").append(html("tr", {}, COLUMNS.map(headerOf)));
for (const [name, choices] of Object.entries(MENUS)) {
  control(name).append(...choices.map(([value]) => html("option", { value }, heading(value))));
  control(name).hidden = choices.length < 2;
}
for (const id of ["search", ...Object.keys(MENUS)]) {
  control(id).addEventListener(id === "search" ? "input" : "change", () => (forgetLink(), choose()));
}
for (const { label, suffix, lines } of FORMATS) {
  control("downloads").append(button(label, () => save(`loci.${suffix}`, asText(lines(view.chosen)))));
}
control("clear").onclick = () => (forgetLink(), searchOnly(""));
control("page-size").onchange = () => showPage(0);
control("previous").onclick = () => turnPage(-1);
control("next").onclick = () => turnPage(1);
choose();
followLink();
