import re
from urllib.parse import unquote

import pytest
from Bio import SeqIO

AWKWARD = ("a;b=c,d&e", "100%25", "#hash", ">x~é", '</script>"')


def features_of(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    features = []
    for fields in (line.split("\t") for line in lines if not line.startswith("#")):
        chrom, _, kind, start, end, _, strand, _, attributes = fields
        pairs = (pair.split("=") for pair in attributes.split(";"))
        features.append(
            {"chrom": unquote(chrom) if chrom[0] == "%" else chrom, "kind": kind, "strand": strand}
            | {"start": int(start), "end": int(end)}
            | {key: unquote(value) for key, value in pairs}
        )
    return features


@pytest.mark.parametrize("name_prefix", [None, "cel"])
@pytest.mark.parametrize(("count", "chroms"), [(0, ("I",)), (30, ("I", "X")), (30, AWKWARD)])
def test_genometools_accepts_it(predicted, written, tool, count, chroms, name_prefix):
    path = written(predicted(count, chroms), name_prefix)(".gff3")
    assert "input is valid GFF3" in tool("gt", "gff3validator", "-typecheck", "so", path)


def test_names_are_percent_encoded(predicted, written):
    prediction = predicted(30, AWKWARD)
    path = written(prediction)(".gff3")
    hairpins = [feature for feature in features_of(path) if feature["kind"] != "miRNA"]
    assert {(hairpin["chrom"], hairpin["ID"]) for hairpin in hairpins} == {
        (locus["chrom"], locus["id"]) for locus in prediction.candidates.to_pylist()
    }
    assert "\n%3Ex~é\tmirscan\t" in path.read_text(encoding="utf-8")


def test_each_arm_follows_and_lies_in_its_hairpin(predicted, written):
    features = features_of(written(predicted(), "cel")(".gff3"))
    assert len({feature["ID"] for feature in features}) == len(features) == 30 + 27 + 24
    assert len({feature["Name"] for feature in features}) == len(features)
    for feature in features:
        if feature["kind"] == "miRNA_primary_transcript":
            hairpin = feature
            continue
        assert feature["Derives_from"] == hairpin["ID"]
        assert (feature["chrom"], feature["strand"]) == (hairpin["chrom"], hairpin["strand"])
        assert hairpin["start"] <= feature["start"] < feature["end"] <= hairpin["end"]
        mature_arm = "5p" if int(hairpin["rank"]) % 4 < 2 else "3p"
        assert feature["role"] == ("mature" if feature["ID"].endswith(mature_arm) else "star")


@pytest.mark.parametrize(
    ("name_prefix", "family", "gene", "name", "alias"),
    [
        (None, "let-7", "let-7-o2", "I_37_m", "let-7-o2"),
        (None, None, None, "I_37_m", None),
        ("cel", None, None, "cel-novel-I_37_m", None),
        ("cel", "let-7", "let-7-o2", "cel-let-7-o2", None),
        ("cel", "let-7", None, "cel-let-7-I_37_m", None),
        ("ebv", "ebv-mir-BART1", "ebv-mir-BART1", "ebv-mir-BART1", None),
    ],
)
def test_names(predicted, edited, written, name_prefix, family, gene, name, alias):
    prediction = edited(predicted(1, ("I",)), {1: {"family": family, "name": gene}})
    features = features_of(written(prediction, name_prefix)(".gff3"))
    assert [(feature["Name"], feature.get("Alias")) for feature in features] == [
        (name + arm, alias and alias + arm) for arm in ("", "-5p", "-3p")
    ]


def test_bedtools_cuts_out_each_arm(predicted, written, tool, tmp_path):
    path = written(predicted(), "cel")
    options = ["-s", "-tab", "-fi", tmp_path / "genome.fa", "-bed", path(".gff3")]
    lines = tool("bedtools", "getfasta", *options).splitlines()
    cut = {
        feature["ID"]: line.split("\t")[1]
        for feature, line in zip(features_of(path(".gff3")), lines, strict=True)
        if feature["kind"] == "miRNA"
    }
    assert {name[-4] for name in cut} == {"p", "m"}
    assert cut == {record.id: record.seq for record in SeqIO.parse(path(".mature.fa"), "fasta")}


def test_mirtop_assigns_a_read_to_its_arm(predicted, written, tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # mirtop leaves its log in the working folder
    path = written(predicted(1, ("I",)))
    hairpin = str(next(SeqIO.parse(path(".fa"), "fasta")).seq)
    reads = [
        f"read{start}_x5\t0\tI_37_m\t{start + 1}\t255\t22M\t*\t0\t0\t{hairpin[start:][:22]}\t*\n"
        for start in (4, 46)
    ]
    (tmp_path / "reads.sam").write_text("".join(["@SQ\tSN:I_37_m\tLN:70\n", *reads]))
    files = "--hairpin", path(".fa"), "--gtf", path(".gff3"), "reads.sam"
    tool("mirtop", "gff", "--sps", "I", "-o", "counted", *files)
    lines = (tmp_path / "counted/mirtop.gff").read_text().splitlines()
    found = [line.split("\t") for line in lines if not line.startswith("#")]
    assert [row[1:3] for row in found] == [["mirscan", "ref_miRNA"]] * 2
    assert {re.search(r"Name[ =]([^;]+)", row[8])[1] for row in found} == {"I_37_m-5p", "I_37_m-3p"}
