"""The weights of the read evidence: real libraries, at known genes and at every other stack."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import minimize
from scipy.special import expit

from mirscan.evidence.reads import model
from mirscan.evidence.reads.stacks import find_stacks, fold_stacks
from mirscan.evidence.reads.verdicts import products_of
from mirscan.reference.families import telling_words
from mirscan.sequence.alphabet import encode
from mirscan.sequence.fasta import read_sequences
from mirscan.sequence.words import NO_WORD, row_of_letters
from mirscan.sequencing.placed import place_libraries
from mirscan.settings import ScanSettings
from mirscan.stages.plan import plan
from training import mirbase
from training.cut_sites.examples import ARABIDOPSIS, CURATED, read_entries

TRNAS, PLANT_RNAS, ANIMAL_RNAS = (f"decoys/{n}.fa.gz" for n in ("trna", "ncrna_ath", "ncrna_dre"))


class Kingdom(NamedTuple):
    genes: str  # how the names of its entries start
    libraries: tuple[str, ...]
    genomes: tuple[str, ...]
    decoys: tuple[str, ...]


KINGDOMS = frozendict(
    animal=Kingdom(
        "Hsa-",
        tuple(f"reads/hsa_{name}.fa.xz" for name in ("mLi_1", "mLi_2", "nCR_2", "nLu_1")),
        ("genomes/hsa21.fa.gz", "genomes/hsa22.fa.gz"),
        (TRNAS, ANIMAL_RNAS),
    ),
    plant=Kingdom(
        "ath-",
        ("reads/ath_GSM118373.fa.xz", "reads/ath_GSM154336.fa.xz"),
        ("genomes/aly.fa.gz", "genomes/bna.fa.gz"),
        (TRNAS, PLANT_RNAS),
    ),
)
FILE = model.FILE
INPUTS = (CURATED, ARABIDOPSIS, mirbase.HAIRPINS, mirbase.POSITIONS)
INPUTS += tuple(sorted({file for _, *groups in KINGDOMS.values() for g in groups for file in g}))
SEEN = (
    "Four human and two Arabidopsis libraries, at their species' known genes, against their other "
    "stacks on human chr21 and chr22, A. lyrata, B. napus, tRNAs, rRNAs, snRNAs and snoRNAs."
)
LEFT_OUT = (
    "The held-out families; the libraries mLu_3, nLu_2, nLu_3, GSM118374 and GSM366870, and all "
    "of the worm and the mouse; human chr20 and Arabidopsis chr1."
)

FLANK, SHALLOWEST = 150, 5
WORD, KNOWN_SHARE = 16, 0.3  # a hairpin with such a share of miRBase's words is no negative
NEAR = 4  # bases between a read's 5' end and an annotated arm's
# The examples hold few siRNA loci, so a measure keeps some weight unless they speak against it.
USUAL_WEIGHT, PENALTY, KINGDOM_PENALTY = 0.7, 2.0, 2.0  # for measures of unit deviation
# A whole genome has many more other stacks for each gene than the examples have.
OTHER_STACKS_WEIGHT = frozendict(animal=3.0, plant=3.0)


def write_genome(data, kingdom, genes, path):
    """Each gene and decoy is a record, between random flanks."""
    random = np.random.default_rng(0)
    decoys = {
        s for file in kingdom.decoys for s in read_sequences(data / file)["sequence"].to_pylist()
    }
    named = {f"gene{row}": gene for row, gene in enumerate(genes["sequence"].to_pylist())}
    named |= {f"decoy{row}": decoy for row, decoy in enumerate(sorted(decoys))}
    with path.open("w") as fasta:
        for name, letters in named.items():
            before, after = ("".join(side) for side in random.choice(list("ACGU"), (2, FLANK)))
            fasta.write(f">{name}\n{before}{letters}{after}\n")


def labels_of(products, genes, known_words):
    """1 for a gene's own duplex, 0 for a hairpin unlike any known gene, and -1 for the rest."""
    hairpins, labels = products.hairpins, np.zeros(len(products), np.int64)
    codes = encode(hairpins["extended"])
    words, rows = telling_words(codes, WORD), row_of_letters(codes)
    known = np.bincount(rows, np.isin(words, known_words), len(products))
    labels[known >= KNOWN_SHARE * np.minimum(products.sizes, 80)] = -1
    for row, hairpin in enumerate(hairpins.select(["chrom", "start", "strand"]).to_pylist()):
        if number := re.fullmatch(r"gene(\d+)", hairpin["chrom"]):
            arm = ("start_5p", "start_3p")[products.side[row]]
            start = hairpin["start"] + products.spans[row, products.side[row], 0] - FLANK
            is_arm = abs(start - genes[arm][int(number[1])].as_py()) <= NEAR
            labels[row] = 1 if is_arm and hairpin["strand"] == "+" else -1
    return labels


