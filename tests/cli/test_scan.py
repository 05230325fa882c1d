from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from mirscan.settings import ScanSettings
from mirscan.stages.plan import plan
from mirscan.workspace.folder import Run

LABEL = "label --positives positives.fa --aligner builtin"


def test_plan_prints_only_the_part_count_and_advises_on_stderr(here, call):
    outcome = call("plan genome.fa -o planned")
    assert (outcome.status, outcome.out) == (0, "5\n")
    assert "--array=1-1 " in outcome.err and "--mem=" in outcome.err


def test_hairpins_are_the_genomes_letters_under_unchanged_names(here, small_records):
    hairpins = pq.read_table("done/hairpins").to_pylist()
    assert {hairpin["chrom"] for hairpin in hairpins} == set(small_records)
    for hairpin in hairpins:
        letters = small_records[hairpin["chrom"]][hairpin["start"] : hairpin["end"]].upper()
        if hairpin["strand"] == "-":
            letters = letters[::-1].translate(str.maketrans("ACGT", "TGCA"))
        assert hairpin["sequence"] == letters.replace("T", "U")


@pytest.mark.parametrize("part_size", [700, 1_000_000])
def test_part_size_changes_nothing(here, call, part_size):
    plan([Path("genome.fa")], Path("other"), ScanSettings(), part_size)
    for stage in ("extract", "features", LABEL):
        assert call(f"{stage} -o other").status == 0
    for pattern, columns in (
        ("hairpins", None),
        ("features/*", None),
        ("labels/b*", ["id", "name", "label"]),
    ):
        ours, theirs = (
            pq.read_table(next(here.glob(f"{out}/{pattern}")), columns=columns)
            for out in ("other", "done")
        )
        if columns:
            ours, theirs = (table.drop_null().sort_by("id") for table in (ours, theirs))
        assert len(ours)
        assert repr(ours.to_pydict()) == repr(theirs.to_pydict())  # NaN equals NaN


@pytest.mark.parametrize("window", [600, 160])
def test_the_fast_preset_does_not_depend_on_parts_or_on_the_order_of_records(
    here, call, human, window
):
    records = [f">{start}\n{human[start : start + 9000]}\n" for start in range(0, 45_000, 9000)]
    Path("forwards.fa").write_text("".join(records))
    Path("backwards.fa").write_text("".join(records[::-1]))
    assert call(f"extract forwards.fa -o whole --config fast --window {window}").status == 0
    plan([Path("backwards.fa")], Path("parted"), ScanSettings(window, rule="fast"), 700)
    assert call("extract -o parted").status == 0
    ours, theirs = (pq.read_table(f"{out}/hairpins").sort_by("id") for out in ("whole", "parted"))
    assert ours.equals(theirs) and len(ours) > 20


def test_ids_do_not_depend_on_the_order_of_records_or_files(here, call, small_records):
    for number, (name, letters) in enumerate(small_records.items()):
        Path(f"{number}.fa").write_text(f">{name}\n{letters}\n")
    assert call("extract 2.fa 0.fa 1.fa -o other").status == 0
    ours, theirs = (pq.read_table(f"{out}/hairpins").sort_by("id") for out in ("other", "done"))
    assert ours.equals(theirs)


def test_no_hairpin_crosses_contigs_and_no_contig_has_a_file(here, call):
    arm = "GACTGCAGTCCGATAGCTAGGCATCGTACG"
    other_arm = arm[::-1].translate(str.maketrans("ACGT", "TGCA"))
    halves = "".join(f">a{n}\nAAAA{arm}AA\n>b{n}\nAA{other_arm}AAAA\n" for n in range(500))
    Path("contigs.fa").write_text(f"{halves}>empty\n>whole\nAAAA{arm}AAAAAA{other_arm}AAAA\n")
    assert call("extract contigs.fa -o other").status == 0
    assert pq.read_table("other/hairpins")["chrom"].unique().to_pylist() == ["whole"]
    assert len(list(Path("other").rglob("*"))) < 10


