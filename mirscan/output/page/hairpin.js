const MARGIN = 22;
const STEP = 14; // between letters
const SCALES = { smallest: 0.7, largest: 1.3 }; // at which letters are comfortable to read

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

// It also keeps the stem straight by squeezing bulges, until their letters overlap.
function relaxed(points, structure) {
  const moved = [...points];
  for (const { 0: dots, index } of structure.matchAll(/(?<=[()])\.+(?=[()])/g)) {
    const [from, to] = [points[index - 1], points[index + dots.length]];
    const path = [from, ...points.slice(index, index + dots.length), to];
    if (path.slice(1).some((point, at) => distance(point, path[at]) < STEP - 2)) {
      moved.splice(index, dots.length, ...arc(from, to, dots.length + 1));
    }
  }
  return moved;
}

// The inner points of a clockwise arc that joins two points in so many steps.
function arc(from, to, steps) {
  const chord = (turn) => (STEP * Math.sin((steps * turn) / 2)) / Math.sin(turn / 2);
  let turn = Math.PI / steps;
  for (let change = turn / 2; change > 1e-5; change /= 2) {
    turn += chord(turn) > distance(from, to) ? change : -change;
  }
  const bearing = Math.atan2(to[1] - from[1], to[0] - from[0]) - ((steps - 1) * turn) / 2;
  let [x, y] = from;
  return Array.from({ length: steps - 1 }, (_, step) => [
    (x += STEP * Math.cos(bearing + step * turn)),
    (y += STEP * Math.sin(bearing + step * turn)),
  ]);
}

function distance(one, other) {
  return Math.hypot(one[0] - other[0], one[1] - other[1]);
}

// The point that lies `length` past `point`, as seen from `origin`.
function beyond(point, origin, length) {
  const stretch = length / (distance(point, origin) || 1);
  return point.map((value, axis) => value + (value - origin[axis]) * stretch);
}

function boxAround(points, margin) {
  const axes = [0, 1].map((axis) => points.map((point) => point[axis]));
  const corner = axes.map((values) => Math.min(...values) - margin);
  return [...corner, ...axes.map((values, axis) => Math.max(...values) + margin - corner[axis])];
}

function outline(locus, kind) {
  const pairs = pairsOf(locus.structure);
  const points = relaxed(widened(pointsOf(locus.layout), pairs), locus.structure);
  const roles = rolesOf(locus);
  const box = boxAround(points, kind === "sketch" ? MARGIN / 3 : MARGIN);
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
  const text = ([x, y], content, name) => svg("text", { x, y: y + 4, class: name }, content);
  drawing.append(
    ...points.map((point, at) => text(point, locus.sequence[at], `on-${roles[at]}`)),
    text(beyond(points[0], points[1], 15), "5′", "end"),
    text(beyond(points.at(-1), points.at(-2), 15), "3′", "end"),
  );
  return figureOf(drawing, width);
}

function figureOf(drawing, width) {
  drawing.style.width = `clamp(${width * SCALES.smallest}px, 100%, ${width * SCALES.largest}px)`;
  return html("div", { class: "figure" }, drawing);
}
