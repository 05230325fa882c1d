import csv
import io
import json
import random
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from Bio import SeqIO

from mirscan.candidates.schema import CANDIDATES, SUMMARY_VERSION
from mirscan.errors import UsageError
from mirscan.output import tables, writers
from mirscan.output.methods import methods_paragraph
from mirscan.output.tables import write_bed, write_fasta, write_tsv
from mirscan.output.writers import COUNTS, SUFFIXES

WITHOUT_READS = [suffix for suffix in SUFFIXES if suffix != COUNTS]
AWKWARD = ['"quoted"', 'a"b', '"', "=1+1", "+x", "-x", "@x", "a\tb", "a\nb", "a\rb", "é,;'\\", " x"]


def as_text(name):
    return f"'{name}" if name.lstrip()[:1] in tuple("=@+-") else name


def text_of(write, table):
    handle = io.StringIO(newline="")
    write(table, handle)
    return handle.getvalue()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter="\t"))


def fields_of(text):
    return [line.split("\t") for line in text.splitlines()]


@pytest.mark.parametrize("count", [0, 30])
def test_every_file_is_written_and_nothing_else(predicted, written, count):
    path = written(predicted(count))
    assert sorted(path("").parent.glob("[!.]*")) == sorted(map(path, WITHOUT_READS))
    header, *rows = fields_of(path(".tsv").read_text())
    assert header == CANDIDATES.names
    assert len(rows) == len(fields_of(path(".bed").read_text())) == count
    assert path(".fa").read_text().count(">") == count
    assert rows_of(path(".positives.tsv").read_text())[1]["fate"] == "no hairpin"
    assert rows_of(path(".families.tsv").read_text())[1]["found"] == "false"


def test_bytes_depend_on_neither_the_folder_nor_the_order_of_rows(predicted, written):
    prediction = predicted()
    pieces = pa.concat_tables([prediction.candidates[11:], prediction.candidates[:11]])
    one = written(prediction, "cel", "a/one")
    two = written(replace(prediction, candidates=pieces), "cel", "two")
    assert all(one(suffix).read_bytes() == two(suffix).read_bytes() for suffix in WITHOUT_READS)


def test_a_failure_leaves_the_earlier_files_as_they_were(predicted, written, monkeypatch):
    folder = written(predicted(5))("").parent
    before = {path: path.read_bytes() for path in folder.iterdir()}

    def fail(*_):
        raise OSError("disk full")

    monkeypatch.setattr(writers, "write_report", fail)
    with pytest.raises(OSError, match="disk full"):
        written(predicted(9))
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("name_prefix", ["", "two words", "a\nb", "a;b", "x" * 33])
def test_a_name_prefix_that_would_break_headers_is_refused(predicted, written, name_prefix):
    with pytest.raises(UsageError, match="--name-prefix"):
        written(predicted(1), name_prefix)


def test_tsv_is_in_rank_order_and_keeps_extra_columns(predicted, written):
    prediction = predicted()
    candidates = prediction.candidates
    candidates = candidates.append_column("reads", pc.multiply(candidates["rank"], 3))
    rows = rows_of(written(replace(prediction, candidates=candidates))(".tsv").read_text())
    assert [(row["rank"], row["reads"]) for row in rows] == [
        (str(rank), str(3 * rank)) for rank in range(1, 31)
    ]
    assert (rows[2]["score"], rows[2]["mfe"], rows[2]["family"]) == ("3.33333", "-20.1", "")
    assert rows[0]["identity"] == "0.988"


def test_summary_is_tagged_and_versioned(predicted, written):
    summary = json.loads(written(predicted())(".json").read_text())
    assert (summary["format"], summary["version"]) == ("mirscan-summary", SUMMARY_VERSION)
    assert summary["counts"] == {"total": 30, "known": 10, "homolog": 10, "novel": 10}
    assert summary["recall"]["at_cutoff"]["novel_loci"] == 10


def test_any_text_reads_back_with_csv(monkeypatch):
    monkeypatch.setattr(tables, "ROWS_AT_ONCE", 7)
    chance = random.Random(1)
    names = AWKWARD + ["".join(chance.choices('ab"\t\n\r\\=é', k=size % 5)) for size in range(300)]
    table = pa.table({'the "name"': names, "row": range(len(names))})
    rows = rows_of(text_of(write_tsv, [table[:0], table[:100], table[100:]]))
    assert [row['the "name"'] for row in rows] == list(map(as_text, names))


def test_awkward_names_read_back_with_pandas():
    pandas = pytest.importorskip("pandas")
    text = text_of(write_tsv, [pa.table({"name": AWKWARD, "row": range(len(AWKWARD))})])
    assert pandas.read_csv(io.StringIO(text), sep="\t")["name"].tolist() == list(
        map(as_text, AWKWARD)
    )


def test_only_fields_that_need_quotes_get_them():
    table = pa.table({"name": pa.array(["1+1", 'a"b', "-"]).dictionary_encode()})
    assert text_of(write_tsv, [table]) == 'name\n1+1\n"a""b"\n-\n'


def test_floats_keep_six_significant_digits():
    chance = random.Random(2)
    values = [chance.uniform(-1, 1) * 10 ** chance.randint(-12, 5) for _ in range(1000)]
    rows = rows_of(text_of(write_tsv, [pa.table({"x": values})]))
    assert [float(row["x"]) for row in rows] == [float(f"{value:.6g}") for value in values]


def test_odd_floats():
    values = pa.array([0.1, -0.0, None, float("nan"), float("-inf")], pa.float32())
    rows = rows_of(text_of(write_tsv, [pa.table({"x": values, "y": range(5)})]))
    assert [row["x"] for row in rows] == ["0.1", "0", "", "", "-inf"]


