"""Simulated reads on real precursors, and real reads where the reference data is present."""

import json
import random
import sys
from collections import Counter
from itertools import count

import numpy as np
import pyarrow as pa
import pysam
import pytest

from mirscan import api
from mirscan.errors import InputError, UsageError
from mirscan.evidence.reads import bams, counts, stacks, verdicts
from mirscan.evidence.reads.source import Reads
from mirscan.evidence.reads.trnas import in_trna
from mirscan.hairpins.places import fold_places
from mirscan.sequence.alphabet import encode
from mirscan.sequence.fasta import read_records
from mirscan.settings import ScanSettings
from mirscan.stages.plan import plan

# Of mir-1-1 and mir-133a-2, which lie in the example genome.
MATURE, STAR = "TGGAATGTAAAGAAGTATGTAT", "ACATACTTCTTTATATGCCCATA"
OTHER = "TTTGGTCCCCTTCAACCAGCTG"
FLANK = 15
# It folds into a hairpin with its leader, in which these two fragments pair as arms do.
TRNA = "GGGGATGTAGCTCAGTGGTAGAGCGCATGCTTTGCACGTATGAGGCCCCGGGTTCAATCCCCGGCATCTCCA"
LEADER, FRAGMENTS = "GAATGCTGGTTATAGCTC", (TRNA[:22], TRNA[30:53])


