"""Genomes, positives and settings that could be taken for something else."""

import json
import random
import re
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

QUICKLY = "--method mirnass --set mirank --aligner builtin"


def save(name, records):
    Path(name).write_text("".join(f">{key}\n{letters}\n" for key, letters in records.items()))


def summary(prefix):
    return json.loads(Path(f"{prefix}.json").read_text())


@pytest.mark.parametrize(("repeat", "share"), [(0, "0.0%"), (1300, "10.0%")])
def test_a_lower_case_chromosome_is_not_a_repeat(here, call, rows, small_records, repeat, share):
    first, second, third = small_records.values()
    records = {"a": first.lower(), "b": second[:repeat].lower() + second[repeat:], "c": third}
    save("mixed.fa", records)
    assert f"{share} of the genome is soft-masked" in (
        call(f"run mixed.fa --positives positives.fa -o new {QUICKLY}").err
    )
    known = [row for row in rows("new/candidates.tsv") if row["status"] == "known"]
    assert sorted((row["chrom"], row["masked"]) for row in known) == [(x, "0") for x in "abc"]


def test_a_genome_is_not_taken_for_the_positives(here, refusal, human):
    save("chromosome.fa", {"chr1": human[:200_000], "scaffold": human[:900]})
    message = refusal("run positives.fa --positives chromosome.fa -o new")
    assert "'chr1' has 200,000 nt" in message and not Path("new").exists()


def test_positives_that_match_nothing_do_not_tell_the_clade(here, refusal):
    save("other.fa", {"chr1": "".join(random.Random(0).choices("AACGTT", k=5000))})
    assert "--clade animal" in refusal("run other.fa --positives positives.fa -o new")
    assert not Path("new/candidates.tsv").exists()


@pytest.mark.parametrize(
    ("names", "species", "clade", "family"),
    [
        (["Ath-MIRN781a", "Ath-MIR156a", "Ath-MIRN5"], "ath", "plant", "MIRN781"),
        (["Zzz-MIR156a", "Zzz-MIR160", "zzz-unusual"], "zzz", "plant", "MIR156"),
        (["hsa-mir1-1", "hsa-mir133a-2", "hsa-mir4758"], "hsa", "animal", "mir-1"),
        (["zzz_mir1", "zzz_mir548", "zzz_mir4758"], "zzz", "animal", "mir-1"),
    ],
)
def test_names_in_other_styles(here, known, precursors, names, species, clade, family):
    letters = [precursors[f"hsa-mir-{number}"] for number in ("1-1", "133a-2", "4758")]
    save("positives.fa", dict(zip(names, letters, strict=True)))
    loci = known()
    assert len(loci) == 3 and loci[family]["match"] == names[0]
    positives = summary("done/candidates")["positives"]
    assert (positives["own_species"], positives["clade"]) == (species, clade)


@pytest.mark.parametrize("command", ["predict", "evaluate", "label", "features"])
def test_a_config_must_agree_with_how_the_hairpins_were_cut(here, refusal, command):
    positives = "" if command == "features" else "--positives positives.fa"
    assert "--rule nested, not paper" in refusal(f"{command} -o done --config paper {positives}")


def test_names_stay_text_in_a_spreadsheet(here, call, rows, small_records, precursors):
    save("odd.fa", dict(zip(["=A1", "+b", "-c"], small_records.values(), strict=True)))
    save("named.fa", {"@SUM(1)": precursors["hsa-mir-1-1"]})
    assert call(f"run odd.fa --positives named.fa -o new --top 50 {QUICKLY}").status == 0
    loci = rows("new/candidates.tsv")
    assert {row["chrom"] for row in loci} == {"'=A1", "'+b", "'-c"}
    assert {row["strand"] for row in loci} == {"+", "-"} and float(loci[0]["mfe"]) < 0
    assert loci[0]["id"][:2] == "'=" and loci[0]["match"] == "'@SUM(1)"
    assert rows("new/candidates.positives.tsv")[0]["name"] == "'@SUM(1)"
    for command in ("classify --no-p-value", "essential", "features --set mirank"):
        assert call(f"{command} named.fa").out.splitlines()[1].startswith("'@SUM(1)\t")


@pytest.mark.skipif(not shutil.which("bedtools"), reason="bedtools is not installed")
def test_bedtools_reads_the_gff3_of_a_pangenome(here, call, small_records):
    save("pan.fa", {"HG002#1#chr1": small_records["20"]})
    assert call(f"run pan.fa --positives positives.fa -o new {QUICKLY}").status == 0
    line = "bedtools getfasta -s -tab -fi pan.fa -bed new/candidates.gff3"
    cut = subprocess.check_output(line.split(), text=True).split()[1::2]
    written = (Path(f"new/candidates{suffix}").read_text() for suffix in (".fa", ".mature.fa"))
    assert sorted(cut) == sorted("".join(written).splitlines()[1::2]) != []


@pytest.mark.parametrize("kind", ["zip", "2bit"])
def test_other_containers_are_answered_with_what_is_accepted(here, refusal, kind):
    with zipfile.ZipFile("genome.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("genome.fa")
    Path("genome.2bit").write_bytes(bytes.fromhex("4327411a00000000") + bytes(range(256)))
    assert re.search("FASTA.*gzip", refusal(f"plan genome.{kind}"))


def test_a_genome_without_hairpins_says_so(here, call):
    save("flat.fa", {"flat": "AC" * 400})
    outcome = call("run flat.fa --positives positives.fa -o new --clade animal")
    assert outcome.status == 0 and "miRNAss" not in outcome.err
    assert "too few hairpins" in summary("new/candidates")["cutoff"]


@pytest.mark.skipif(not shutil.which("blastn"), reason="BLAST+ is not installed")
def test_a_scratch_folder_without_room_is_named(here, launch):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    line = "label -o done --positives positives.fa --aligner blast"
    message = launch(line, preexec_fn=limit_files).communicate()[1].decode()
    assert "TMPDIR" in message and "repair" not in message


def test_predict_also_checks_the_kernel(here):
    script = (
        "import sys; from mirscan.cli.main import run;"
        "from mirscan.folding import engines; fold = engines.ViennaEngine.fold;"
        "engines.ViennaEngine.fold = lambda _, *given: fold(engines.ViennaEngine(50.0), *given);"
        "sys.exit(run('predict -o done --positives positives.fa'.split()))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 1 and "kernel disagrees" in done.stderr
    assert "--engine" not in done.stderr
