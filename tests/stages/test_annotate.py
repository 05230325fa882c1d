"""Known and conserved genes, in small genomes built from the example's human precursors."""

import re
from itertools import count

import numpy as np
import pyarrow.compute as pc
import pytest

from mirscan import api
from mirscan.errors import InputError
from mirscan.output.writers import COUNTS, SUFFIXES

GUIDES = {
    "hsa-let-7a-1": ("let-7", "5p", "TGAGGTAGTAGGTTGTATAGTT"),
    "hsa-mir-1-1": ("mir-1", "3p", "TGGAATGTAAAGAAGTATGTAT"),
    "hsa-mir-21": ("mir-21", "5p", "TAGCTTATCAGACTGATGTTGA"),
    "hsa-mir-22": ("mir-22", "3p", "AAGCTGCCAGTTGAAGAACTGT"),
    "hsa-mir-122": ("mir-122", "5p", "TGGAGTGTGACAATGGTGTTTG"),
    "hsa-mir-223": ("mir-223", "3p", "TGTCAGTTTGTCAAATACCCCA"),
}
MIR_21, MIR_21_STAR = GUIDES["hsa-mir-21"][2], "CAACACCAGTCGATGGGCTGT"
MIR_941 = "CACCCGGCTGTGTGCACATGTGC"


