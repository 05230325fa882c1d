"""What a prediction consists of: the candidates, a summary, and two tables about the positives."""

from dataclasses import dataclass, field

import pyarrow as pa

SUMMARY_FORMAT, SUMMARY_VERSION = "mirscan-summary", 1
# The parts of a score, each with its meaning. A locus has a column `score_PART` for each.
SCORE_PARTS = frozendict(
    homology="its match to a known gene or family",
    cut_site="how well Microprocessor or Dicer-like could cut its stem",
    mirtron="how much it looks like a short intron, which would need no such cut",
    fold="how stable and well defined its fold is",
    repeat="how repetitive it and its surroundings are",
    coding="how much it looks like protein-coding sequence",
    seed="whether a known family has its seed",
    cluster="other likely genes close by on its strand",
    likeness="its likeness to this genome's known and conserved genes",
    evidence="the reads and related genomes that were given",
)


def _arm_fields(arm: str) -> list[tuple[str, pa.DataType]]:
    return [
        (f"start_{arm}", pa.int64()),  # in the genome
        (f"end_{arm}", pa.int64()),
        (f"sequence_{arm}", pa.string()),
        (f"source_{arm}", pa.string()),  # homology, reads or prediction
    ]


# One row a locus, best first. Positions are 0-based and half-open on the forward strand, and
# sequences read 5' to 3' on their own strand. Annotations, reads and relatives append columns.
CANDIDATES = pa.schema(
    [
        ("id", pa.string()),
        ("chrom", pa.string()),
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("strand", pa.string()),
        ("score", pa.float64()),  # log odds, unless the method is miRNAss
        ("status", pa.string()),  # known, homolog or novel
        ("rank", pa.int64()),  # from 1, among the loci of every tier
        ("tier", pa.string()),  # listed, below or repeat
        ("recall", pa.float64()),  # the share of real genes that score so high without homology
        ("family", pa.string()),  # null for a novel locus
        ("match", pa.string()),
        ("identity", pa.float64()),
        ("matched", pa.string()),  # precursor or mature: what the identity is of
        ("mature_arm", pa.string()),  # 5p or 3p; the other is the star
        *_arm_fields("5p"),
        *_arm_fields("3p"),
        ("group", pa.string()),  # the id of the best-ranked copy
        ("copies", pa.int64()),  # in the genome, estimated
        ("masked", pa.float64()),  # the soft-masked share
        ("cluster", pa.string()),  # the id of its best-ranked member; null if alone
        ("mfe", pa.float64()),
        ("sequence", pa.string()),
        ("structure", pa.string()),
        ("name", pa.string()),  # such as let-7-o2; null for a novel locus
        ("false_calls", pa.float64()),  # expected among the novel loci that score so high
        *((f"score_{part}", pa.float64()) for part in SCORE_PARTS),  # null if it plays no part
    ]
)
RECORDS = pa.schema([("name", pa.string()), ("length", pa.int64())])  # of the genome
# What the cut-off adds to a locus.
LISTING = ("rank", "tier", "recall", "false_calls", "cluster")
LOCI = pa.schema(
    [
        *(column for column in CANDIDATES if column.name not in LISTING),
        ("examined", pa.bool_()),  # for evidence and copies; the rest only fill a long list
        ("certain", pa.bool_()),  # a gene, or confirmed by evidence, so that any list holds it
        ("repeat", pa.bool_()),
    ]
)
# The reads whose middles lie in each locus, without their tails, in all libraries together.
READS = pa.schema(
    [
        ("id", pa.string()),
        ("start", pa.int64()),  # from the locus's first base, on its strand; may pass its ends
        ("end", pa.int64()),
        ("antisense", pa.bool_()),
        ("reads", pa.float64()),  # a read with several places is shared among them
    ]
)


@dataclass(frozen=True)
class RecallPoint:
    novel_loci: int  # the length of a list
    recall: float  # the share of held-out loci that it would hold
    low: float  # a 90% interval, from resampling families
    high: float
    score: float  # at which the list ends
    false_calls: float  # how many of its novel loci are expected to be false


@dataclass(frozen=True)
class Recall:
    note: str  # a sentence on what the estimate rests on, or on why there is none
    at_cutoff: RecallPoint | None = None
    curve: list[RecallPoint] = field(default_factory=list)


@dataclass(frozen=True)
class PositivesUsed:
    file: str  # its name, without folders, or what the shipped families are called
    checksum: str
    sequences: int
    relevant: int
    in_genome: int  # of the relevant ones
    clade: str | None
    own_species: str | None
    nearest_species: list[str]
    genera: dict[str, str] = field(default_factory=dict)  # of those species, where known

    def nearest(self) -> str:
        return ", ".join(
            f"{code} ({self.genera[code]})" if code in self.genera else code
            for code in self.nearest_species
        )


@dataclass(frozen=True)
class Completeness:
    lineage: list[str]  # clades, from the widest to the narrowest that the genes tell
    expected: int  # families that the lineage should have
    found: int  # of those
    share: float | None
    missing: list[str]


@dataclass(frozen=True)
class LibrarySummary:
    """Numbers are of reads, so a collapsed record counts as many."""

    name: str  # its column in the count table
    format: str
    adapter: str | None  # that was cut
    kit: str | None  # that uses it
    random_bases: list[int]  # cut before and after each insert
    read: int
    trimmed: int  # had the adapter
    placed: int
    counted: int  # in an arm
    lengths: dict[str, int]  # of all that were read, after trimming


@dataclass(frozen=True)
class Summary:
    mirscan_version: str
    genome_checksum: str
    bases: int
    records: int
    hairpins: int | None  # None if the genome was not scanned
    settings: dict[str, object]
    method: str | None
    positives: PositivesUsed
    counts: dict[str, int]  # of the rows written: total, known, homolog and novel
    cutoff: str  # a sentence on where the list ends and why
    recall: Recall
    completeness: Completeness
    families: dict[str, int]  # the copies of each that was found
    inputs: dict[str, list[str]] = field(default_factory=dict)  # other files' names, by option
    genome_files: list[str] = field(default_factory=list)  # empty for a run begun by 0.1.0
    versions: dict[str, str | None] = field(default_factory=dict)  # None if a program was not used
    methods: str = ""  # a paragraph for a paper
    libraries: list[LibrarySummary] = field(default_factory=list)


@dataclass(frozen=True)
class Prediction:
    candidates: pa.Table
    summary: Summary
    positives: pa.Table  # name, family, fate, id, rank
    families: pa.Table  # family, relatives (species that have it), found, loci, best_id, expected
    reads: pa.Table = field(default_factory=READS.empty_table)
    records: pa.Table = field(default_factory=RECORDS.empty_table)
    counts: pa.Table | None = None  # with reads: each arm's `id`, and a column for each library