def test_parts_of_nothing_but_n_are_empty_in_every_stage(here, call, small_records):
    Path("gap.fa").write_text(f">gap\n{'N' * 9000}{small_records['20']}\n")
    run = plan([Path("gap.fa")], Path("other"), ScanSettings(), 3000)
    for stage in ("extract", "features", LABEL, "status --verify"):
        assert call(f"{stage} -o other").status == 0
    assert run.first_rows[3] == 0 < run.first_rows[-1]


def test_shares_add_up_to_the_whole_even_when_they_outnumber_the_parts(here, call, contents):
    for index in (7, 2, 5, 1, 3, 6, 4):
        for stage in ("extract", "features", LABEL):
            assert call(f"{stage} -o planned --part {index}/7").status == 0
    assert contents(here / "planned") == contents(here / "done")


def test_a_share_needs_no_other_shares_hairpins(here, call):
    call("extract -o planned --part 2/5")
    assert call("features -o planned --part 2/5 --set kmer --parameter k=2").status == 0


@pytest.mark.parametrize("stage", ["features", LABEL, "predict --positives positives.fa", "export"])
def test_later_stages_name_the_missing_parts(here, refusal, stage):
    for part in (1, 3):
        Run(Path("done")).hairpins.path(part).unlink()
    assert "missing or damaged parts: 2, 4;" in refusal(f"{stage} -o done")


@pytest.mark.parametrize("share", ["0/3", "4/3", "3", "a/b", "-1/2", "1/0"])
def test_bad_shares_are_usage_errors(here, refusal, share):
    assert "I/N" in refusal(f"extract -o planned --part {share}", 2)


def test_status_tells_done_from_missing(here, call):
    assert call("status -o done").status == 0
    call("extract -o planned --part 1/2")
    outcome = call("status -o planned")
    assert outcome.status == 1
    assert "hairpins: 3 of 5 parts done; not yet written: 2, 4\n" in outcome.out
    assert "features: not started" in outcome.out


def test_a_folder_that_was_only_annotated_is_not_called_damaged(here, call, refusal):
    assert call("annotate genome.fa -o new").status == 0
    outcome = call("status -o new")
    assert outcome.status == 0 and "only annotated" in outcome.out
    assert "has not been scanned" in refusal("predict -o new")


def test_a_scan_after_annotate_takes_its_settings_without_the_genome(here, call):
    for command in ("annotate genome.fa -o new", "extract --config fast -o new"):
        assert call(command).status == 0
    assert call("extract genome.fa --config fast -o direct").status == 0
    assert pq.read_table("new/hairpins") == pq.read_table("direct/hairpins")
    assert "settings: --rule fast\n" in call("status -o new").out
    assert "settings" not in call("status -o done").out


@pytest.mark.parametrize("order", [1, -1])
def test_a_plan_fixes_the_settings_of_an_annotated_folder(here, call, refusal, order):
    for command in ["annotate genome.fa -o new", "plan genome.fa --config fast -o new"][::order]:
        assert call(command).status == 0
    assert "this run has --rule fast" in refusal("extract genome.fa --part 1/2 -o new")
    assert Run(Path("new")).settings.rule == "fast"


def test_a_repeated_command_rewrites_nothing(here, call):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in here.rglob("*") if path.is_file()}

    before = stamps()
    for stage in ("extract genome.fa", "features", LABEL):
        assert call(f"{stage} -o done").status == 0
    assert stamps() == before


def test_other_positives_get_labels_of_their_own(here, call, precursors):
    Path("positives.fa").write_text(f">hsa-mir-1-1\n{precursors['hsa-mir-1-1']}\n")
    call(f"{LABEL} -o done")
    found = [pc.unique(pq.read_table(path)["name"]) for path in here.glob("done/labels/b*")]
    assert sorted(map(len, found)) == [1, 3]