def mirror(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


def mature(row):
    return row[f"sequence_{row['mature_arm']}"].replace("U", "T")


def in_order(prediction):
    return prediction.candidates.sort_by(
        [("chrom", "ascending"), ("start", "ascending")]
    ).to_pylist()


def fates(prediction):
    return {row["name"]: row["fate"] for row in prediction.positives.to_pylist()}


@pytest.fixture
def dna():
    generator = np.random.default_rng(0)
    return lambda length: "".join(generator.choice(list("ACGT"), length))


@pytest.fixture
def spaced(dna):
    """A record with these inserts."""
    return lambda *inserts, gap=300: "".join(dna(gap) + each for each in inserts) + dna(gap)


@pytest.fixture
def annotate(tmp_path):
    """Takes a genome's letters or records, and any other files as records."""
    numbers = count()

    def fasta(records):
        path = tmp_path / f"{next(numbers)}.fa"
        path.write_text("".join(f">{name}\n{letters}\n" for name, letters in records.items()))
        return path

    def annotate(genome, **options):
        options = {k: fasta(v) if isinstance(v, dict) else v for k, v in options.items()}
        path = fasta(genome if isinstance(genome, dict) else {"chr": genome})
        settings = api.PredictSettings(aligner="builtin", **options)
        return api.annotate(path, settings, path.with_suffix(""))

    return annotate


@pytest.fixture
def given(precursors):
    return lambda *names: {name: precursors[name] for name in names}


@pytest.mark.parametrize("strand", "+-")
def test_the_shipped_families_give_names_and_arms(annotate, spaced, given, strand):
    genome = spaced(*given(*GUIDES).values())
    prediction = annotate(genome if strand == "+" else mirror(genome))
    rows = in_order(prediction)[:: 1 if strand == "+" else -1]
    found = [(row["family"], row["mature_arm"], mature(row)[:20]) for row in rows]
    assert found == [(family, arm, guide[:20]) for family, arm, guide in GUIDES.values()]
    assert {(row["status"], row["strand"]) for row in rows} == {("homolog", strand)}
    assert rows[2]["sequence_3p"].replace("U", "T")[:20] == MIR_21_STAR[:20]
    assert len(prediction.positives) == 0 and prediction.summary.hairpins is None


@pytest.mark.parametrize(
    ("matures", "guide"),
    [
        ({"hsa-miR-21-3p": MIR_21_STAR, "hsa-miR-21-5p": MIR_21}, MIR_21),
        ({"hsa-miR-21*": MIR_21_STAR, "hsa-miR-21": MIR_21}, MIR_21),
        ({"hsa-miR-21*": MIR_21, "hsa-miR-21": MIR_21_STAR}, MIR_21_STAR),
    ],
)
def test_a_mark_tells_the_star_and_otherwise_the_family_does(
    annotate, spaced, given, matures, guide
):
    positives = given("hsa-mir-21")
    genome = spaced(positives["hsa-mir-21"], mirror(positives["hsa-mir-21"]))
    rows = in_order(annotate(genome, positives=positives, mature=matures))
    assert [(row["status"], mature(row)) for row in rows] == [("known", guide)] * 2


@pytest.mark.parametrize("start", [0, 4, 14])
def test_a_given_mature_is_the_arm_base_for_base(annotate, spaced, given, start):
    positives = given("hsa-mir-122")
    arm = positives["hsa-mir-122"][start : start + 23]
    genome = spaced(mirror(positives["hsa-mir-122"]))
    (row,) = in_order(annotate(genome, positives=positives, mature={"hsa-miR-122": arm}))
    assert (row["status"], row["strand"], mature(row)) == ("known", "-", arm)


def test_a_copy_without_the_mature_is_not_the_known_gene(annotate, spaced, given):
    positives = given("hsa-mir-21", "hsa-mir-22")
    altered = positives["hsa-mir-21"].replace(MIR_21, MIR_21[:12] + "T" + MIR_21[13:])
    genome = spaced(positives["hsa-mir-22"], altered)
    rows = in_order(annotate(genome, positives=positives, mature={"hsa-miR-21": MIR_21}))
    assert [row["status"] for row in rows] == ["known", "homolog"]


def test_a_tandem_array_whose_precursors_overlap(annotate, spaced, given):
    positives, period = given("hsa-mir-941-2"), 56
    (letters,) = positives.values()
    assert letters[period:] == letters[:-period]
    genome = spaced(letters[:period] * 5 + letters[period:])
    rows = in_order(annotate(genome, positives=positives, mature={"hsa-miR-941": MIR_941}))
    assert [(row["status"], row["mature_arm"], mature(row)) for row in rows] == [
        ("known", "3p", MIR_941)
    ] * 5
    assert np.diff([row["start_3p"] for row in rows]).tolist() == [period] * 4


def test_hundreds_of_copies_are_each_known_and_each_named(annotate, spaced, given):
    positives = given("hsa-mir-22")
    rows = in_order(annotate(spaced(*[*positives.values()] * 550, gap=40), positives=positives))
    assert [(row["status"], row["name"]) for row in rows] == [
        ("known", f"mir-22-o{number + 1}") for number in range(550)
    ]


@pytest.mark.parametrize("with_positives", [False, True])
def test_no_gene_is_built_from_two_neighbours_arms(annotate, spaced, given, with_positives):
    positives = given("hsa-mir-21")
    unit = positives["hsa-mir-21"] + "ACTTA"
    options = {"positives": positives} if with_positives else {}
    rows = in_order(annotate(spaced(unit * 3), **options))
    copies = [[(row[f"start_{arm}"] - 300) // len(unit) for arm in ("5p", "3p")] for row in rows]
    assert copies == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize(
    ("sense", "antisense"), [("hsa-mir-214", "hsa-mir-3120"), ("hsa-mir-3116-1", "hsa-mir-3116-2")]
)
def test_genes_on_opposite_strands_are_both_kept_and_each_has_its_fate(
    annotate, spaced, given, sense, antisense
):
    positives = given(sense, antisense)
    assert mirror(positives[antisense]) in positives[sense]
    prediction = annotate(spaced(positives[sense]), positives=positives)
    loci = {row["id"]: (row["strand"], row["match"]) for row in in_order(prediction)}
    told = {row["name"]: loci[row["id"]] for row in prediction.positives.to_pylist()}
    assert told == {sense: ("+", sense), antisense: ("-", antisense)}


def test_an_exact_copy_is_found_however_its_arms_look(annotate, spaced, given, dna):
    arm = dna(60)
    positives = given("hsa-mir-663b", "hsa-mir-4263") | {"hsa-long": arm + dna(900) + mirror(arm)}
    genome = spaced(*map(mirror, positives.values()))
    prediction = annotate(genome, positives=positives, mature={"hsa-long": arm[10:31]})
    assert list(fates(prediction).values()) == ["listed", "listed", "no hairpin"]


def test_a_fate_speaks_of_that_gene_only(annotate, spaced, given, tmp_path):
    positives = given("hsa-let-7a-1", "hsa-let-7f-1", "hsa-mir-21", "hsa-mir-22", "hsa-mir-122")
    genome = spaced(*(positives[name] for name in ("hsa-mir-22", "hsa-let-7a-1", "hsa-mir-122")))
    (tmp_path / "out.bed").write_text("chr\t300\t390\n")
    prediction = annotate(genome, positives=positives, exclude=(tmp_path / "out.bed",))
    assert list(fates(prediction).values()) == [
        *("listed", "not in the genome", "not in the genome", "excluded", "listed")
    ]


@pytest.mark.parametrize("masked", [False, True])
def test_a_transposons_copies_are_not_homologs(annotate, spaced, given, masked):
    positives, generator = given("hsa-mir-548d-1", "hsa-mir-21"), np.random.default_rng(0)
    letters = np.array(list(positives["hsa-mir-548d-1"]))
    drawn = generator.choice(list("ACGT"), (60, len(letters)))
    copies = ["".join(row) for row in np.where(generator.random(drawn.shape) < 0.1, drawn, letters)]
    genome = spaced(*positives.values(), *(x.lower() if masked else x for x in copies))
    rows = in_order(annotate(genome, positives=positives))
    assert [(row["status"], row["match"]) for row in rows] == [("known", x) for x in positives]


def test_a_family_has_one_name_and_paralogues_keep_theirs(annotate, spaced, given):
    genes = given("hsa-let-7a-1", "hsa-mir-98", "hsa-let-7b", "hsa-mir-21")
    records = {f"chr{number}": spaced(x) for number, x in enumerate(genes.values())}
    shipped, backwards = (annotate(dict(x)) for x in (records.items(), reversed(records.items())))
    known = annotate(records, positives=genes)
    assert shipped.summary.families == known.summary.families == {"let-7": 3, "mir-21": 1}
    assert [row["name"] for row in in_order(known)] == ["let-7a-1", "mir-98", "let-7b", "mir-21"]
    names = [row["name"] for row in in_order(shipped)]
    assert names == [row["name"] for row in in_order(backwards)] and len(set(names)) == 4


def test_ancient_genes_alone_name_no_nearest_species(annotate, spaced, given):
    prediction = annotate(spaced(*given("hsa-mir-1-1", "hsa-mir-124-3", "hsa-mir-133a-2").values()))
    assert len(prediction.candidates) == 3 and prediction.summary.positives.nearest_species == []


def test_a_short_mature_at_the_end_of_its_hairpin_has_its_true_identity(annotate, spaced):
    mir_158b = "CTTTGTCTACACTTTTGGAAAAGGTGATGATATCATTGCTTTTCCCCAAATGTAGACAAAGCA"
    (row,) = in_order(annotate(spaced(f"TCT{mir_158b}ATA"), clade="plant"))
    assert row["family"] == "MIR158" and row["identity"] > 0.9


def test_the_lineage_gives_the_expected_families(annotate, spaced, precursors):
    names = [name for name in precursors if re.fullmatch(r"hsa-mir-\d{1,3}a?(-1)?", name)]
    names.remove("hsa-mir-122")
    prediction = annotate(spaced(*map(precursors.get, names), gap=60))
    complete, families = prediction.summary.completeness, prediction.families
    assert "Primates" in complete.lineage and "hsa" in prediction.summary.positives.nearest_species
    assert "mir-122" in complete.missing and 0.7 < complete.share < 1
    assert complete.found + len(complete.missing) == pc.sum(families["expected"]).as_py()
    assert pc.sum(families["loci"]).as_py() == len(prediction.candidates)


@pytest.mark.parametrize("with_positives", [False, True])
def test_genes_at_the_very_ends_of_short_records(annotate, given, dna, with_positives):
    positives = given("hsa-mir-21")
    (whole,) = positives.values()
    bare = whole[whole.index(MIR_21) : whole.index(MIR_21_STAR) + 22]
    records = {f"empty{number}": dna(number % 70) for number in range(2000)}
    records = {"a": whole, "b": mirror(bare), **records, "y": bare + dna(50), "z": mirror(whole)}
    options = {"positives": positives} if with_positives else {}
    rows = in_order(annotate(records, **options))
    assert [(row["chrom"], mature(row)[:20]) for row in rows] == [(x, MIR_21[:20]) for x in "abyz"]
    assert all(0 <= row["start"] < row["end"] <= len(records[row["chrom"]]) for row in rows)


@pytest.mark.parametrize("with_positives", [False, True])
def test_where_the_search_is_divided_changes_nothing(
    annotate, spaced, given, monkeypatch, with_positives
):
    positives = given(*GUIDES)
    genome = spaced(*positives.values(), *map(mirror, positives.values()), gap=40)
    options = {"positives": positives} if with_positives else {}
    whole = annotate(genome, **options).candidates
    monkeypatch.setattr("mirscan.stages.genes.STRETCH", 190)
    monkeypatch.setattr("mirscan.workspace.folder.STRETCH", 190)
    monkeypatch.setattr("mirscan.homology.hits.PIECE", 70)
    assert annotate(genome, **options).candidates == whole and len(whole) == 12


def test_the_halves_of_a_gene_in_two_records_are_no_gene(annotate, given, dna):
    positives = given("hsa-mir-21")
    (letters,) = positives.values()
    records = {"a": dna(200) + letters[:37], "b": letters[37:] + dna(200)}
    assert in_order(annotate(records)) == in_order(annotate(records, positives=positives)) == []


@pytest.mark.parametrize("name", ["mir-21", "seq1", "a|b;c=d%2C", "chr17:579-651(+)", "hsa-", "é"])
def test_a_positive_may_have_any_name(annotate, spaced, precursors, name):
    letters = precursors["hsa-mir-21"]
    prediction = annotate(spaced(letters), positives={name: letters})
    (row,) = in_order(prediction)
    assert (row["status"], row["match"], mature(row)[:20]) == ("known", name, MIR_21[:20])
    assert fates(prediction) == {name: "listed"}


def test_matures_without_a_precursor_change_nothing(annotate, spaced, given, dna):
    positives = given("hsa-mir-21")
    genome = spaced(*positives.values())
    alone = annotate(genome, positives=positives).candidates
    assert annotate(genome, positives=positives, mature={"hsa-miR-9": dna(22)}).candidates == alone


@pytest.mark.parametrize("letters", ["A", "N" * 3000 + "A", "AC" * 2000, None], ids=list("1234"))
@pytest.mark.parametrize("with_positives", [False, True])
def test_a_genome_without_genes_gets_every_file(
    annotate, given, dna, tmp_path, letters, with_positives
):
    options = {"positives": given("hsa-mir-21")} if with_positives else {}
    assert in_order(annotate(letters or dna(50_000), **options)) == []
    assert all(list(tmp_path.glob(f"*/candidates{suffix}")) for suffix in set(SUFFIXES) - {COUNTS})


def test_a_scan_after_annotate_chooses_its_settings_and_keeps_the_genes(spaced, given, tmp_path):
    genome, out = tmp_path / "genome.fa", tmp_path / "out"
    genome.write_text(f">chr\n{spaced(*given(*GUIDES).values())}\n")
    columns = ["name", "start", "end", "strand", "sequence_5p", "sequence_3p", "mature_arm"]
    annotated = api.annotate(genome, out=out).candidates.select(columns)
    scanned = api.run(genome, scan=api.ScanSettings(rule="fast"), out=out).candidates
    genes = scanned.filter(pc.field("status") != "novel").select(columns)
    assert len(genes) == len(GUIDES) and genes.sort_by("start") == annotated.sort_by("start")
    with pytest.raises(InputError, match="this run has --rule fast"):
        api.run(genome, out=out)
