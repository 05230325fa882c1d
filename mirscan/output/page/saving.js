// Taking things away from a page: as files, and by the clipboard.
const DRAWN_WITH = `fill fill-opacity stroke stroke-width stroke-linecap stroke-linejoin stroke-dasharray
  font-family font-size font-weight text-anchor`.split(/\s+/);

function save(name, text, type = "text/plain") {
  const address = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

// The page's style goes into attributes, which every drawing program reads.
function saveDrawing(name, drawing) {
  const copy = drawing.cloneNode(true);
  const [sources, targets] = [drawing, copy].map((root) => [root, ...root.querySelectorAll("*")]);
  sources.forEach((source, at) => {
    const style = getComputedStyle(source);
    const inherited = at ? getComputedStyle(source.parentNode) : null;
    for (const key of DRAWN_WITH) {
      const value = style.getPropertyValue(key);
      if (source.hasAttribute(key) || value !== inherited?.getPropertyValue(key)) targets[at].setAttribute(key, value);
    }
  });
  const { width, height } = drawing.viewBox.baseVal;
  filled(copy, { width, height }, []).removeAttribute("style");
  save(`${name}.svg`, new XMLSerializer().serializeToString(copy), "image/svg+xml");
}

// Browsers offer no clipboard to a page that is served without HTTPS.
function copyButton(label, textOf) {
  const node = button(label, async () => {
    await navigator.clipboard.writeText(textOf());
    node.textContent = "Copied";
    setTimeout(() => (node.textContent = label), 1500);
  });
  return Object.assign(node, { hidden: !navigator.clipboard });
}

for (const place of all("[data-copy]")) {
  place.append(copyButton("Copy", () => control(place.dataset.copy).textContent));
}
for (const place of all("[data-save]")) {
  const name = place.dataset.save;
  place.append(button("Save as SVG", () => saveDrawing(name, control(name))));
}
