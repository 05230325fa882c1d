import csv
import io
import shutil
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pysam
import pytest

from mirscan import api
from mirscan.candidates.schema import SCORE_PARTS
from mirscan.duplex.arms import Arms
from mirscan.errors import InputError, UsageError
from mirscan.output.writers import COUNTS, SUFFIXES
from mirscan.ranking.sites.adaptation import adapt
from mirscan.sequence.fasta import read_records

UNTOLD = ["hsa-mir-21", "hsa-mir-22", "hsa-mir-122", "hsa-mir-143", "hsa-mir-145", "hsa-mir-223"]


def mirror(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


def printed_rows(capsys):
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out), delimiter="\t"))


def genes(prediction):
    columns = [
        "id",
        "start",
        "end",
        "status",
        "name",
        "mature_arm",
        "start_5p",
        "start_3p",
        "score",
    ]
    rows = prediction.candidates.select(columns).sort_by("id").to_pylist()
    return [row for row in rows if row["status"] != "novel"]


@pytest.fixture
def few_examined(monkeypatch):
    """Placing the arms of thousands of hairpins takes most of a small prediction's time."""
    monkeypatch.setattr("mirscan.candidates.pool.FEWEST_EXAMINED", 300)


def test_known_loci_are_listed_once_and_on_their_strand(planted, default_list):
    fates = {row["name"]: row["fate"] for row in default_list.positives.to_pylist()}
    assert sum(fates.get(name) == "no hairpin" for name in planted.places) <= 1
    known = {name for name in planted.places if fates.get(name) == "listed"} - {"hsa-mir-155"}
    assert len(known) >= 43
    for name in known:
        found = [(row["status"], row["strand"]) for row in planted.at(name, default_list)]
        assert found == [("known", planted.places[name][3])], name


def test_untold_precursors_come_first_among_the_novel(planted, long_list):
    ranks = [planted.at(name, long_list)[0]["rank"] for name in UNTOLD]
    assert np.median(ranks) <= long_list.summary.counts["known"] + 10


def test_a_diverged_precursor_is_a_homolog(planted, default_list):
    (row,) = planted.at("hsa-mir-155", default_list)
    assert (row["status"], row["family"], row["match"]) == ("homolog", "mir-155", "hsa-mir-155")
    assert 0.9 < row["identity"] < 0.98 and row["matched"] == "precursor"


def test_another_species_exact_match_is_a_homolog(planted, few_examined):
    renamed = {name.replace("hsa", "mmu"): letters for name, letters in planted.positives.items()}
    # Most of a relative's precursors differ a little.
    for name in sorted(renamed)[::2]:
        renamed[name] = "NNN" + renamed[name][3:]
    counts = planted.predict(
        "mouse", positives=planted.fasta("mouse_in.fa", renamed)
    ).summary.counts
    assert counts["known"] == 0
    assert counts["homolog"] >= 40


def test_masked_and_high_copy_loci_are_repeats(planted, default_list, long_list):
    (masked,) = planted.at("hsa-mir-375", long_list)
    copies = [planted.at(f"hsa-mir-451a#{copy}", long_list)[0] for copy in range(14)]
    assert {row["tier"] for row in [masked, *copies]} == {"repeat"}
    assert len({row["group"] for row in copies}) == 1
    assert copies[0]["copies"] >= 14
    assert set(default_list.candidates["tier"].to_pylist()) == {"listed"}


def test_neighbours_in_a_cluster_stay_apart(planted, long_list):
    chrom, start, end, _ = planted.places["hsa-mir-183"]
    rows = [row for row in long_list.candidates.to_pylist() if row["chrom"] == chrom]
    inside = [row for row in rows if start <= row["start_5p"] < end and row["rank"] < 150]
    assert len(inside) == 2


def test_a_longer_list_extends_a_shorter_one(planted, default_list, long_list):
    longer = long_list.candidates.to_pylist()
    assert [row["rank"] for row in longer] == list(range(1, len(longer) + 1))
    shorter = planted.predict("shorter", top=1000).candidates.to_pylist()
    assert len(shorter) == 1000 and shorter == longer[:1000]
    assert [row["score"] for row in longer] == sorted((r["score"] for r in longer), reverse=True)
    assert [row for row in longer if row["tier"] == "listed"] == default_list.candidates.to_pylist()


