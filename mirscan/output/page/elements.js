// Strings only ever become text nodes or attribute values, so a name is never read as markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child !== null));
  return node;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function button(label, onclick) {
  return Object.assign(html("button", { type: "button" }, label), { onclick });
}

const control = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const commas = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 }).format;
const counted = (number, one, many = `${one}s`) => `${commas(number)} ${number === 1 ? one : many}`;
const percent = (share) => (share === null ? null : `${Math.round(100 * share)}%`);
const fixed = (value, digits) => (value === null ? null : value.toFixed(digits).replace("-", "−"));
const plain = (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : value);
const heading = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
const region = (locus, start, end) => `${locus.chrom}:${commas(start + 1)}-${commas(end)}`;
