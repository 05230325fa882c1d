// The loci that the page holds, best first.
const { columns, derived, extras, scoreParts, synonyms, tracks, leftOut } = JSON.parse(control("data").textContent);
const loci = columns.id.map((_, row) => {
  const locus = {};
  for (const group of [columns, derived]) for (const name in group) locus[name] = group[name][row];
  return locus;
});

const titleOf = (locus) => locus.name ?? locus.id;
const readsOf = (locus) => (locus.reads_5p ?? 0) + (locus.reads_3p ?? 0);
const overlapsOf = (locus) => locus.overlaps?.split(",") ?? [];
const linkTo = (locus) => `#${new URLSearchParams({ locus: locus.id })}`;
