"""The model of mirtrons: precursors that are whole introns, against chance splice sites."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from mirscan.duplex.mirtrons import intron_traits, possible_introns

NEW_MIRTRONS_PER_MB = 0.03  # a tenth of the new genes, which is their share in the fruit fly


def fit_mirtrons(examples, background, megabases):
    """`background` yields the duplexes of so many Mb. Each family counts once."""
    introns = whole_precursors(examples)
    families = examples["family"][introns.sites.row]
    _, family, sizes = np.unique(families, return_inverse=True, return_counts=True)
    others = [intron_traits(each, _introns(each)) for each in background]
    traits = np.vstack([intron_traits(examples.duplexes, introns), *others])
    weights = np.r_[1 / sizes[family], np.ones(len(traits) - len(family))]
    centre, is_mirtron = traits.mean(axis=0), np.arange(len(traits)) < len(family)
    fitted = LogisticRegression(max_iter=1000).fit(traits - centre, is_mirtron, weights)
    prior = np.log(NEW_MIRTRONS_PER_MB * megabases / len(sizes))
    return {
        "mirtron/slopes": fitted.coef_[0].astype(np.float32),
        "mirtron/offset": np.float32(fitted.intercept_[0] - centre @ fitted.coef_[0] + prior),
    }


def whole_precursors(examples):
    """The introns that start and end where their entries do."""
    introns = _introns(examples.duplexes)
    rows = introns.sites.row
    origins = (examples.duplexes.origins - examples.hairpins["start"].to_numpy())[rows]
    pairs = zip(examples["sequence"][rows], examples["precursor"][rows], strict=True)
    places = np.array([(letters.find(inner), len(inner)) for letters, inner in pairs])
    found = np.column_stack([introns.sites.start - origins, introns.ends - introns.sites.start])
    return introns.take((found == places).all(axis=1))


def _introns(duplexes):
    return possible_introns(duplexes, duplexes.sites("animal"))
