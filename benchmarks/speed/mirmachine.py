"""`annotate` beside MirMachine's search, which is Infernal's cmsearch with a model for each family.

    python -m benchmarks.speed.mirmachine $DATA SCRATCH META

META is the folder `meta` of the package MirMachine. On human chr20 its time is scaled up from a
sample of its families. Calls are compared in the worm, within 20 kb of MirGeneDB's loci.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.accuracy import truth
from benchmarks.speed.timing import MIRSCAN, measure
from mirscan import api
from mirscan.sequence.fasta import read_records

SAMPLED_FAMILIES, REACH = 5, 20_000
ANCIENT = "Eumetazoa Bilateria Nephrozoa".split()
WORM = [*ANCIENT, "Protostomia", "Chromadorea", "Caenorhabditis"]
HUMAN = [
    *ANCIENT,
    *"Chordata Olfactores Vertebrata Gnathostomata Osteichthyes Sarcopterygii".split(),
]
HUMAN += "Tetrapoda Amniota Mammalia Theria Eutheria Boreoeutheria Euarchontoglires".split()
HUMAN += "Primates Simiiformes Catarrhini Hominidae".split()


def models_of(meta, kind, clades):
    rows = map(str.split, (meta / "nodes_mirnas_corrected.tsv").read_text().splitlines())
    paths = {meta / f"cms/{kind}/{row[1].title()}.PRE.CM" for row in rows if row[0] in clades}
    return sorted(path for path in paths if path.exists())


def search(model, genome, table):
    return measure("cmsearch", "--incE", 0.2, "--cpu", 0, "--tblout", table, model, genome).seconds


def speed(data, scratch, meta):
    records = ((x.name, x.letters) for x in read_records(data / "genomes/hsa20.fa.gz"))
    genome, models = (
        truth.write_fasta(scratch / "hsa20.fa", records),
        models_of(meta, "deutero", HUMAN),
    )
    sample = np.random.default_rng(0).choice(models, SAMPLED_FAMILIES, replace=False)
    peer = len(models) * np.mean([search(model, genome, scratch / "hits") for model in sample])
    cost = measure(*MIRSCAN, "annotate", genome, "-o", scratch / "hsa20", "--threads", 1)
    print(f"chr20\t{cost}\t{peer:,.0f} s for {len(models)} families\t{peer / cost.seconds:.0f}x")


def peer_calls(meta, genome, table):
    lines = (meta / "cutoffs/proto/mirmachine_trusted_cutoffs.tsv").read_text().splitlines()
    cutoffs = {name: float(bits) for name, bits in map(str.split, lines[1:])}
    for model in models_of(meta, "proto", WORM):
        search(model, genome, table)
        for row in (x.split() for x in table.read_text().splitlines() if not x.startswith("#")):
            if row[16] == "!" and float(row[14]) >= cutoffs.get(model.name.split(".")[0], 0):
                first, last = sorted(map(int, row[7:9]))
                yield {"chrom": row[0], "start": first - 1, "end": last, "strand": row[9]}


def near_genes(data, curated):
    for record in read_records(data / "genomes/cel.fa.gz"):
        letters, kept = (
            np.frombuffer(record.letters.encode(), np.uint8),
            np.zeros(len(record.letters), bool),
        )
        for locus in (each for each in curated.to_pylist() if each["chrom"] == record.name):
            kept[max(0, locus["start"] - REACH) : locus["end"] + REACH] = True
        yield record.name, np.where(kept, letters, np.uint8(ord("N"))).tobytes().decode()


def calls(data, scratch, meta):
    curated, known = (
        truth.read_bed(data / f"known/cel.{x}.bed") for x in ("mirgenedb", "mirbase22")
    )
    path = truth.write_fasta(scratch / "worm.fa", near_genes(data, curated))
    found = {"mirscan": api.annotate(path, out=scratch / "worm").candidates}
    found["MirMachine"] = pa.Table.from_pylist([*peer_calls(meta, path, scratch / "hits")])
    genome = api.Run(scratch / "worm").genome
    loci = truth.one_per_place(genome, curated)
    for tool, table in found.items():
        right = table.filter(truth.on_a_known_strand(genome, table, curated))
        count = len(set(truth.loci_of(genome, right, loci)) - {-1})
        away = np.sum(truth.loci_of(genome, table, known) < 0)
        print(f"{tool}\t{count} of {len(loci)} loci\t{away} calls away from miRBase's")


if __name__ == "__main__":
    folders = [Path(name) for name in sys.argv[1:]]
    folders[1].mkdir(parents=True)  # an earlier run there would be resumed, not measured
    speed(*folders)
    calls(*folders)