def examples(data, name, genes):
    """Every hairpin that a stack could confirm, in each library alone and in all together."""
    kingdom, libraries = KINGDOMS[name], KINGDOMS[name].libraries
    known = telling_words(encode(read_sequences(data / mirbase.HAIRPINS)["sequence"]), WORD)
    known, tables = np.unique(known[known != NO_WORD]), []
    with TemporaryDirectory() as folder:
        write_genome(data, kingdom, genes, fasta := Path(folder, "genes.fa"))
        files = [fasta, *(data / file for file in kingdom.genomes)]
        genome = plan(files, Path(folder, "run"), ScanSettings()).genome
        for sample, chosen in enumerate([libraries, *([library] for library in libraries)]):
            reads = place_libraries([data / file for file in chosen], genome)
            hairpins = fold_stacks(genome, find_stacks(reads, genome, SHALLOWEST), name, 37.0)
            for _, products in products_of(reads, genome, hairpins, np.zeros(len(hairpins))):
                labels = labels_of(products, genes, known)
                read = products.piles.read[products.dominant[products.mature]]
                facts = {"label": labels, "read": read, "sample": np.full(len(read), sample)}
                facts["chrom"] = products.hairpins["chrom"]
                deep = products.depths[products.mature] >= SHALLOWEST
                table = pa.table(facts | model.measure(products, name))
                tables.append(table.filter(deep & products.is_paired & (labels >= 0)))
    return pa.concat_tables(tables)


def fit(tables):
    """The kingdoms share their weights, but for a difference that is kept small.

    No weight may be negative. A read counts once, whatever its places, hairpins and libraries.
    """
    table = pa.concat_tables(tables.values())
    names = table.column_names[4:]
    kingdom = np.repeat(np.arange(len(tables)), [len(each) for each in tables.values()])
    measures, labels = np.column_stack([table[name] for name in names]), table["label"].to_numpy()
    centre, scale = measures.mean(axis=0), measures.std(axis=0)
    design = np.column_stack([(measures - centre) / scale, np.ones(len(table))])
    keys = np.column_stack([kingdom, labels, table["read"]])
    _, group, sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    others = np.array([OTHER_STACKS_WEIGHT[name] for name in tables])[kingdom]
    say = np.where(labels, 1, others) / sizes[group]

    def loss(flat):
        weights = flat.reshape(len(tables), -1)
        odds = (design * weights[kingdom]).sum(axis=1)
        slopes = (weights - USUAL_WEIGHT) * (np.arange(design.shape[1]) < len(names))
        apart = slopes - slopes.mean(axis=0)
        gradient = PENALTY * slopes + KINGDOM_PENALTY * apart
        np.add.at(gradient, kingdom, design * (say * (expit(odds) - labels))[:, None])
        penalty = (PENALTY * (slopes**2).sum() + KINGDOM_PENALTY * (apart**2).sum()) / 2
        return say @ (np.logaddexp(0, odds) - labels * odds) + penalty, gradient.ravel()

    bounds = ([(0, None)] * len(names) + [(None, None)]) * len(tables)
    found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    fitted = {}
    for name, (*slopes, intercept) in zip(tables, found.reshape(len(tables), -1), strict=True):
        weights = np.append(slopes / scale, intercept - slopes / scale @ centre).round(3)
        fitted[name] = dict(zip([*names, "intercept"], weights.tolist(), strict=True))
    return fitted


def build(data, output):
    entries = read_entries(data)
    genes = {
        name: entries.filter(pc.starts_with(entries["name"], kingdom.genes))
        for name, kingdom in KINGDOMS.items()
    }
    tables = {name: examples(data, name, genes[name]) for name in KINGDOMS}
    output.write_text(json.dumps(fit(tables), indent=2) + "\n")
    return sorted({x for table in genes.values() for x in table["family"].to_pylist()})