def mirror(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


class Bench:
    """A genome of one or more records, with libraries that are given as {read: copies}."""

    def __init__(self, folder, *records):
        self.folder, self.records, self.serial = folder, records, count()
        folder.mkdir(exist_ok=True)
        self.fasta = self.write("genome.fa", (f">{n}\n{r}\n" for n, r in enumerate(records, 1)))
        self.genome = plan([self.fasta], folder / "run", ScanSettings()).genome

    def write(self, name, lines):
        (self.folder / name).write_text("".join(lines))
        return self.folder / name

    def library(self, reads, name=None):
        lines = (f">seq_{i}_x{copies}\n{read}\n" for i, (read, copies) in enumerate(reads.items()))
        return self.write(name or f"{next(self.serial)}.fa", lines)

    def bam(self, reads, name="SRR1.{}", flag=0, tags=(), header=()):
        """Against the first record, on either strand."""
        path, letters = self.folder / f"{next(self.serial)}.bam", self.records[0]
        header = {"SQ": [{"SN": "1", "LN": len(letters)}], **dict(header)}
        with pysam.AlignmentFile(path, "wb", header=header) as file:
            for number, read in enumerate(Counter(reads).elements()):
                record, minus = pysam.AlignedSegment(), read not in letters
                record.query_name, record.flag = name.format(number), 16 * minus | flag
                record.reference_id, record.mapping_quality = 0, 255
                record.reference_start = letters.index(mirror(read) if minus else read)
                record.cigarstring = f"{len(read)}M"
                record.set_tags(list(dict(tags).items()))
                file.write(record)
        return path

    def reads(self, *libraries):
        paths = [self.library(each) if isinstance(each, dict) else each for each in libraries]
        return Reads(paths, self.genome)

    def confirmed(self, *libraries, clade="animal"):
        found = self.reads(*libraries).proposed(self.genome, 37.0, clade)
        return found.to_pylist() if found else []

    def judged(self, *libraries, clade="animal", first=STAR, last=MATURE):
        """The verdict on the hairpin that holds two arms."""
        start, end = self.records[0].index(first), self.records[0].index(last) + len(last)
        span = np.array([[start - FLANK, end + FLANK]])
        hairpin = fold_places(self.genome, span, np.array([False]), 37.0)
        table, _ = verdicts.judge(self.reads(*libraries).placed, self.genome, hairpin, clade)
        return table.to_pylist()[0]

    def annotate(self, *libraries, **settings):
        """The one positive is not in the genome, so that reads alone decide."""
        stranger = "".join(random.Random(0).choices("ACGU", k=80))
        positives = self.write("positives.fa", [f">cel-mir-1\n{stranger}\n"])
        chosen = api.PredictSettings(positives, aligner="builtin", reads=libraries, **settings)
        return api.annotate(self.fasta, chosen, self.folder / "run")


@pytest.fixture(scope="module")
def around(human):
    """A read, with so many of the example genome's bases on each side."""
    letters = human.upper()
    return lambda read, bases=400: letters[letters.index(read) - bases :][: len(read) + 2 * bases]


@pytest.fixture(scope="module")
def bench(tmp_path_factory, around):
    return Bench(tmp_path_factory.mktemp("reads"), around(MATURE), around(OTHER))


@pytest.fixture(scope="module")
def shifted(around):
    """A read near the mature or the star, by how far each of its ends has moved."""
    return lambda read, start, end: around(read, 50)[50 + start : 50 + len(read) + end]


@pytest.mark.parametrize("clade", ["animal", "plant"])
def test_a_textbook_locus_meets_the_criteria(bench, shifted, clade):
    library = {MATURE: 85, MATURE + "CC": 5, shifted(MATURE, 1, 0): 10, STAR: 10, mirror(STAR): 1}
    found = bench.judged(library, library, clade=clade)
    assert {name: found[name] for name in verdicts.SHOWN} == {
        "reads_5p": 20,
        "reads_3p": 200,
        "reads_antisense": 2,
        "read_length": 22,
        "read_precision": 0.909,
        "star_overhang": True,
        "libraries": 2,
        "meets_criteria": True,
        "failed_criteria": "",
        "confirmed": True,
    }


def test_each_failed_criterion_is_named(bench, shifted):
    blurred = {shifted(MATURE, n, n): 90 for n in (-2, -1, 1)}
    for clade, library, failed in [
        ("animal", {OTHER: 5}, "reads"),
        ("animal", {MATURE: 100}, "star"),
        ("animal", {MATURE: 100, STAR: 4}, "depth"),
        ("animal", {MATURE: 100, STAR: 5}, ""),
        ("animal", {MATURE: 100, shifted(STAR, 4, 4): 10}, "overhang"),
        ("animal", {MATURE: 100, STAR: 10} | blurred, "precision"),
        ("animal", {shifted(MATURE, 0, -4): 100, shifted(STAR, 4, 0): 10}, "length"),
        ("plant", {MATURE: 5, STAR: 4}, "depth"),
        ("plant", {MATURE: 100, shifted(STAR, 1, 1): 10}, "overhang"),
        ("plant", {MATURE: 100, STAR: 10, mirror(STAR): 50}, "precision"),
    ]:
        assert bench.judged(library, clade=clade)["failed_criteria"] == failed


def test_plants_need_both_arms_in_one_library(bench):
    assert bench.judged({MATURE: 50}, {STAR: 20}, clade="plant")["failed_criteria"] == "depth"


@pytest.mark.parametrize("depth", [30, 300, 3000])
def test_degradation_is_not_confirmed(bench, shifted, depth):
    chance = random.Random(depth)
    starts = (chance.randrange(-48, 20) for _ in range(depth))
    library = Counter(shifted(MATURE, n, n + chance.randrange(-4, 7)) for n in starts)
    found = bench.judged(dict(library))
    assert not found["confirmed"] and not bench.confirmed(dict(library))


def test_sirnas_are_not_confirmed_in_a_plant(bench, shifted):
    assert bench.confirmed({MATURE: 200, STAR: 20}, clade="plant")
    assert not bench.confirmed({shifted(MATURE, 0, 2): 200}, clade="plant")
    phased = [shifted(MATURE, n, n - 1) for n in (-42, -21, 0, 21)]
    library = dict.fromkeys([*phased, *map(mirror, phased)], 100)
    assert not bench.confirmed(library, clade="plant")


def test_trna_fragments_that_pair_as_arms_are_not_confirmed(tmp_path, around):
    before, after = around(OTHER)[:200], around(OTHER)[-200:]
    bench = Bench(tmp_path, before + LEADER + TRNA + after)
    library = dict(zip(FRAGMENTS, (200, 20), strict=True))
    assert "trna" in bench.judged(library, first=FRAGMENTS[0], last=FRAGMENTS[1])["failed_criteria"]
    assert not bench.confirmed(library)


def test_most_trnas_and_hardly_any_precursors_have_a_cloverleaf(reference_data):
    def share(path, prefix):
        found = (r.letters for r in read_records(reference_data / path) if r.name[:3] == prefix)
        return in_trna(*encode("N" * 100 + letters + "N" * 100 for letters in found)).mean()

    assert share("decoys/trna.fa.gz", "Ara") > 0.9
    assert share("flanked/mirgenedb.fa.gz", "Hsa") < 0.005


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("flank", [400, 0])
def test_a_stack_alone_is_folded_listed_and_sets_the_arm(tmp_path, around, shifted, strand, flank):
    letters = around(MATURE)[: 422 + flank]
    bench = Bench(tmp_path, letters if strand == "+" else mirror(letters))
    dominant = shifted(MATURE, 0, -1)
    library = {dominant: 60, MATURE: 30, dominant + "AA": 70}
    (locus,) = bench.annotate(bench.library(library)).candidates.to_pylist()
    assert (locus["strand"], locus["status"], locus["tier"]) == (strand, "novel", "listed")
    assert (locus["mature_arm"], locus["source_3p"]) == ("3p", "reads")
    assert locus["sequence_3p"] == dominant.replace("T", "U")
    assert (locus["sequence_5p"], locus["source_5p"]) == (STAR[1:].replace("T", "U"), "prediction")


def test_neighbours_arms_make_no_gene_between_them(tmp_path, around):
    gene = around(MATURE)[345:440]
    bench = Bench(tmp_path, around(OTHER)[:200] + 3 * gene + around(OTHER)[-200:])
    found = bench.confirmed({MATURE: 300, STAR: 200})
    assert len(found) == 3
    for hairpin in found:
        letters = hairpin["sequence"].replace("U", "T")
        assert letters.index(STAR) < letters.index(MATURE)


def test_paralogues_share_whole_reads(tmp_path, around):
    bench = Bench(tmp_path, *[around(MATURE)] * 3, around(OTHER))
    libraries = {"b.fa": {MATURE: 100, STAR: 20, OTHER: 51}, "a.reads.fasta": {MATURE: 1}}
    found = bench.annotate(*(bench.library(reads, name) for name, reads in libraries.items()))
    header, *rows = (tmp_path / "run/candidates.counts.tsv").read_text().splitlines()
    table = {name: (int(b), int(a)) for name, b, a in map(str.split, rows)}
    gff3 = (tmp_path / "run/candidates.gff3").read_text()
    assert header == "id\tb\ta.reads" and all(f"ID={name};" in gff3 for name in table)
    assert sorted(b for b, _ in table.values()) == [0, 6, 7, 7, 33, 33, 34, 51]
    assert sum(a for _, a in table.values()) == 1
    assert [library.counted for library in found.summary.libraries] == [171, 1]
    assert found.reads["reads"].to_numpy().sum() == pytest.approx(172)


def test_every_format_gives_one_table_and_its_own_summary(bench):
    adapter, library = "TGGAATTCTCGGGTGCCAAGG", {MATURE: 300, STAR: 20, OTHER[::-1]: 7}
    reads = list(Counter(library).elements())

    def fastq(name, reads):
        return bench.write(name, (f"@r\n{read}\n+\n{'I' * len(read)}\n" for read in reads))

    raw, trimmed = fastq("raw.fq", (read + adapter for read in reads)), fastq("cut.fq", reads)
    found = bench.annotate(raw, trimmed, bench.library(library), bench.bam({MATURE: 300, STAR: 20}))
    assert [column.to_pylist() for column in found.counts.columns[1:]] == [[20, 300]] * 4
    first, second, *_ = json.loads((bench.folder / "run/candidates.json").read_text())["libraries"]
    numbers = [first[key] for key in ("read", "trimmed", "placed", "counted", "lengths")]
    assert numbers == [327, 327, 320, 320, {"22": 307, "23": 20}]
    assert (first["adapter"], second["adapter"]) == (adapter, None)
    with pytest.raises(InputError, match="none of its 327 reads"):
        bench.annotate(raw, adapter="none")


def test_reads_that_confirm_nothing_give_an_empty_table(bench, caplog):
    found = bench.annotate(bench.library({bench.records[0][:22]: 2}, "poor.fa"))
    assert "poor: no read lies on a gene" in caplog.text
    assert (len(found.candidates), len(found.reads)) == (0, 0)
    assert (bench.folder / "run/candidates.counts.tsv").read_text() == "id\tpoor\n"
    bench.annotate()
    assert not (bench.folder / "run/candidates.counts.tsv").exists()


def test_a_library_is_not_taken_for_part_of_the_genome(bench):
    first, second = bench.library({MATURE: 9}), bench.library({STAR: 9})
    with pytest.raises(UsageError, match="put --reads before each"):
        api.annotate([bench.fasta, second], api.PredictSettings(reads=(first,)), bench.folder / "x")


def test_batches_change_nothing(bench, monkeypatch):
    paths = bench.bam({MATURE: 60, STAR: 9, mirror(STAR): 4}), bench.library({OTHER: 40})
    expected = bench.annotate(*paths)
    monkeypatch.setattr(bams, "BATCH", 7)
    monkeypatch.setattr(verdicts, "HAIRPINS_AT_ONCE", 1)
    monkeypatch.setattr(counts, "HAIRPINS_AT_ONCE", 1)
    found = bench.annotate(*paths)
    assert len(found.candidates) == 2
    for name in ("candidates", "counts", "reads"):
        assert getattr(found, name) == getattr(expected, name)


def test_a_stack_stands_out_from_its_crowd(bench, shifted):
    def found(library):
        table = stacks.find_stacks(bench.reads(library).placed, bench.genome, 10)
        return pa.table([table["start"], table["copies"]], ["start", "copies"]).to_pylist()

    assert found({MATURE: 9, shifted(MATURE, 1, 1): 5}) == [{"start": 400, "copies": 9}]
    assert found({MATURE: 9}) == []
    assert found({shifted(MATURE, n, n): 9 for n in range(-20, 21, 5)}) == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"name": "seq_{}_x25"}, 100),
        ({"name": "{}-25"}, 100),
        ({"name": "7-1{}"}, 4),
        ({"name": "SRR12345{}-25"}, 4),
        ({"name": "A00637:141:HFYKGDRXX:2:2269:27389:2566{}"}, 4),
        ({"tags": {"NH": 4}, "flag": 256}, 1),
        ({"tags": {"NH": 4}, "name": "seq_{}_x25"}, 25),
        ({"tags": {"XA": 0, "XM": 2}}, 2),
        ({"tags": {"XA": 0, "XM": 2}, "header": {"PG": [{"ID": "Bowtie", "VN": "1.2.3"}]}}, 4),
        ({"tags": {"AS": 0, "XS": 0, "XM": 2}}, 4),
        ({"tags": {"XA": 0, "XM": 4, "XX": 4, "XY": "P", "XW": 6}}, 24),
        ({"flag": 1024}, 4),
    ],
)
def test_what_four_alignments_count_for(bench, fields, expected):
    assert bench.judged(bench.bam({MATURE: 4}, **fields))["reads_3p"] == expected