def test_sequences_and_arms_are_the_genomes(planted, long_list):
    for row in long_list.candidates.to_pylist():
        for suffix in ("", "_5p", "_3p"):
            start, end = row[f"start{suffix}"], row[f"end{suffix}"]
            letters = planted.records[row["chrom"]][start:end].upper()
            expected = mirror(letters) if row["strand"] == "-" else letters
            assert row[f"sequence{suffix}"] == expected.replace("T", "U")
            assert row["start"] <= start < end <= row["end"]


@pytest.mark.skipif(not shutil.which("bedtools"), reason="bedtools is not installed")
def test_bedtools_returns_the_fasta(planted, default_list):
    command = [
        "bedtools",
        "getfasta",
        "-s",
        "-tab",
        "-nameOnly",
        "-fi",
        "genome.fa",
        "-bed",
        "default.bed",
    ]
    lines = subprocess.check_output(command, cwd=planted.folder, text=True).splitlines()
    theirs = {name[:-3]: letters for name, letters in map(str.split, lines)}
    assert theirs == {r.name: r.letters for r in read_records(planted.folder / "default.fa")}
    assert len(theirs) == len(default_list.candidates)


def test_the_predicted_arm_of_mir_21_is_mirbases(planted, long_list):
    assert "CUUAUCAGACUGAUGUU" in planted.at("hsa-mir-21", long_list)[0]["sequence_5p"]


def test_recall_is_estimated_and_moves_the_list(planted, few_examined, default_list):
    recall = default_list.summary.recall
    assert recall.at_cutoff.low <= recall.at_cutoff.recall <= recall.at_cutoff.high
    assert [point.recall for point in recall.curve] == sorted(p.recall for p in recall.curve)
    wanted = recall.curve[-1].recall - 0.001
    moved = planted.predict("recall", recall=wanted).summary.recall.at_cutoff
    assert moved.recall >= wanted > 0.7
    assert (moved.novel_loci > recall.at_cutoff.novel_loci) == (wanted > recall.at_cutoff.recall)


def test_five_unnamed_positives_give_a_list_and_its_recall(planted, few_examined):
    five = {f"seq{i}": letters for i, letters in enumerate(list(planted.positives.values())[:5])}
    path = planted.fasta("five_in.fa", five)
    prediction = planted.predict("five", positives=path, top=100)
    assert 0 < prediction.summary.recall.at_cutoff.recall < 1
    assert sum(bool(planted.at(name, prediction)) for name in planted.places) >= 30


def test_fates_negatives_exclusions_and_annotations(planted, few_examined, precursors):
    name, refused, *_ = planted.places
    for file, locus in (("exclude.bed", name), ("genes.bed", "hsa-mir-22")):
        (planted.folder / file).write_text("{}\t{}\t{}\ttRNA-Ala\n".format(*planted.places[locus]))
    prediction = planted.predict(
        "options",
        top=300,
        exclude=(planted.folder / "exclude.bed",),
        annotations=(planted.folder / "genes.bed",),
        negatives=planted.fasta(
            "negatives.fa", {x: precursors[x] for x in ("hsa-mir-21", refused)}
        ),
    )
    assert planted.at(name, prediction) == planted.at("hsa-mir-21", prediction) == []
    assert planted.at(refused, prediction) == []
    assert planted.at("hsa-mir-22", prediction)[0]["overlaps"] == "trna"
    fates = {row["name"]: row["fate"] for row in prediction.positives.to_pylist()}
    assert fates[name] == "excluded"
    assert fates["hsa-mir-155"] == "not in the genome"  # its own species has only a paralogue
    assert sum(fate == "listed" for fate in fates.values()) >= 40
    assert fates[next(name for name in fates if name not in planted.places)] == "not in the genome"


