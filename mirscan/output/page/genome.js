// Where the loci lie: a bar for each sequence, with the plus strand above it and the minus below.
const MAP = { left: 150, width: 1000, right: 90, row: 30, tick: 8, reach: 10, longestName: 20 };
const STATUSES = ["novel", "homolog", "known"]; // the later are drawn over the earlier
const longestTrack = Math.max(...tracks.filter((track) => !track.pooled).map((track) => track.length));

// Pooled scaffolds may add up to far more than the longest sequence, and are then squeezed.
const mapX = (track, position) => MAP.left + (MAP.width * position) / Math.max(longestTrack, tracks[track].length);
const mapY = (track) => (track + 0.5) * MAP.row;
const bases = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

function trackBar({ name, length }, track) {
  const [y, end] = [mapY(track), mapX(track, length)];
  const short = name.length > MAP.longestName ? `…${name.slice(1 - MAP.longestName)}` : name;
  const size = bases.format(length).replace(/\D?$/, (unit) => ` ${{ K: "k", M: "M", B: "G", T: "T" }[unit] ?? ""}b`);
  return [
    svg("text", { x: MAP.left - 10, y: y + 4, "text-anchor": "end" }, short),
    svg("path", { class: "bar", d: `M${MAP.left} ${y}H${end}` }),
    svg("text", { x: end + 10, y: y + 4, class: "size" }, size),
  ];
}

function tickOf(locus) {
  const side = locus.strand === "+" ? -1 : 1;
  return { x: mapX(...locus.place), y: mapY(locus.place[0]) + 2 * side, length: side * MAP.tick };
}

function drawGenome(chosen) {
  const map = control("genome-map");
  const line = ({ x, y, length }) => `M${x.toFixed(1)} ${y}v${length}`;
  const ticks = STATUSES.map((status) => {
    const d = chosen.filter((locus) => locus.status === status).map(tickOf).map(line).join("");
    return svg("path", { class: `ticks ${status}`, d });
  });
  const tip = svg("title", {});
  map.setAttribute("viewBox", `0 0 ${MAP.left + MAP.width + MAP.right} ${tracks.length * MAP.row}`);
  map.replaceChildren(tip, ...tracks.flatMap(trackBar), ...ticks);
  map.onpointermove = (event) => {
    const locus = locusAt(event, chosen);
    tip.textContent = locus ? titleOf(locus) : "";
    map.style.cursor = locus ? "pointer" : "";
  };
  map.onclick = (event) => {
    const locus = locusAt(event, chosen);
    if (locus) location.hash = linkTo(locus);
  };
}

function locusAt(event, chosen) {
  const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
  let [nearest, least] = [null, MAP.reach];
  for (const locus of chosen) {
    const { x, y, length } = tickOf(locus);
    const away = distance([x, y + length / 2], [pointer.x, pointer.y]);
    if (away < least) [nearest, least] = [locus, away];
  }
  return nearest;
}
