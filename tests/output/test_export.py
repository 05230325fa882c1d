import io
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

from mirscan.settings import ScanSettings
from mirscan.stages.plan import plan

# Of the INSDC feature table, those that suit these features; ID and Parent only link them.
QUALIFIERS = {
    "gene": {"ID", "locus_tag", "gene"},
    "primary_transcript": {"ID", "Parent", "product", "inference"},
    "miRNA": {"ID", "Parent", "product", "ncRNA_class"},
}


@pytest.fixture
def finished(predicted, edited, written, tmp_path):
    """Makes a run folder with results in it, and gives the loci in rank order."""

    def make(changes=frozendict(), **options):
        prediction = edited(predicted(**options), changes)
        run = plan([tmp_path / "genome.fa"], tmp_path / "mirscan_out", ScanSettings())
        summary = replace(prediction.summary, genome_checksum=run.plan.genome_checksum)
        written(replace(prediction, summary=summary), prefix="mirscan_out/candidates")
        return prediction.candidates.sort_by("rank").to_pylist()

    return make


def records_of(text):
    return list(SeqIO.parse(io.StringIO(text), "fasta"))


def features_of(text):
    for line in text.splitlines()[1:]:
        chrom, _, kind, start, end, _, strand, _, attributes = line.split("\t")
        pairs = (pair.split("=") for pair in attributes.split(";"))
        yield kind, (chrom, int(start), int(end), strand), {key: unquote(v) for key, v in pairs}


def test_flanks_agree_with_bedtools_and_stop_at_a_records_ends(finished, command, tool):
    loci = finished()
    Path("sizes").write_text("chr2\t3000\nNC_003279.8\t3000\nchr10\t3000\n")
    wide = tool("bedtools", "slop", "-b", "150", "-g", "sizes", "-i", "mirscan_out/candidates.bed")
    chosen = "export --loci mirscan_out/candidates.tsv --flank 150"
    assert command(chosen) == wide
    Path("wide.bed").write_text(wide)
    cut = tool("bedtools", "getfasta", "-s", "-nameOnly", "-fi", "genome.fa", "-bed", "wide.bed")
    expected = {record.id[:-3]: record.seq for record in records_of(cut)}
    records = records_of(command(f"{chosen} --format fasta"))
    assert {record.id: record.seq.upper() for record in records} == expected
    assert min(map(len, records)) == 220
    for record, locus in zip(records, loci, strict=True):
        first, last = map(int, re.search(r"hairpin=(\d+)-(\d+)", record.description).groups())
        hairpin = re.search("[A-Z]+", str(record.seq))
        assert (hairpin[0], hairpin.span()) == (
            locus["sequence"].replace("U", "T"),
            (first - 1, last),
        )


def test_antisense_pairs_with_each_arm(finished, command):
    finished()
    arms = records_of(Path("mirscan_out/candidates.mature.fa").read_text())
    probes = records_of(command("export --format antisense"))
    assert [(p.id, reverse_complement(p.seq)) for p in probes] == [(a.id, a.seq) for a in arms]
    assert probes[0].description.endswith(" antisense mature prediction Alias=mir-1-5p")


def test_loci_are_chosen_by_id_name_family_or_file(finished, command):
    loci = finished({2: {"family": "mir-1"}}, chroms=('=a"b', "007"))
    ids = [locus["id"] for locus in loci]

    def chosen(options):
        return re.findall(r"^>(\S+)", command(f"export --format fold {options}"), re.MULTILINE)

    assert chosen(f"--locus MIR-1 --locus '{ids[5]}'") == [ids[0], ids[1], ids[5]]
    assert chosen("--locus cel-mir-2 --name-prefix cel") == [ids[1]]
    assert chosen("--loci mirscan_out/candidates.tsv") == ids
    Path("list.txt").write_bytes(f"\ufeffmir-4\r\n\r\n{ids[8]}\tfor the lab\r\n".encode())
    assert chosen("--loci list.txt") == [ids[3], ids[8]]


@pytest.mark.parametrize("file_format", ["bed", "fasta", "fold", "antisense"])
def test_an_empty_list_chooses_nothing(finished, command, file_format):
    finished(count=2)
    Path("list.txt").write_text("id\n")
    assert command(f"export --format {file_format} --loci list.txt") == ""


def test_ncbis_rules(finished, command, tool):
    changes = {3: {"confirmed": True, "source_5p": "reads"}, 2: {"name": "a,b;c"}}
    loci = finished(changes)
    Path("ncbi.gff3").write_text(text := command("export --format ncbi --locus-tag AB1"))
    assert "input is valid GFF3" in tool("gt", "gff3validator", "-typecheck", "so", "ncbi.gff3")
    genes, arms = {}, {}
    for kind, place, attributes in features_of(text):
        assert QUALIFIERS[kind] - {"gene"} <= attributes.keys() <= QUALIFIERS[kind]
        if kind == "gene":
            assert re.fullmatch(r"AB1_[A-Za-z0-9]+", attributes["locus_tag"])
            assert genes.setdefault(attributes["locus_tag"], place) is place
            continue
        chrom, start, end, strand = genes[attributes["Parent"]]
        assert place[::3] == (chrom, strand) and start <= place[1] < place[2] <= end
        if kind == "miRNA":
            assert attributes["ncRNA_class"] == "miRNA"
            arms[place[1] - 1] = attributes["product"]
    vouched = [locus for locus in loci[:20] if locus["status"] != "novel" or locus["rank"] == 3]
    assert set(genes.values()) == {
        (v["chrom"], v["start"] + 1, v["end"], v["strand"]) for v in vouched
    }
    assert arms[loci[1]["start_3p"]] == "microRNA a,b;c-3p" and loci[1]["start_5p"] not in arms
    assert re.fullmatch(r"microRNA AB1_mir\d+-5p", arms[loci[2]["start_5p"]])
    alone = command("export --format ncbi --locus-tag AB1 --locus mir-7")
    assert alone.count("\tgene\t") == 1 and alone.partition("\n")[2] in text


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--format ncbi", 2, "needs --locus-tag"),
        ("--format ncbi --locus-tag 1AB", 2, "starting with a letter"),
        ("--format ncbi --locus-tag AB_C", 2, "3 to 12 letters and digits"),
        ("--flank 10", 2, "choose loci"),
        ("--locus mir-1 --flank 10 --format antisense", 2, "--flank goes only with"),
        ("--locus mir-1 --windows chr2", 2, "--windows goes only with"),
        ("--locus mir-1 --locus mir-999", 1, "no locus has the id, name or family 'mir-999'"),
        ("--locus mir-1 --prefix elsewhere", 1, "elsewhere.tsv: no results here"),
        ("--locus mir-1 --prefix out/run.v1", 1, "not of the genome in mirscan_out"),
        ("--locus mir-1 --prefix cut", 1, "cut.tsv: not a whole table"),
    ],
)
def test_refusals(finished, predicted, written, command, options, status, message):
    finished(count=2)
    if "--prefix" in options:
        Path("cut.tsv").write_text(written(predicted(2))(".tsv").read_text()[:-60])
    assert message in command(f"export {options}", status)