def test_simulated_reads_lift_a_locus_and_set_its_arms(planted, long_list):
    rows = long_list.candidates.to_pylist()
    locus = next(
        r for r in rows[200:] if r["strand"] == "-" and r["tier"] == "below" and r["copies"] == 1
    )
    path, names = planted.folder / "reads.bam", list(planted.records)
    lengths = [len(letters) for letters in planted.records.values()]
    with pysam.AlignmentFile(path, "wb", reference_names=names, reference_lengths=lengths) as bam:
        for index, arm in enumerate(["3p"] * 200 + ["5p"] * 20):
            start, length = locus[f"start_{arm}"] + 1, locus[f"end_{arm}"] - locus[f"start_{arm}"]
            fields = [
                f"read{index}",
                16,
                locus["chrom"],
                start,
                255,
                f"{length}M",
                "*",
                0,
                0,
                "*",
                "*",
            ]
            bam.write(pysam.AlignedSegment.fromstring("\t".join(map(str, fields)), bam.header))
    lifted = planted.predict("reads", reads=(path,), top=150).candidates.to_pylist()
    (row,) = (row for row in lifted if row["reads_3p"] > 0)
    assert (row["strand"], row["mature_arm"], row["source_3p"]) == ("-", "3p", "reads")
    assert (row["start_3p"], row["end_3p"]) == (locus["start_3p"], locus["end_3p"])


def test_a_relative_raises_what_it_keeps(planted, few_examined, precursors, long_list):
    relative = planted.fasta("relative.fa", {"scaffold": "ACGT" * 20 + precursors["hsa-mir-143"]})
    with subprocess.Popen(["cat", relative], stdout=subprocess.PIPE) as source:
        pipe = Path(f"/dev/fd/{source.stdout.fileno()}")
        prediction = planted.predict("kin", relatives=(pipe,), top=300)
    assert prediction.summary.inputs == {"relative": [pipe.name]}
    (row,) = planted.at("hsa-mir-143", prediction)
    assert row["arms_kept"]
    assert row["score"] > planted.at("hsa-mir-143", long_list)[0]["score"]


def test_mirnass_lists_what_is_above_its_threshold(planted, few_examined, default_list):
    prediction = planted.predict("paper", method="mirnass", feature_set="mirank")
    novel = [row for row in prediction.candidates.to_pylist() if row["status"] == "novel"]
    assert all(0 < row["score"] <= 1 for row in novel)
    assert sum(bool(planted.at(name, prediction)) for name in UNTOLD) >= 3
    assert prediction.summary.counts["known"] == default_list.summary.counts["known"]


def test_a_genome_without_hairpins_gets_every_file(planted, tmp_path):
    (tmp_path / "flat.fa").write_text(">flat\n" + "AC" * 400)
    settings = api.PredictSettings(planted.folder / "positives.fa", clade="animal")
    assert len(api.run(tmp_path / "flat.fa", settings, out=tmp_path / "run").candidates) == 0
    assert all((tmp_path / "run" / f"candidates{x}").exists() for x in set(SUFFIXES) - {COUNTS})


@pytest.mark.parametrize("positives", [None, "positives.fa"])
def test_annotate_and_predict_list_the_same_genes_in_the_same_files(
    planted, few_examined, positives
):
    folder, written = planted.folder, planted.folder / "same.tsv"
    settings = api.PredictSettings(positives and folder / positives)
    predicted = api.predict(settings, folder / "run", folder / "same")
    annotated = api.annotate(folder / "genome.fa", settings, folder / "run", folder / "same")
    assert genes(annotated) == genes(predicted) and len(genes(annotated)) >= 44
    assert annotated.candidates.schema == predicted.candidates.schema
    assert annotated.summary.families == predicted.summary.families
    assert len(written.read_text().splitlines()) == 1 + len(genes(annotated))


def test_a_short_list_still_holds_every_gene(planted, few_examined, default_list):
    assert genes(planted.predict("top", top=3)) == genes(default_list)


def test_a_score_is_the_sum_of_its_parts(default_list):
    for row in default_list.candidates.to_pylist():
        parts = [row[f"score_{part}"] or 0 for part in SCORE_PARTS]
        assert sum(parts) == pytest.approx(row["score"], abs=0.05)


def test_excluded_hairpins_are_kept_out_of_the_adaptation(planted, few_examined, monkeypatch):
    fitted = []

    def spy(shortlist, measures, scores, families, unlabelled, kingdom):
        on_chr1 = shortlist["cut_end"].to_numpy() < len(planted.records["chr1"])
        fitted.append([(chosen & on_chr1).sum() for chosen in (families >= 0, unlabelled)])
        return adapt(shortlist, measures, scores, families, unlabelled, kingdom)

    monkeypatch.setattr("mirscan.ranking.sites.ranker.adapt", spy)
    (planted.folder / "chr1.bed").write_text(f"chr1\t0\t{len(planted.records['chr1'])}\n")
    planted.predict("excluding")
    planted.predict("excluding", exclude=(planted.folder / "chr1.bed",))
    assert min(fitted[0]) > 10 and fitted[1] == [0, 0]


