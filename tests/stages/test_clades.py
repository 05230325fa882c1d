"""Predictions on real loci of a plant and of a virus, whose species the positives lack."""

import pyarrow.compute as pc

from mirscan import api
from mirscan.sequence.fasta import read_records


def loci_of(data, genome):
    rows = map(str.split, (data / f"known/{genome}.mirbase22.bed").read_text().splitlines())
    return {row[3]: (int(row[1]), int(row[2])) for row in rows}


def predict(folder, letters, positives, **options):
    (folder / "genome.fa").write_text(f">genome\n{letters}\n")
    (folder / "given.fa").write_text("".join(f">{r.header}\n{r.letters}\n" for r in positives))
    settings = api.PredictSettings(folder / "given.fa", aligner="builtin", **options)
    return api.run(folder / "genome.fa", settings, out=folder / "run")


def test_a_plant_is_told_from_an_animal_and_its_families_are_named(reference_data, tmp_path):
    letters = next(read_records(reference_data / "genomes/ath.fa.gz")).letters
    families = (
        "MIR159",
        "MIR160",
        "MIR167",
        "MIR169",
        "MIR171",
        "MIR393",
        "MIR394",
        "MIR395",
        "MIR399",
    )
    places = {name[4:10]: span for name, span in loci_of(reference_data, "ath").items()}
    present = [family for family in families if family in places]
    genome = "".join(letters[places[f][0] - 700 : places[f][1] + 700] for f in present)
    wanted = tuple(f"{code}-{f}" for code in ("osa", "vvi", "ptc") for f in families)
    mirbase = read_records(reference_data / "mirbase/hairpin.fa.gz")
    found = predict(
        tmp_path, genome, (r for r in mirbase if r.name.startswith((*wanted, "dme-mir-1")))
    )
    assert (found.summary.positives.clade, found.summary.positives.own_species) == ("plant", None)
    homologs = found.candidates.filter(pc.field("status") == "homolog")
    assert set(homologs["family"].to_pylist()) == set(present) and len(present) >= 6


def test_a_plants_unseen_families_rank_first_and_can_be_scored(reference_data, tmp_path):
    letters = next(read_records(reference_data / "genomes/ath.fa.gz")).letters
    places = loci_of(reference_data, "ath")
    spans = [places[f"ath-MIR{name}"] for name in ("161", "171b", "394b", "395a", "399a", "842")]
    genome = "".join(letters[start - 5000 : start + 5000] for start, _ in spans)
    mirbase = read_records(reference_data / "mirbase/hairpin.fa.gz")
    unrelated = (r for r in mirbase if r.name.startswith("osa-MIR160"))
    found = predict(tmp_path, genome, unrelated, clade="plant", top=10).candidates.to_pylist()
    genes = {row["start"] // 10_000 for row in found if 4900 < row["start"] % 10_000 < 5100}
    assert len(genes) >= 5 and {row["status"] for row in found} == {"novel"}
    assert all(row["score_fold"] is not None and row["score_seed"] is None for row in found)

    gene, other = genome[34_970:35_130], genome[31_000:31_160]
    (tmp_path / "two.fa").write_text(f">gene\n{gene}\n>other\n{other}\n")
    scores = api.score(tmp_path / "two.fa", tmp_path / "run")["score"].fill_null(-99).to_pylist()
    assert scores[0] > scores[1]


def test_a_virus_learns_from_its_hosts_precursors(reference_data, example, tmp_path):
    start, end = 138_000, 150_000  # the BART clusters
    letters = next(read_records(reference_data / "genomes/ebv.fa.gz")).letters[start:end]
    human = list(read_records(example / "precursors.fa.gz"))[::4]
    found = predict(tmp_path, letters, human, clade="virus", top=25).candidates.to_pylist()
    middles = [
        (a + b) // 2 - start for a, b in loci_of(reference_data, "ebv").values() if start < a < end
    ]
    assert len(middles) == 21 and {row["status"] for row in found} == {"novel"}
    assert sum(any(r["start"] < middle < r["end"] for r in found) for middle in middles) >= 15
