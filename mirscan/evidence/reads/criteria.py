"""The field's criteria for annotating a microRNA, each under the name that its failure gets."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.duplex.sites import OVERHANG
from mirscan.evidence.reads.products import Products, between

LEAST_PRECISION = 0.5
LONGEST_PLANT_HAIRPIN = 300


def failed_criteria(
    products: Products, copies: np.ndarray, trna: np.ndarray, kingdom: str
) -> pa.Array:
    """Names joined by commas. `copies` are of the dominant reads, by hairpin, arm and library."""
    met = _of_plants(products, copies) if kingdom == "plant" else _of_animals(products)
    # What is asked of a star cannot be judged without one.
    starless = ~products.seen.all(axis=1)
    met = {"star": ~starless} | met | {"overhang": met["overhang"] | starless, "trna": ~trna}
    names = [pa.array(np.full(len(passed), name), mask=passed) for name, passed in met.items()]
    joined = pc.binary_join_element_wise("", *names, ",", null_handling="skip")
    return pc.utf8_ltrim(joined, ",")


def is_well_paired(products: Products) -> np.ndarray:
    return products.beside_loop & (products.mismatches <= 5) & (products.bulged.sum(axis=1) <= 3)


def _of_animals(products: Products) -> dict[str, np.ndarray]:
    """miRBase's for a high-confidence entry; and `scatter`, which fragments of rRNA fail."""
    own = products.total(products.near & ~products.piles.antisense)
    on_arm = products.total(products.on_arm)
    fewer = np.where(products.seen, on_arm, np.inf).min(axis=1)
    return {
        "depth": (fewer >= 10) | ((fewer >= 5) & (on_arm.sum(axis=1) >= 100)),
        "pairing": products.is_paired,
        "overhang": between(products.overhangs, (0, 4)).all(axis=1),
        "precision": (~products.seen | (products.depths >= LEAST_PRECISION * on_arm)).all(axis=1),
        "scatter": products.total(products.in_duplex) >= LEAST_PRECISION * own,
        "length": between(products.lengths, (20, 25)).all(axis=1, where=products.seen),
        "energy": products.hairpins["mfe"].to_numpy() < -0.2 * products.sizes,
    }


def _of_plants(products: Products, copies: np.ndarray) -> dict[str, np.ndarray]:
    """Axtell and Meyers's of 2018. They accept 23 and 24 nt only on further evidence."""
    together = ((copies > 0) | ~products.seen[..., None]).all(axis=1) & (copies.sum(axis=1) >= 10)
    variants = products.total((products.shifts <= 1).all(axis=2).any(axis=1))
    lengths = products.lengths
    return {
        "depth": together.any(axis=1),
        "pairing": is_well_paired(products),
        "overhang": (products.overhangs == OVERHANG).all(axis=1),
        "precision": variants >= 0.75 * products.total(products.inside),
        "length": between(lengths[products.mature], (20, 22))
        & between(lengths, (20, 24)).all(axis=1, where=products.seen),
        "size": products.sizes <= LONGEST_PLANT_HAIRPIN,
    }