def test_the_clade_must_be_given_if_nothing_tells_it(planted, tmp_path):
    # One hairpin, which would be cut before the genome's first base.
    arm = "GGGCGCGATATCGCGCTAGCTAGCTAGGCTA"
    genome = planted.fasta("bare.fa", {"bare": arm + "AAA" + mirror(arm)})
    with pytest.raises(InputError, match="--clade"):
        api.run(genome, out=tmp_path / "run")
    summary = api.run(genome, api.PredictSettings(clade="virus"), out=tmp_path / "run").summary
    assert summary.positives.clade == "virus" and summary.hairpins


def test_score_needs_no_run_but_then_gives_no_rank(planted, human, precursors, tmp_path):
    path = planted.fasta("alone.fa", {"real": precursors["hsa-let-7b"], "other": human[:200]})
    real, other = api.score(path, tmp_path / "none").to_pylist()
    assert real["score"] > other["score"] and real["rank"] is None
    assert not list(tmp_path.iterdir())


def test_score_judges_weak_stems_after_a_fast_scan_too(planted, human, precursors, tmp_path):
    path = planted.fasta("many.fa", dict(list(precursors.items())[::10]))
    genome = planted.fasta("piece.fa", {"piece": human[:20_000]})
    api.run(genome, api.PredictSettings(clade="animal"), api.ScanSettings(rule="fast"), tmp_path)
    alone, ranked = (api.score(path, out) for out in (tmp_path / "none", tmp_path))
    assert ranked["score"] == alone["score"] and ranked["rank"].null_count < len(ranked)


def test_an_input_is_never_overwritten(planted):
    with pytest.raises(UsageError, match="overwritten"):
        planted.predict("positives")


def test_score_ranks_new_sequences(planted, default_list, precursors, capsys):
    path = planted.fasta("new.fa", {"real": precursors["hsa-let-7b"], "flat": "AC" * 40})
    assert planted.command("score", path, "--prefix", planted.folder / "default") == 0
    real, flat = printed_rows(capsys)
    assert int(real["rank"]) < 80
    assert (flat["name"], flat["score"]) == ("flat", "")


@pytest.mark.parametrize(
    ("options", "tests", "least"),
    [
        ([], 2, 0.5),
        (["--method", "mirnass", "--set", "mirank", "--experiment", "few-positives"], 6, 0.2),
        (["--method", "mirnass", "--set", "mirank", "--experiment", "few-labels"], 10, 0.05),
    ],
)
def test_evaluate(planted, capsys, monkeypatch, few_examined, options, tests, least):
    monkeypatch.setattr("mirscan.stages.evaluate.RANKED_LOCI", 100)
    positives = planted.folder / "positives.fa"
    assert planted.command("evaluate", "--positives", positives, "--threads", 1, *options) == 0
    rows = printed_rows(capsys)
    assert len(rows) == tests
    assert max(float(row["average_precision"]) for row in rows) > least
    assert (planted.folder / "run" / "evaluation.png").stat().st_size > 0


def test_evaluate_predicts_a_hairpins_arms_once(planted, monkeypatch, few_examined):
    monkeypatch.setattr("mirscan.stages.evaluate.RANKED_LOCI", 100)
    counts, predicted = [], Arms.predicted

    def counted(genome, hairpins, *rest):
        counts.append(len(hairpins))
        return predicted(genome, hairpins, *rest)

    monkeypatch.setattr(Arms, "predicted", counted)
    assert planted.command("evaluate", "--positives", planted.folder / "positives.fa") == 0
    assert len(counts) >= 5 and sum(counts) < 3 * counts[0]


def test_streamed_tables_equal_loaded_ones(planted):
    run = planted.folder / "run"
    for step in (partial(api.extract, planted.folder / "genome.fa"), api.features):
        streamed = step(run, stream=True)
        assert len(streamed.files) > 1
        assert streamed.to_table().to_pandas().equals(step(run).to_pandas())
