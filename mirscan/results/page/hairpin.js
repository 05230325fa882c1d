const MARGIN = 22;
const SCALES = { smallest: 0.75, largest: 1.3 }; // at which letters are comfortable to read

// The arms that have been placed, the mature one first. `from` and `to` count along the hairpin.
function armsOf(locus) {
  const sides = locus.mature_arm === "3p" ? ["3p", "5p"] : ["5p", "3p"];
  return sides
    .filter((side) => locus[`start_${side}`] !== null)
    .map((side) => {
      const [start, end, sequence, source] = ["start", "end", "sequence", "source"].map(
        (name) => locus[`${name}_${side}`],
      );
      const from = locus.strand === "+" ? start - locus.start : locus.end - end;
      const role = locus.mature_arm === null || side === locus.mature_arm ? "mature" : "star";
      return { side, role, start, end, sequence, source, from, to: from + end - start };
    });
}

function rolesOf(locus) {
  const roles = Array(locus.sequence.length).fill("flank");
  for (const arm of armsOf(locus).reverse()) roles.fill(arm.role, Math.max(0, arm.from), arm.to);
  return roles;
}

function pointsOf(steps) {
  const points = [];
  for (let at = 0, x = 0, y = 0; at < steps.length; at += 2) {
    points.push([(x += steps[at]), (y += steps[at + 1])]);
  }
  return points;
}

function pairsOf(structure) {
  const waiting = [];
  const pairs = [];
  [...structure].forEach((mark, at) => {
    if (mark === "(") waiting.push(at);
    if (mark === ")") pairs.push([waiting.pop(), at]);
  });
  return pairs;
}

// ViennaRNA's layout spaces letters and pairs alike, which leaves no room to show the bonds.
function widened(points, pairs) {
  const moved = [...points];
  for (const [one, other] of pairs) {
    moved[one] = beyond(points[one], points[other], 3);
    moved[other] = beyond(points[other], points[one], 3);
  }
  return moved;
}

// The point at `distance` past `point`, as seen from `origin`.
function beyond([x, y], [originX, originY], distance) {
  const stretch = distance / (Math.hypot(x - originX, y - originY) || 1);
  return [x + (x - originX) * stretch, y + (y - originY) * stretch];
}

function outline(locus, kind) {
  const pairs = pairsOf(locus.structure);
  const points = widened(pointsOf(locus.layout), pairs);
  const roles = rolesOf(locus);
  const [width, height] = [0, 1].map((axis) => Math.max(...points.map((point) => point[axis])));
  const margin = kind === "sketch" ? MARGIN / 3 : MARGIN;
  const box = [-margin, -margin, width + 2 * margin, height + 2 * margin];
  const path = (name, lines) =>
    svg("path", { class: name, d: lines.map((line) => `M${line.join("L")}`).join("") });
  const arm = (role) => [points.filter((_, at) => roles[at] === role)].filter((line) => line.length);
  const drawing = svg(
    "svg",
    { class: `hairpin ${kind}`, viewBox: box.join(" "), role: "img", "aria-label": "Fold" },
    path("pairs", pairs.map((pair) => pair.map((at) => points[at]))),
    path("backbone", [points]),
    path("star", arm("star")),
    path("mature", arm("mature")),
  );
  return { drawing, points, roles, width: box[2] };
}

function sketch(locus) {
  return outline(locus, "sketch").drawing;
}

function letteredHairpin(locus) {
  const { drawing, points, roles, width } = outline(locus, "lettered");
  const text = ([x, y], content, name) => svg("text", { x, y, class: name }, content);
  drawing.append(
    ...points.map((point, at) => text(point, locus.sequence[at], `on-${roles[at]}`)),
    text(beyond(points[0], points[1], 15), "5′", "end"),
    text(beyond(points.at(-1), points.at(-2), 15), "3′", "end"),
  );
  drawing.style.width = `clamp(${width * SCALES.smallest}px, 100%, ${width * SCALES.largest}px)`;
  return html("div", { class: "figure" }, drawing);
}
