"""Fit the weights in mirscan/models/duplex.json to miRBase's mature positions.

    python benchmarks/train_duplex.py $DATA

Every family and seed of the development genomes' genera and of human chr20 is left out. Each
true site competes with its hairpin's other sites and with those of its mirror image.
"""

import gzip
import json
import re
import sys
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from train_mature_starts import LEFT_OUT, annotated_starts

from mirscan.features.sites import Ladders
from mirscan.hairpins.embed import embed
from mirscan.homology.known import Known
from mirscan.models import duplex
from mirscan.sequence.alphabet import Ragged, decode, reverse_complement
from mirscan.settings import ScanSettings

SAMPLE = {"animal": 6000, "plant": 2500}
RIDGE = {"animal": 40.0, "plant": 40.0}


def allowed_rows(data, known, starts):
    with gzip.open(data / "mirbase/hsa.gff3.gz", "rt") as handle:
        chr20 = re.findall(r"^chr20\t.*Name=([^;\s]+)", handle.read(), re.MULTILINE)
    tested = np.isin(known.names["species"].to_numpy(), LEFT_OUT)
    tested |= np.isin(known.table["name"].to_numpy(), chr20)
    texts = known.table["sequence"].to_pylist()
    words = [{text[s + 1 : s + 10] for s in own} for text, own in zip(texts, starts, strict=True)]
    taken = set().union(*(words[row] for row in np.flatnonzero(tested)))
    unrelated = np.array([bool(own) and not own & taken for own in words])
    return unrelated & ~np.isin(known.groups, known.groups[tested])


def sites_of(sequences, pool):
    hairpins = embed(sequences, pool, ScanSettings())
    ladders = Ladders(hairpins)
    sites = ladders.sites()
    source, shift = (hairpins[name].to_numpy()[sites.row] for name in ("source", "start"))
    return source, sites.start_5p + shift, sites.start_3p + shift, ladders.tokens(sites)


def examples(known, rows, starts):
    """Every site's precursor, tokens and share of the target."""
    pool = (
        np.random.default_rng(0).choice([1, 2, 3, 4], 100_000, p=[0.3, 0.2, 0.2, 0.3]).astype("u1")
    )
    codes = Known(known.table.take(rows), known.path).codes
    source, five, three, tokens = sites_of(decode(codes), pool)
    annotated = np.array([(starts[row] * 4)[:4] for row in rows])[source]
    target = sum((annotated == arm[:, None]).any(axis=1) for arm in (five, three)).astype(float)
    mirrors = Ragged(reverse_complement(codes.values), codes.offsets[-1] - codes.offsets[::-1])
    mirror_source, _, _, mirror_tokens = sites_of(decode(mirrors), pool)
    source = np.r_[source, len(rows) - 1 - mirror_source]
    return source, np.vstack([tokens, mirror_tokens]), np.r_[target, np.zeros(len(mirror_source))]


def fit(source, tokens, target, ridge):
    columns = (tokens + duplex.FIRST_WEIGHT[:-1].astype(np.int32)).ravel()
    bounds = np.arange(len(tokens) + 1, dtype=np.int32) * tokens.shape[1]
    shape = len(tokens), duplex.FIRST_WEIGHT[-1]
    design = sparse.csr_array((np.ones(len(columns), np.float32), columns, bounds), shape)
    mass = np.bincount(source, target)[source]

    def loss(weights):
        scores = (design @ weights.astype(np.float32)).astype(np.float64)
        scores -= np.log(np.bincount(source, np.exp(scores))[source])
        gradient = (mass * np.exp(scores) - target).astype(np.float32) @ design
        return ridge / 2 * weights @ weights - target @ scores, gradient + ridge * weights

    found = minimize(loss, np.zeros(shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 50})
    return found.x.round(3).tolist()


def main(data):
    known = Known.read(data / "mirbase/hairpin.fa.gz")
    starts = annotated_starts(data, known.table)
    allowed, models = allowed_rows(data, known, starts), {}
    # Conserved families, and precursors with both arms on record, are the surest.
    chance = np.bincount(known.groups)[known.groups] ** -0.4
    chance *= np.array([3 if len(own) > 1 else 1 for own in starts])
    for clade, size in SAMPLE.items():
        rows = np.flatnonzero(allowed & (known.names["clade"].to_numpy() == clade))
        rows = np.random.default_rng(0).choice(rows, size, False, chance[rows] / chance[rows].sum())
        models[clade] = fit(*examples(known, rows, starts), RIDGE[clade])
    Path(str(duplex.WEIGHTS)).write_text(json.dumps(models) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
