// What an opened row shows.
const LETTERS_IN_A_LINE = 120;
const TIERS = {
  listed: "It is on the default list.",
  below: "It falls below the cut-off.",
  repeat: "It is taken for a copy of a repeat, and so is off the default list.",
};

function details(locus) {
  return html(
    "div",
    {},
    actions(locus),
    letteredHairpin(locus),
    locus.pile ? readPile(locus) : html("pre", { class: "letters" }, letterLines(locus)),
    html(
      "div",
      { class: "facts" },
      factList(placeFacts(locus)),
      factList(armsOf(locus).map((arm) => armFact(locus, arm))),
      factList(contextFacts(locus)),
    ),
    extras.length ? evidence(locus, extras) : null,
    reasons(locus),
  );
}

function actions(locus) {
  const saver = (label, selector, name) =>
    button(label, ({ target }) => saveDrawing(name, target.closest(".details").querySelector(selector)));
  return html(
    "div",
    { class: "controls" },
    html("h3", {}, html("a", { href: linkTo(locus), title: "A link to this locus" }, titleOf(locus))),
    copyButton("Copy link", () => new URL(linkTo(locus), location).href),
    copyButton("Copy FASTA", () => asText(fastaLines([locus]))),
    saver("Save hairpin as SVG", ".lettered", titleOf(locus)),
    locus.pile && saver("Save reads as SVG", ".pile", `${titleOf(locus)}.reads`),
    button("Print", () => printAlone(locus)),
  );
}

// The sequence over its fold, in lines short enough for paper.
function letterLines(locus) {
  const roles = rolesOf(locus);
  const lines = [];
  for (let from = 0; from < roles.length; from += LETTERS_IN_A_LINE) {
    const to = from + LETTERS_IN_A_LINE;
    const starts = [...roles.keys()].slice(from, to).filter((at) => at === from || roles[at] !== roles[at - 1]);
    const run = (start, number) => html("span", { class: roles[start] }, locus.sequence.slice(start, starts[number + 1] ?? to));
    lines.push(from ? "\n" : "", ...starts.map(run), `\n${locus.structure.slice(from, to)}`);
  }
  return lines;
}

// Why the locus ranks where it does: what each part adds to its score, the largest first.
function reasons(locus) {
  const parts = Object.entries(scoreParts)
    .map(([part, meaning]) => ({ meaning, value: locus[`score_${part}`] }))
    .filter(({ value }) => value !== null && Math.abs(value) >= 0.05)
    .sort((one, other) => other.value - one.value);
  const largest = Math.max(...parts.map(({ value }) => Math.abs(value)));
  const item = ({ meaning, value }) =>
    html(
      "li",
      { class: value > 0 ? "for" : "against" },
      html("span", {}, html("i", { style: `width: ${(50 * Math.abs(value)) / largest}%` })),
      html("b", {}, `${value > 0 ? "+" : ""}${fixed(value, 1)}`),
      heading(meaning),
    );
  return html(
    "div",
    { class: "reasons" },
    html("h3", {}, `Why it has rank ${commas(locus.rank)}`),
    html("p", {}, rankSentences(locus, parts.length > 0).filter(Boolean).join(" ")),
    html("ul", {}, parts.map(item)),
  );
}

function rankSentences(locus, hasParts) {
  const isNovel = locus.status === "novel";
  return [
    TIERS[locus.tier],
    isNovel && locus.false_calls !== null && `Of the novel loci that score so high, about ${commas(locus.false_calls)} would be false calls.`,
    isNovel && locus.recall !== null && `About ${percent(locus.recall)} of real new genes would score so high.`,
    locus.score !== null && `Its score is ${fixed(locus.score, 2)}${hasParts ? ", to which these add:" : ", which this method does not divide into parts."}`,
  ];
}

function placeFacts(locus) {
  const over = locus.matched ? ` over the ${locus.matched}` : "";
  const identity = locus.identity === null ? "" : `, ${percent(locus.identity)} identical${over}`;
  return [
    ["Id", locus.id],
    ["Position", `${region(locus, locus.start, locus.end)} (${locus.strand})`],
    ["Best match", locus.match && locus.match + identity],
    ["Family", locus.family],
  ];
}

function armFact(locus, arm) {
  const source = arm.source === null ? "" : `, from ${arm.source}`;
  const place = `${region(locus, arm.start, arm.end)}, ${arm.end - arm.start} nt${source}`;
  return [
    `${heading(arm.role)}, ${arm.side}`,
    [html("code", {}, arm.sequence), html("small", {}, place)],
  ];
}

function contextFacts(locus) {
  return [
    ["Copies", locus.copies > 1 ? `about ${commas(locus.copies)}` : null],
    ["Soft-masked", locus.masked ? percent(locus.masked) : null],
    ["Best-ranked copy", locus.group === locus.id ? null : locus.group],
    ["Cluster", locus.cluster],
  ];
}

// The columns that annotations, reads and relatives add.
function evidence(locus, extras) {
  const item = (name) =>
    html("span", { class: "setting" }, `${heading(name)} `, html("b", {}, plain(locus[name])));
  return html("p", { class: "evidence" }, extras.filter((name) => (locus[name] ?? "") !== "").map(item));
}

function factList(facts) {
  const given = facts.filter(([, value]) => value !== null);
  return html("dl", {}, given.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}