def test_bed_is_sorted_and_its_score_follows_the_rank(predicted, written):
    path = written(predicted())
    bed = fields_of(path(".bed").read_text())
    assert bed == sorted(bed, key=lambda fields: (fields[0], int(fields[1])))
    score_of = {fields[3]: int(fields[4]) for fields in bed}
    scores = [score_of[row["id"]] for row in rows_of(path(".tsv").read_text())]
    assert scores == sorted(set(scores), reverse=True)
    assert (scores[0], scores[9]) == (1000, 875)


@pytest.mark.parametrize(
    ("ranking", "expected"),
    [
        ({}, ["0", "0", "0"]),
        ({"rank": [100, 1, 10**9]}, ["0", "750", "1000"]),
    ],
)
def test_bed_of_other_tables_keeps_the_order_of_records(ranking, expected):
    places = {"chrom": ["z", "a", "z"], "start": [5, 1, 2], "end": [9, 9, 9]}
    table = pa.table(places | {"id": list("ijk"), "strand": list("+-+")} | ranking)
    bed = fields_of(text_of(write_bed, table))
    assert [fields[3] for fields in bed] == ["k", "i", "j"]
    assert [fields[4] for fields in bed] == expected


def test_fasta_of_other_tables():
    table = pa.table({"id": ["skipped", "U1", "b"], "sequence": ["A", "ACGUN", "uU"]})
    assert text_of(write_fasta, table[1:]) == ">U1\nACGTN\n>b\ntT\n"


def test_bedtools_cuts_out_the_fasta(predicted, written, tool, tmp_path):
    path = written(predicted(), "cel")
    options = ["-s", "-tab", "-nameOnly", "-fi", tmp_path / "genome.fa", "-bed", path(".bed")]
    cut = {name[:-3]: dna for name, dna in fields_of(tool("bedtools", "getfasta", *options))}
    assert len(cut) == 30
    assert cut == {record.id: record.seq for record in SeqIO.parse(path(".fa"), "fasta")}


def test_positions_past_32_bits_survive(predicted, written):
    prediction, shift = predicted(1), 2**32 + 2**31
    (locus,) = prediction.candidates.to_pylist()
    locus |= {name: at + shift for name, at in locus.items() if name.startswith(("start", "end"))}
    path = written(replace(prediction, candidates=pa.Table.from_pylist([locus], CANDIDATES)))
    assert rows_of(path(".tsv").read_text())[0]["end_3p"] == str(shift + 24)
    assert fields_of(path(".bed").read_text())[0][1:3] == [str(shift), str(shift + 70)]
    assert fields_of(path(".gff3").read_text())[-1][3:5] == [str(shift + 3), str(shift + 24)]
    assert f'"start":[{shift}]' in path(".html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name_prefix", "gene", "novel", "arm"),
    [
        (None, "known mir-1 Alias=mir-1", "novel", "mature prediction Alias=mir-1-5p"),
        ("cel", "cel-mir-1 known mir-1", "cel-novel-{} novel", "cel-mir-1-5p mature prediction"),
    ],
)
def test_fasta_headers_name_the_genes(predicted, written, name_prefix, gene, novel, arm):
    path = written(predicted(3), name_prefix)
    loci, arms = (list(SeqIO.parse(path(suffix), "fasta")) for suffix in (".fa", ".mature.fa"))
    words = [record.description.partition(" ")[2] for record in (loci[0], loci[2], arms[0])]
    assert words == [gene, novel.format(loci[2].id), arm]


def test_the_methods_say_only_what_was_done(predicted):
    summary = predicted().summary
    assert "in worm.fa.gz (9,000 bp in 3 sequences) with mirscan 1.2.3" in summary.methods
    assert "10 known genes, 10 homologs and 10 novel candidates" in summary.methods
    assert "1,234 hairpins" in summary.methods and "BLAST" not in summary.methods
    fast = methods_paragraph(replace(summary, settings=summary.settings | {"rule": "fast"}))
    assert "600-nt windows" in summary.methods and "windows" not in fast
    assert "inverted repeats that span up to half of 600 nt" in fast
    annotated = replace(
        summary,
        hairpins=None,
        counts=summary.counts | {"novel": 0},
        versions=summary.versions | {"BLAST+": "2.17.0"},
        inputs={"reads": ["a.fq", "b.fq", "c.fq"]},
    )
    methods = methods_paragraph(annotated)
    assert "BLAST+ 2.17.0" in methods and "reads from a.fq, b.fq and c.fq" in methods
    assert "novel" not in methods and "windows" not in methods


def test_multiqc_shows_a_row_for_each_genome(predicted, written, tool, tmp_path):
    for count, checksum, name in (
        (30, "aaaaaa", "genome.fa"),
        (3, "bbbbbb", "genome.fa.gz"),
        (6, "cccccc", "x<i>.fna"),
    ):
        prediction = predicted(count)
        summary = replace(prediction.summary, genome_checksum=checksum, genome_files=[name])
        written(replace(prediction, summary=summary), prefix=f"runs/{count}/candidates")
    options = "--cl-config", "no_version_check: true", "--no-megaqc-upload", "-m", "custom_content"
    tool("multiqc", *options, "-o", tmp_path / "qc", tmp_path / "runs")
    (table,) = (tmp_path / "qc/multiqc_data").glob("*mirscan*.txt")
    rows = {row["Sample"]: row for row in rows_of(table.read_text())}
    known = {name: float(row["known"]) for name, row in rows.items()}
    assert known == {"genome-aaaaaa": 10, "genome-bbbbbb": 1, "x_i_-cccccc": 2}
    assert rows["genome-aaaaaa"]["completeness"] == "75.0"
    assert "Nematoda" in (tmp_path / "qc/multiqc_report.html").read_text(encoding="utf-8")
