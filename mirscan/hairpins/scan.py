"""From a stretch of one strand to its hairpins: window, fold, cut, merge and fold again."""

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each
from mirscan.folding.engines import Engine, Folder, Folds, whole
from mirscan.hairpins.bridges import bridge_windows
from mirscan.hairpins.stems import Stems, find_stems, main_stems
from mirscan.hairpins.views import count_views
from mirscan.sequence.alphabet import N, Ragged, decode, gather, offsets_of, to_text
from mirscan.sequence.structure import pair_table
from mirscan.sequence.windows import tile
from mirscan.settings import ScanSettings

# Long-range pairs hide precursors in a window's one best structure, but not in these stretches.
NESTED_SIZES_AND_STEPS = ((160, 55),)
# A stem that ends in a multiloop counts if it is this strong, and its tip this short.
FORKED_QUALITY = 52
LONGEST_FORKED_TIP = 250
SLACK_WHEN_REFOLDED = 2  # pairs


def find_hairpins(
    codes: np.ndarray,
    windows: np.ndarray,
    owners: np.ndarray,
    settings: ScanSettings,
    engine: Engine,
) -> pa.Table:
    """Hairpins in the windows of `codes`, in the order of their loops.

    `owners` tells each window's record. All positions are indices into `codes`.
    """
    if settings.rule == "nested":
        windows = np.concatenate([windows, bridge_windows(codes, windows, owners)])
    known_before = offsets_of(codes != N)
    windows = windows[np.diff(known_before[windows])[:, 0] >= 2 * settings.min_pairs]
    sequences = gather(codes, *windows.T)
    stretches = _stretches(sequences, settings)
    in_context, alone = _fold_windows(engine.folder(sequences), stretches, settings)

    structures = in_context.structures
    partners = pair_table(*structures)
    stems = _likely_stems(partners, structures.offsets, settings)
    origins = windows[stretches[:, 0], 0] + stretches[:, 1]
    views = count_views(stems, origins, partners, structures.offsets)
    spans = origins[stems.row, None] + np.column_stack([stems.start, stems.end])
    best = np.flatnonzero(views)
    return _hairpins(codes, spans[best], views[best], alone.take(best), settings)


def _stretches(sequences: Ragged, settings: ScanSettings) -> np.ndarray:
    stretches = [whole(sequences)]
    for size, step in NESTED_SIZES_AND_STEPS if settings.rule == "nested" else ():
        longer = stretches[0][sequences.lengths > size]
        spans, owner = tile(longer[:, 1:], size, step)
        stretches.append(np.column_stack([longer[owner, 0], spans]))
    together = np.concatenate(stretches)
    return together[np.argsort(together[:, 0], kind="stable")]


def _fold_windows(
    fold: Folder, stretches: np.ndarray, settings: ScanSettings
) -> tuple[Folds, Folds]:
    """The folds of the stretches, and of each of their likely stems alone.

    A window's stems are folded straight after the window, while the engine holds its tables.
    """
    in_context, alone = [], []
    for inside in np.split(stretches, np.flatnonzero(np.diff(stretches[:, 0])) + 1):
        in_context.append(fold(inside))
        brackets, offsets = in_context[-1].structures
        stems = _likely_stems(pair_table(brackets, offsets), offsets, settings)
        cuts = inside[stems.row]
        cuts[:, 2] = cuts[:, 1] + stems.end
        cuts[:, 1] += stems.start
        alone.append(fold(cuts))
    return Folds.joined(in_context), Folds.joined(alone)


def _likely_stems(partners: np.ndarray, offsets: np.ndarray, settings: ScanSettings) -> Stems:
    paper = settings.rule == "paper"
    stems = find_stems(partners, offsets, settings.min_pairs, settings.min_length, paper)
    return stems.take(stems.forked == 0 if paper else _has_plausible_tip(stems))


def _has_plausible_tip(stems: Stems) -> np.ndarray:
    short_tip = stems.tip_end - stems.tip_start <= LONGEST_FORKED_TIP
    return (stems.forked == 0) | (short_tip & (stems.quality >= FORKED_QUALITY))


def _hairpins(
    codes: np.ndarray, spans: np.ndarray, views: np.ndarray, folds: Folds, settings: ScanSettings
) -> pa.Table:
    structures, energies = folds
    stems = main_stems(pair_table(*structures), structures.offsets)
    starts, ends = spans.T
    loops = starts + (stems.tip_start + stems.tip_end) // 2
    hairpins = pa.table(
        {
            "start": starts,
            "end": ends,
            "loop": loops,
            "sequence": decode(gather(codes, starts, ends)),
            "structure": to_text(structures),
            "mfe": (energies / 100).astype(np.float32),
            "views": np.minimum(views, 255).astype(np.uint8),
        }
    )
    if settings.rule == "paper":
        return hairpins.take(first_of_each(loops, -stems.quality, starts, ends))
    # A fork whose best stem is one of its branches yields to that branch cut alone.
    overhang = (ends - starts) - (stems.end - stems.start)
    kept = first_of_each(loops, overhang / 4 - stems.quality, starts, ends)
    # A stem that needs its surroundings to hold together is no precursor.
    return hairpins.take(kept[stems.pairs[kept] >= settings.min_pairs - SLACK_WHEN_REFOLDED])
