"""The models of cut sites for animals and for plants, with the score's weights and calibration."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.compute as pc

from mirscan.duplex.model import FILE, CutModel
from mirscan.sequence.packing import letters_of
from training import mirbase
from training.cut_sites import genomes
from training.cut_sites.combination import calibrate, fit_weights, shortlist_genome
from training.cut_sites.ensemble import fit_networks
from training.cut_sites.examples import ARABIDOPSIS, CURATED, cut_examples, read_entries
from training.cut_sites.mirrors import cut_mirrors

INPUTS = CURATED, ARABIDOPSIS, mirbase.HAIRPINS, mirbase.POSITIONS, *genomes.FILES
SEEN = (
    "The listed families: MirGeneDB's precursors in their flanks, and miRBase's, against the "
    "hairpins of human chromosomes 21 and 22, Brassica napus and Arabidopsis lyrata."
)
LEFT_OUT = (
    "The families in training/held_out_families.txt, and any entry that resembles their members."
)
CLADES = frozendict(animal=["animal", "virus"], plant=["plant"])
NETWORKS = ("screen/", "site/", "arm/")  # which half precision serves

__all__ = ["FILE", "INPUTS", "LEFT_OUT", "SEEN", "build"]


def build(data, output):
    entries, arrays = read_entries(data), {}
    of_kingdom = {name: entries.filter(pc.field("clade").isin(CLADES[name])) for name in CLADES}
    with TemporaryDirectory() as folder:
        planted = [
            genomes.plant_genome(
                data, name, of_kingdom[kingdom].filter(pc.field("window").is_valid()), Path(folder)
            )
            for name, (kingdom, _) in genomes.GENOMES.items()
        ]
        for kingdom in CLADES:
            own = [genome for genome in planted if genome.kingdom == kingdom]
            pool = letters_of(own[0].run.genome.packed(0, 10**6))
            examples = cut_examples(of_kingdom[kingdom], pool)
            networks = fit_networks(kingdom, examples, cut_mirrors(examples, pool), planted)
            shortlists = [
                shortlist_genome(genome, CutModel(kingdom, networks), examples) for genome in own
            ]
            arrays |= stored(kingdom, networks, shortlists)
    with output.open("wb") as handle:
        np.savez_compressed(handle, **arrays)
    return sorted(set(entries["family"].to_pylist()))


def stored(kingdom, networks, shortlists):
    arrays = {k: v.astype(np.float16) if k.startswith(NETWORKS) else v for k, v in networks.items()}
    arrays |= {f"weights/{k}": v for k, v in fit_weights(shortlists, kingdom).items()}
    arrays |= {f"calibration/{k}": v for k, v in calibrate(shortlists, kingdom).items()}
    return {f"{kingdom}/{name}": values for name, values in arrays.items()}