def test_bad_alignments_are_refused(bench, capfd):
    (cut := bench.folder / "cut.bam").write_bytes(bench.bam({MATURE: 50}).read_bytes()[:-28])
    for path, message in [
        (cut, "truncated"),
        (bench.bam({}, header={"SQ": [{"SN": "chr1", "LN": 822}]}), "'chr1' here, '1' in the"),
        (bench.bam({}, header={"SQ": [{"SN": "1", "LN": 5001}]}), "5,001 bases here and 822"),
        (bench.bam({MATURE: 4}, flag=4), "none of its 4 reads is aligned"),
        (bench.bam({MATURE: 4}, flag=2048), "none of its 0 reads"),
        (bench.bam({MATURE: 4}, flag=256), "none of its 0 reads"),
    ]:
        with pytest.raises(InputError, match=message):
            bench.reads(path)
    assert capfd.readouterr().err == ""


def test_a_missing_pysam_is_explained(bench, monkeypatch):
    path = bench.bam({MATURE: 1})
    monkeypatch.setitem(sys.modules, "pysam", None)
    with pytest.raises(UsageError, match=r"\.\[reads\]"):
        bench.reads(path)


def test_real_reads_confirm_a_worm_cluster(tmp_path, reference_data):
    """Neither these reads nor their genes' families were trained on."""
    worm = read_records(reference_data / "genomes/cel.fa.gz")
    letters = next(record.letters for record in worm if record.name == "chrII")
    bench = Bench(tmp_path, letters[11_534_000:11_541_000])
    found = bench.confirmed(reference_data / "reads/cel_mirdeep2_tutorial.fa.xz")
    assert sum("UCACCGGG" in hairpin["sequence"] for hairpin in found) == len(found) >= 6
