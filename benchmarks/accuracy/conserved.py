"""What `annotate` finds in a real genome, beside miRBase's and MirGeneDB's loci.

    python -m benchmarks.accuracy.conserved $DATA SCRATCH cel           # the shipped families
    python -m benchmarks.accuracy.conserved $DATA SCRATCH cel --mirbase
    python -m benchmarks.accuracy.conserved $DATA SCRATCH ath --mirbase --without ath
    python -m benchmarks.accuracy.conserved $DATA SCRATCH cel --reversed

A genome that is reversed, and not complemented, keeps its composition, its repeats and its stems,
so every call in it is by chance.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.accuracy import planted, truth
from mirscan import api
from mirscan.reference.names import describe_names
from mirscan.reference.shipped import shipped_names
from mirscan.sequence.fasta import read_records
from mirscan.stages.predict import read_reference
from training import mirbase


def settings_of(given):
    def unwanted(records):
        return np.isin([name[:3] for name in records["name"].to_pylist()], given.without)

    files = (mirbase.HAIRPINS, mirbase.MATURES) if given.mirbase else ()
    return api.PredictSettings(*(planted.write_without(given, file, unwanted) for file in files))


def guide_agreement(data, genome, calls, curated):
    guides = {gene.name: gene.guides for gene in truth.curated_genes(data)}
    names = [name.removesuffix("_pre") for name in curated["name"].to_pylist()]
    pairs = zip(truth.loci_of(genome, calls, curated), calls["mature_arm"].to_pylist(), strict=True)
    agree = [arm in guides[names[at]] for at, arm in pairs if at >= 0 and names[at] in guides]
    return [sum(agree), len(agree)]


def measure(given, settings, calls):
    genome, beds = api.Run(given.scratch / "run").genome, given.data / "known"
    known = truth.read_bed(beds / f"{given.genome}.mirbase22.bed")
    curated = beds / f"{given.genome}.mirgenedb.bed"
    entries = truth.read_bed(curated) if curated.exists() else known
    loci, profiles = truth.one_per_place(genome, entries), read_reference(settings).profiles
    families = profiles.families
    if given.relative:
        families = families[profiles.holder_profiles[profiles.holder_species == given.relative]]
    synonyms = shipped_names("synonyms")
    named = [synonyms.get(x, x) for x in describe_names(loci)["family"].to_pylist()]
    expected = np.flatnonzero(np.isin(named, families))
    right = calls.filter(truth.on_a_known_strand(genome, calls, entries))
    away = (truth.loci_of(genome, calls, known) < 0) & (calls["status"].to_numpy() == "homolog")
    found = np.isin(expected, truth.loci_of(genome, right, loci))
    measures = {
        "loci of given families: found, and all": [int(found.sum()), len(found)],
        "homologs away from miRBase's loci": int(away.sum()),
    }
    if curated.exists():
        measures["guides as in MirGeneDB, and all"] = guide_agreement(
            given.data, genome, right, loci
        )
    return measures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("genome")
    parser.add_argument("--mirbase", action="store_true", help="as positives, with its matures")
    parser.add_argument("--without", nargs="+", default=[], help="species to take out of it")
    parser.add_argument("--relative", help="count only the families that this species has")
    parser.add_argument("--reversed", action="store_true")
    given = parser.parse_args()
    given.scratch.mkdir(parents=True, exist_ok=True)
    path, settings = given.data / f"genomes/{given.genome}.fa.gz", settings_of(given)
    if given.reversed:
        records = ((record.name, record.letters[::-1]) for record in read_records(path))
        path = truth.write_fasta(given.scratch / "reversed.fa", records)
    found = api.annotate(path, settings, given.scratch / "run")
    measures = {} if given.reversed else measure(given, settings, found.candidates)
    print(json.dumps(found.summary.counts | measures))


if __name__ == "__main__":
    main()
