// Chosen loci, line for line as in the files beside the report.
function tsvField(value) {
  if (typeof value !== "string") return value ?? "";
  const isFormula = /^\s*([=@]|[-+].)/s.test(value) && !/^-\d+(\.\d+)?$/.test(value);
  const text = isFormula ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function tsvLines(chosen) {
  const names = Object.keys(columns);
  return [names, ...chosen.map((locus) => names.map((name) => locus[name]))].map((row) => row.map(tsvField).join("\t"));
}

function bedLines(chosen) {
  const order = (one, other) => (one > other) - (one < other);
  return chosen
    .toSorted((a, b) => order(a.chrom, b.chrom) || a.start - b.start || a.end - b.end || order(a.id, b.id))
    .map((locus) => ["chrom", "start", "end", "id", "bedScore", "strand"].map((name) => locus[name]).join("\t"));
}

function fastaLines(chosen) {
  return chosen.flatMap((locus) => [`>${locus.id} ${locus.header}`, locus.sequence.replaceAll("U", "T")]);
}

const FORMATS = [
  { label: "TSV", suffix: "tsv", lines: tsvLines },
  { label: "BED", suffix: "bed", lines: bedLines },
  { label: "FASTA", suffix: "fa", lines: fastaLines },
];
const asText = (lines) => lines.map((line) => `${line}\n`).join("");
