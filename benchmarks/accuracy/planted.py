"""Plant MirGeneDB's genes, with their true flanks, in 20 Mb of real DNA, and find them again.

python -m benchmarks.accuracy.planted conserved $DATA SCRATCH hsa20 Hsa Mml
    the first species' genes, from MirGeneDB without all the named species
python -m benchmarks.accuracy.planted new $DATA SCRATCH hsa20 [--rule fast]
    one mammalian gene of each family in new_families.txt, from miRBase without those
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.accuracy import truth
from mirscan import api
from mirscan.evaluation import false_calls_above
from mirscan.reference.names import describe_names
from mirscan.sequence.fasta import read_records, read_sequences
from training import mirbase
from training.held_out import may_be_learnt
from training.models.families import MATURES, PRECURSORS

BASES, ERASED_FLANK, TOP = 20_000_000, 20, 2000
MAMMALS = "Hsa Mml Mmu Rno Cpo Ocu Bta Cfa Dno Ete Mdo Sha Oan".split()
NEW_FAMILIES = Path(__file__).with_name("new_families.txt")
COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")
random = np.random.default_rng(0)


def background(data, name):
    """A genome's letters, without N, and with its own known genes shuffled away."""
    known, pieces = truth.read_bed(data / f"known/{name}.mirbase22.bed").to_pylist(), []
    for record in read_records(data / f"genomes/{name}.fa.gz"):
        letters = np.frombuffer(record.letters.upper().encode(), np.uint8).copy()
        for locus in (each for each in known if each["chrom"] == record.name):
            random.shuffle(letters[locus["start"] - ERASED_FLANK : locus["end"] + ERASED_FLANK])
        pieces.append(letters[letters != ord("N")])
    return np.concatenate(pieces)


def plant(letters, genes, chrom="planted"):
    """Evenly spaced, on either strand. Returns their loci."""
    loci = []
    for number, gene in enumerate(genes, 1):
        at, strand = number * len(letters) // (len(genes) + 1), random.choice(["+", "-"]).item()
        window, (start, end) = gene.window.encode(), gene.precursor
        if strand == "-":
            window, start, end = (
                window.translate(COMPLEMENT)[::-1],
                len(window) - end,
                len(window) - start,
            )
        letters[at : at + len(window)] = list(window)
        loci.append({"chrom": chrom, "start": at + start, "end": at + end, "strand": strand})
    return loci


def write_genome(given, genes):
    letters = background(given.data, given.background)[:BASES]
    loci = plant(letters, genes)
    return truth.write_fasta(
        given.scratch / "genome.fa", [("planted", letters.tobytes().decode())]
    ), loci


def exact_ends(found):
    """Of triples of a gene, its locus and its call. A call on the wrong strand has none."""
    matures, arms = [], []
    for gene, locus, call in found:
        ends = {
            arm: truth.end_within(locus, span[0] - gene.precursor[0])
            for arm, span in gene.arms.items()
        }
        same = call["strand"] == locus["strand"]
        exact = {arm: same and truth.five_prime_end(call, f"_{arm}") == ends[arm] for arm in ends}
        matures.append(call["mature_arm"] in gene.guides and exact[call["mature_arm"]])
        arms += exact.values()
    return {"exact matures": np.mean(matures), "exact 5' ends of arms": np.mean(arms)}


def write_without(given, file, unwanted):
    records = read_sequences(given.data / file)
    kept = records.filter(~unwanted(records)).select(["header", "sequence"])
    return truth.write_fasta(
        given.scratch / Path(file).stem, zip(*kept.to_pydict().values(), strict=True)
    )


def score_conserved(genome, genes, loci, calls, families):
    """Only a gene of one of the given `families` is expected."""
    found, wrong, places = {}, 0, truth.loci_of(genome, calls, pa.Table.from_pylist(loci))
    for place, call in zip(places[places >= 0], calls.filter(places >= 0).to_pylist(), strict=True):
        if (call["family"], call["strand"]) == (genes[place].family, loci[place]["strand"]):
            found.setdefault(place, (genes[place], loci[place], call))
        else:
            wrong += 1
    expected = [place for place, gene in enumerate(genes) if gene.family in families]
    counts = {"loci": len(expected), "recall": np.isin(expected, list(found)).mean()}
    return (
        counts
        | {"wrong family or strand": wrong, "stray": int(np.sum(places < 0))}
        | exact_ends(found.values())
    )


def conserved(given):
    def unwanted(records):
        return np.isin([name[:3] for name in records["name"].to_pylist()], given.species)

    genes = [gene for gene in truth.curated_genes(given.data) if gene.name[:3] == given.species[0]]
    genome, loci = write_genome(given, genes)
    positives, matures = (write_without(given, file, unwanted) for file in (PRECURSORS, MATURES))
    calls = api.annotate(
        genome, api.PredictSettings(positives, matures), given.scratch / "run"
    ).candidates
    families = set(describe_names(read_sequences(positives))["family"].to_pylist())
    return score_conserved(api.Run(given.scratch / "run").genome, genes, loci, calls, families)


def new(given):
    def unwanted(records):
        matures = read_sequences(given.data / mirbase.HAIRPINS)["sequence"]
        guides = {name: [] for name in records["name"].to_pylist()}
        letters = dict(zip(guides, matures.to_pylist(), strict=True))
        for row in mirbase.read_matures(given.data).to_pylist():
            guides[row["hairpin"]].append(letters[row["hairpin"]][row["start"] - 1 : row["end"]])
        columns = describe_names(records)["family"], records["sequence"], list(guides.values())
        return ~may_be_learnt(pa.table(list(columns), ["family", "precursor", "guides"]))

    wanted, curated = NEW_FAMILIES.read_text().split(), truth.curated_genes(given.data)
    members = (
        [x for x in curated if x.family == name and x.name[:3] in MAMMALS] for name in wanted
    )
    genes = [each[random.integers(len(each))] for each in members if each]
    genome, loci = write_genome(given, genes)
    settings = api.PredictSettings(write_without(given, mirbase.HAIRPINS, unwanted), top=TOP)
    prediction = api.run(genome, settings, api.ScanSettings(rule=given.rule), given.scratch / "run")
    calls, run = prediction.candidates, api.Run(given.scratch / "run")
    places = truth.loci_of(run.genome, calls, pa.Table.from_pylist(loci))
    false, listed = false_calls_above(places, len(loci)), calls["tier"].to_numpy() == "listed"
    near, rows = np.flatnonzero(false <= 3 * BASES / 1e6), calls.to_pylist()
    found = [(genes[place], loci[place], rows[np.argmax(places == place)]) for place in near]
    last = rows[np.flatnonzero(listed)[-1]]
    return {
        "loci": len(loci),
        **{
            f"recall at {rate} false per Mb": np.mean(false <= rate * BASES / 1e6)
            for rate in (0.3, 1, 3)
        },
        "right strand": np.mean([locus["strand"] == call["strand"] for _, locus, call in found]),
        **exact_ends(found),
        "recall of the list": len(set(places[listed]) - {-1}) / len(loci),
        "recall promised": last["recall"],
        "false calls on the list": int(np.sum(places[listed] < 0)),
        "false calls promised": last["false_calls"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=["conserved", "new"])
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("background")
    parser.add_argument("species", nargs="*")
    parser.add_argument("--rule", default="nested")
    given = parser.parse_args()
    given.scratch.mkdir(parents=True, exist_ok=True)
    measures = {"conserved": conserved, "new": new}[given.test](given)
    print(json.dumps({name: round(float(value), 3) for name, value in measures.items()}))


if __name__ == "__main__":
    main()
