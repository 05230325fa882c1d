"""Annotations and reads as other programs write them. The reads are simulated."""

import shutil
import subprocess
from pathlib import Path

import pytest

# The known loci of the small genome: record, and a base inside.
MIR_1, MIR_133, MIR_4758 = ("NC_000020.10", 2540), ("20", 2160), ("chrUn_gl000220", 1580)
PLACES = {"mir-1": MIR_1, "mir-133": MIR_133, "mir-4758": MIR_4758}


def gff(kind, place=MIR_1, source="x", attributes="ID=a", span=None):
    start, end = span or (place[1], place[1] + 20)
    return f"{place[0]}\t{source}\t{kind}\t{start}\t{end}\t.\t+\t.\t{attributes}\n"


@pytest.fixture
def flags(here, known):
    """What an annotation says of mir-1, mir-133 and mir-4758."""

    def flags(text):
        Path("features").write_bytes(text if isinstance(text, bytes) else text.encode())
        loci = known("--annotation features")
        return [loci[family]["overlaps"] for family in PLACES]

    return flags


@pytest.mark.parametrize("option", ["--annotation", "--exclude", "--reads"])
@pytest.mark.parametrize(("theirs", "ours"), [("CM000682.1", "NC_000020.10"), ("Chr020", "20")])
def test_a_scaffold_that_agrees_does_not_hide_other_names(
    here, refusal, predict_line, option, theirs, ours
):
    lengths = {theirs: 6000, "chrUn_gl000220": 3000}
    line = "@SQ\tSN:{}\tLN:{}\n" if option == "--reads" else "{}\t0\t{}\n"
    Path("theirs").write_text("".join(line.format(*record) for record in lengths.items()))
    assert f"{theirs!r} here, {ours!r} in the genome" in refusal(f"{predict_line} {option} theirs")


def test_the_share_of_each_file_that_is_used_is_logged(here, call, predict_line):
    Path("a.gff").write_text(gff("CDS") + gff("gene") + gff("CDS", ("NC_000021.8", 5)))
    reads = [f"r{n}\t0\t20\t9\t255\t{n}M\t*\t0\t0\t*\t*\n" for n in (21, 22, 99)]
    Path("a.sam").write_text("".join(["@SQ\tSN:20\tLN:4000\n", *reads]))
    log = call(f"{predict_line} --annotation a.gff --reads a.sam").err
    assert "a.gff: 2 of 3 features" in log and "a.gff: 1 of those" in log
    assert "a: no adapter; 3 reads, commonest length 21 nt; 0 trimmed, 2 placed" in log


def test_joined_files_lose_nothing(flags):
    first = "##gff-version 3\n" + gff("CDS") + "##FASTA\n>a\nACGT\nAC"
    second = "##gff-version 3\n" + gff("tRNA", MIR_133) + "##FASTA\n>b\nMKV*\n"
    assert flags(first + second + gff("rRNA", MIR_4758)) == ["coding", "trna", "rrna"]


def test_a_byte_order_mark_in_the_middle_costs_no_row(flags):
    assert flags(gff("CDS") + "\ufeff" + gff("tRNA", MIR_133)) == ["coding", "trna", ""]


def test_latin_1_in_a_description_does_no_harm(flags):
    assert flags(gff("CDS", attributes="Note=protéine").encode("latin-1")) == ["coding", "", ""]


def test_a_line_that_describes_a_record_excludes_nothing(here, known):
    kinds = "databank_entry", "source", "remark", "golden_path_region", "sequence_assembly"
    lines = [gff(kind, span=(1, 6000)) for kind in kinds] + [gff("chromosome", span=(9, 5000))]
    Path("a.gff").write_text("".join([*lines, gff("repeat_region", MIR_133, span=(1, 4000))]))
    assert set(known("--exclude a.gff")) == {"mir-1", "mir-4758"}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([gff("LTR/Gypsy"), gff("SINE/tRNA", MIR_133), gff("DNA/hAT", MIR_4758)], ["repeat"] * 3),
        (
            [gff("match", source="repeatmasker"), gff("Unknown", MIR_133, "Earl_Grey")],
            ["repeat", "repeat", ""],
        ),
        (
            [gff("SSU_rRNA_eukarya"), gff("U6", MIR_133), gff("guide_RNA", MIR_4758)],
            ["rrna", "other", "other"],
        ),
        (
            [
                gff("gene", attributes="gene_biotype=misc_RNA", span=(100, 5000)),
                gff("exon", attributes='gene_biotype "misc_RNA";'),
                gff("ncRNA_gene", MIR_133, attributes="biotype=misc_RNA"),
            ],
            ["", "other", ""],
        ),
        (["20\t2160\t2180\t18S rRNA\t0\t+\n"], ["", "rrna", ""]),
        (
            [
                gff("region", attributes="Is_circular=true", span=(1, 6000)),
                gff("CDS", span=(5900, 6000 + MIR_1[1])),
            ],
            ["coding", "", ""],
        ),
    ],
    ids=["classes", "sources", "RNAs", "misc_RNA", "BED name", "circular"],
)
def test_kinds_as_annotators_write_them(flags, lines, expected):
    assert flags("".join(lines)) == expected


@pytest.mark.parametrize("name", ["leaf_Cd1_300", "0_count=300", "seq1;size=300"])
def test_a_collapsed_read_counts_as_its_name_says(here, known, name):
    read = f"{name}\t0\t{MIR_1[0]}\t2557\t255\t22M\t*\t0\t0\t*\t*\n"
    Path("a.sam").write_text(f"@SQ\tSN:{MIR_1[0]}\tLN:6000\n{read}")
    assert known("--reads a.sam")["mir-1"]["reads_3p"] == "300"


@pytest.mark.skipif(not shutil.which("bowtie"), reason="bowtie is not installed")
@pytest.mark.parametrize("options", ["-M 1 --best", "-M 2 --best", "-a"])
def test_bowties_records_of_a_multi_mapped_read_add_up_to_one(here, known, small_records, options):
    letters = small_records[MIR_1[0]]
    # The copies lie outside the genome; each of their records is moved onto the original.
    Path("copies.fa").write_text("".join(f">c{n}\n{letters}\n" for n in range(4)))
    Path("read.fa").write_text(f">read\n{letters[2556:2578]}\n")
    subprocess.run(["bowtie-build", "-q", "copies.fa", "index"], check=True)
    line = f"bowtie --quiet -f -v 0 -S --sam-nohead {options} -x index read.fa"
    records = (
        row.split("\t") for row in subprocess.check_output(line.split(), text=True).split("\n")
    )
    moved = ["\t".join([*row[:2], MIR_1[0], *row[3:]]) + "\n" for row in records if row[0]]
    Path("a.sam").write_text("".join([f"@SQ\tSN:{MIR_1[0]}\tLN:6000\n", *moved]))
    assert known("--reads a.sam")["mir-1"]["reads_3p"] == "1"
