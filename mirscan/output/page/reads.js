// A locus's reads along its hairpin: their depth, the letters and fold, and the commonest reads.
const PILE = { letter: 9, left: 70, right: 150, depth: 70, row: 13 };

function readPile(locus) {
  const { sense, antisense, commonest, total, distinct } = locus.pile;
  const steps = [...sense, ...antisense];
  const first = Math.min(0, ...steps.map(([at]) => at));
  const last = Math.max(locus.sequence.length, ...steps.map(([at]) => at));
  const x = (at) => PILE.left + (at - first) * PILE.letter;
  const [up, down] = [sense, antisense].map((strand) => Math.max(0, ...strand.map(([, depth]) => depth)));
  const scale = PILE.depth / (Math.max(up, down) || 1);
  const axis = 12 + up * scale;
  const letters = axis + down * scale + 16;
  const rowY = (row) => letters + 24 + row * PILE.row;
  const area = (strand, name, sign) => {
    const outline = strand.map(([at, depth]) => `H${x(at)}V${axis - sign * depth * scale}`).join("");
    return strand.length ? svg("path", { class: name, d: `M${x(strand[0][0])} ${axis}${outline}Z` }) : null;
  };
  const level = (depth, y) => (depth * scale > 12 ? svg("text", { x: PILE.left - 8, y, class: "level" }, commas(depth)) : null);
  const width = x(last) + PILE.right;
  const drawing = svg(
    "svg",
    { class: "pile", viewBox: `0 0 ${width} ${rowY(commonest.length) + 4}`, role: "img", "aria-label": "Reads" },
    area(sense, "sense", 1),
    area(antisense, "antisense", -1),
    svg("path", { class: "axis", d: `M${x(first)} ${axis}H${x(last)}` }),
    level(up, 16),
    level(down, letters - 14),
    letterRows(locus, x, letters),
    commonest.flatMap((read, row) => readBar(read, total, x, rowY(row), x(last))),
  );
  const which = distinct > commonest.length ? `each side's commonest, of ${commas(distinct)} distinct reads` : "each distinct read";
  const caption = `${counted(total, "read")} in all libraries: their depth, then ${which}.`;
  return [
    figureOf(drawing, width),
    html("p", { class: "note" }, caption, antisense.length ? " Antisense reads are grey, and lie below the line." : null),
  ];
}

function letterRows(locus, x, y) {
  const roles = rolesOf(locus);
  const centred = (at) => x(at + 0.5);
  const bands = armsOf(locus).map(({ role, from, to }) =>
    svg("rect", { class: role, x: x(from), y: y - 10, width: x(to) - x(from), height: 13 }),
  );
  return [
    ...bands,
    ...[...locus.sequence].map((letter, at) => svg("text", { x: centred(at), y, class: `letter on-${roles[at]}` }, letter)),
    ...[...locus.structure].map((mark, at) => svg("text", { x: centred(at), y: y + 14, class: "letter" }, mark)),
  ];
}

function readBar([start, end, isAntisense, reads], total, x, y, right) {
  const shape = { x: x(start), y, width: x(end) - x(start), height: PILE.row - 4 };
  const strength = 0.25 + 0.75 * Math.sqrt(reads / total);
  return [
    svg("rect", { ...shape, class: `read ${isAntisense ? "antisense" : "sense"}`, "fill-opacity": strength.toFixed(2) }),
    svg("text", { x: right + 10, y: y + 9 }, `${commas(reads)} × ${end - start} nt`),
  ];
}
