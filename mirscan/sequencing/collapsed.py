"""How many reads a record stands for, from the names that collapsing tools write."""

import re
from collections.abc import Sequence

import numpy as np

COUNT = r"(\d{1,12})"
LABELLED = [
    re.compile(pattern)
    for pattern in (
        rf"[_\-|\s]x{COUNT}(?!\S)",  # miRDeep2, seqcluster, miRTrace, miR-PREFeR
        rf"_Cd\d+_{COUNT}(?!\S)",  # ShortStack
        rf"(?i)(?:^|[;_|\s])(?:size|counts?)[=:]{COUNT}(?![^;|\s])",  # VSEARCH, tinyRNA, OBITools
        rf"^\d+-{COUNT}(?!\S)",  # FASTX-Toolkit
        rf"^[A-Za-z]+\({COUNT}\)$",  # UEA sRNA Workbench
    )
]
# As in `t0000001 300`, sRNAbench's `1#300` and unitas's `300`. Other names end so as well.
LAST_NUMBER = re.compile(rf"(?:^|^[^:]*:|[_\-|#\s]){COUNT}x?$")


def count_pattern(names: Sequence[str], sequences: Sequence[str]) -> re.Pattern | None:
    """From a file's first records, the pattern whose group is the count, if it is collapsed."""
    if 2 * len(set(zip(names, sequences, strict=True))) <= len(names):
        return None  # collapsed reads that were written out again, each under the old name
    for pattern in (*LABELLED, LAST_NUMBER):
        if not any(map(pattern.search, names[:10])):
            continue
        matches = [match for name in names if (match := pattern.search(name))]
        numbers = np.array([int(match[1]) for match in matches])
        stems = {match.string[: match.start(1)] for match in matches}
        if len(stems) < len(matches) and 2 * np.sum(np.diff(numbers) == 1) >= len(matches):
            continue  # serial numbers
        if pattern is not LAST_NUMBER:
            return pattern
        if len(matches) == len(names) and _are_counts(numbers, sequences):
            return pattern
    return None


def _are_counts(numbers: np.ndarray, sequences: Sequence[str]) -> bool:
    """Counts fall through the file, or else belong to distinct reads, of which most are rare."""
    values, uses = np.unique(numbers, return_counts=True)
    if len(values) == 1 or values[0] == 0 or numbers.tolist() == list(map(len, sequences)):
        return False
    if len(set(sequences)) == len(sequences) and uses[0] == uses.max() > 1:
        return True
    return bool(np.all(np.diff(numbers) <= 0))
