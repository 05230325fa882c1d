// What the filter's text means. Each word is a region, a name, a sequence or part of an id.
const REGION = /^(.+):([\d,]+)(?:(?:-|\.\.)([\d,]+))?(?:\(([+-])\))?$/;
// As miRBase, MirGeneDB, HGNC and papers spell them: hsa-miR-21-5p, Hsa-Let-7-P1_pre, MIRLET7A1.
const NAME = /^(?:[a-z][a-z0-9]{2,6}[-_])??(?:(?:mir-?)?(bantam|(?:let|lin|lsy|iab)[-_]?\d+)|mi(?:r|rna|crorna)[-_]?(n?\d+|[a-z]+\d+))(.*)$/;
const PART_OF_GENE = /(?:[-_](?:[35]p|pre|pri|loop|v\d+)|\.\d|\*)+$/;
const SEQUENCE = /^(?:5['′]-?)?([acgtu]+)(?:-?3['′])?$/;
// Shorter words occur all over a hairpin by chance, so they are sought in the arms alone.
const TELLING_LENGTH = 12;
// Databases differ on a mature's ends, and a locus may end where its own arm does.
const OVERHANGS = [1, 2, 3, 4, 5];
const TEXT_COLUMNS = ["id", "name", "header", "match", "group", "cluster", ...extras];

// The number that a family's genes share, and the marks that tell them apart.
function parseName(text) {
  const found = text?.toLowerCase().match(NAME);
  if (!found) return null;
  const marks = found[3].replace(PART_OF_GENE, "").match(/[a-z]+|\d+/g) ?? [];
  return { stem: (found[1] ?? found[2]).replace(/[-_]/, ""), marks };
}

const namesOf = (locus) => (locus.names ??= [locus.name, locus.match, locus.family].map(parseName).filter(Boolean));

function named({ stem, marks }) {
  return (locus) => namesOf(locus).some((own) => own.stem === stem && marks.every((mark, at) => mark === own.marks[at]));
}

// The databases name paralogues differently, so a name that no locus has stands for its family.
function byName(word, name, notes) {
  if (loci.some(named(name))) return named(name);
  const families = synonyms.filter(([other]) => parseName(other)?.stem === name.stem).map(([, family]) => family);
  const ofStem = named({ stem: name.stem, marks: [] });
  const related = loci.some(ofStem) ? ofStem : (locus) => families.includes(locus.family);
  const advice = "Databases name some genes differently, so try its mature sequence too.";
  notes.push(`No locus is named ${word} here${loci.some(related) ? "; these are of its family." : `. ${advice}`}`);
  return related;
}

function byRegion([, record, first, last = first, strand]) {
  const bare = (name) => name.toLowerCase().replace(/^chr/, "");
  const names = columns.chrom.includes(record) ? [record] : columns.chrom.filter((name) => bare(name) === bare(record));
  if (!names.length) return null;
  const [low, high] = [first, last].map((digits) => Number(digits.replaceAll(",", ""))).sort((a, b) => a - b);
  const records = new Set(names);
  return (locus) => records.has(locus.chrom) && locus.start < high && locus.end >= low && locus.strand === (strand ?? locus.strand);
}

function holds(locus, letters) {
  if (letters.length < TELLING_LENGTH) return [locus.sequence_5p, locus.sequence_3p].some((arm) => arm?.includes(letters));
  const passesAnEnd = (over) =>
    letters.length - over >= TELLING_LENGTH &&
    (locus.sequence.startsWith(letters.slice(over)) || locus.sequence.endsWith(letters.slice(0, -over)));
  // A pasted precursor seldom has the locus's ends, but it has its arms.
  const arms = [locus.sequence_5p, locus.sequence_3p].filter(Boolean);
  const hasArms = arms.length === 2 && arms.every((arm) => letters.includes(arm));
  return locus.sequence.includes(letters) || OVERHANGS.some(passesAnEnd) || hasArms;
}

function matcher(word, notes) {
  if (columns.id.includes(word)) return (locus) => locus.id === word;
  if (columns.chrom.includes(word)) return (locus) => locus.chrom === word;
  const place = word.match(REGION);
  const inRegion = place && byRegion(place);
  if (inRegion) return inRegion;
  const text = word.toLowerCase();
  const name = parseName(text);
  const isNamed = name && byName(word, name, notes);
  if (isNamed) return (locus) => isNamed(locus) || locus.id.toLowerCase().includes(text);
  const letters = text.match(SEQUENCE)?.[1].toUpperCase().replaceAll("T", "U");
  return (locus) =>
    TEXT_COLUMNS.some((column) => typeof locus[column] === "string" && locus[column].toLowerCase().includes(text)) ||
    (letters !== undefined && holds(locus, letters));
}

// A test for each word, and what the reader should be told of how they were understood.
function parseSearch(text) {
  const tidied = text
    .replace(/[‐-―−]/g, "-")
    .replace(/\s*:\s*(?=\d)/g, ":")
    .replace(/(?<=\d)\s*(-|\.\.)\s*(?=\d)/g, "$1")
    .replace(/\s+(?=\([+-]\))/g, "");
  const words = columns.id.includes(text) ? [text] : tidied.replace(/^\s*>/, "").split(/\s+/).filter(Boolean);
  const notes = [];
  return { tests: words.map((word) => matcher(word, notes)), notes };
}
