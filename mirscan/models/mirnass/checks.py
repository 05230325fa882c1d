"""Refusing tables that the method cannot use, before any long work."""

import numpy as np

from mirscan.errors import InputError


def check_features(features: np.ndarray) -> None:
    if features.ndim != 2:
        raise InputError("miRNAss needs a table of features; give one row per hairpin")
    finite = np.isfinite(features)
    if not finite.all():
        row, column = np.unravel_index(finite.argmin(), finite.shape)
        raise InputError(
            f"feature {column + 1} of row {row + 1} is {features[row, column]}; "
            "miRNAss needs finite numbers, so fill in or drop that feature"
        )


def check_labels(labels: np.ndarray, rows: int) -> None:
    if labels.shape != (rows,) or not np.isfinite(labels).all():
        raise InputError(f"miRNAss needs {rows} labels; give one finite number for each row")
    if not (labels > 0).any():
        raise InputError("no hairpin is labelled positive; supply precursors from this genome")
    if (labels > 0).all():
        raise InputError("every hairpin is labelled positive; supply other hairpins to rank")
