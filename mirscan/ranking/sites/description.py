"""What is measured of a shortlisted hairpin: its best site, its fold and its surroundings."""

import numpy as np
import pyarrow as pa

from mirscan.duplex.model import CutModel
from mirscan.duplex.sites import Duplexes, Sites
from mirscan.features import context
from mirscan.features.words import word_counts
from mirscan.folding.engines import load_engine
from mirscan.folding.partition.ensemble import ensembles
from mirscan.sequence.alphabet import Ragged, encode, gather, reverse_complement
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, is_minus, spans_of
from mirscan.sequence.shuffle import shuffles
from mirscan.sequence.words import NO_WORD, row_of_letters, words_of

LOWER_STEM, FLANKS, LONGEST_ARM = 12, 26, 35
SHUFFLES = 4
SURROUNDINGS = 520
# The length of the words that are counted in a flank, and its reach, which is negative upstream.
PROMOTER_WORDS = (2, -400), (2, -100)
FLANK_WORDS = (3, -1000), (3, 1000), (3, -100), (3, 100), (4, -400)
ADAPTED_IN_DETAIL = "animal"  # a plant's known genes are too few, and too unlike its young ones


def describe(
    genome: Genome,
    hairpins: pa.Table,
    duplexes: Duplexes,
    sites: Sites,
    model: CutModel,
    temperature: float,
) -> dict[str, object]:
    """Columns, row for row with the hairpins and their sites.

    `cut_start` and `cut_end` are where the precursor would lie on the genome's axis.
    """
    places, minus, stems = genome.spans(hairpins), is_minus(hairpins), duplexes.stems
    cut = np.column_stack([sites.start, sites.facing + 1]) - duplexes.origins[sites.row, None]
    cut_start, cut_end = in_genome(cut, places, minus).T
    measures = {
        "length": np.log(np.diff(places)[:, 0]),
        "stem_quality": np.log(stems.quality[sites.row].clip(1)),
        "energy_per_base": hairpins["mfe"].to_numpy() / np.diff(places)[:, 0],
        **fold_measures(duplexes, sites, temperature),
        **_surroundings(genome, hairpins),
    }
    arrays = {
        "strips": duplexes.strips(sites),
        "distances": duplexes.distances(sites),
        "upstream": _words_beside(genome, hairpins, PROMOTER_WORDS).astype(np.int16),
    }
    if model.kingdom == ADAPTED_IN_DETAIL:
        arrays["flanks"] = (
            _words_beside(genome, hairpins, FLANK_WORDS).clip(0, 255).astype(np.uint8)
        )
        arrays["shares"] = model.site_shares(duplexes, sites).astype(np.float16)
    return (
        {"cut_start": cut_start, "cut_end": cut_end, "track": genome.tracks(hairpins)}
        | {name: values.astype(np.float32) for name, values in measures.items()}
        | {name: _as_column(values) for name, values in arrays.items()}
    )


def array_of(table: pa.Table, name: str) -> np.ndarray:
    """A column that holds an array for each row, flattened."""
    column = table[name].combine_chunks()
    return column.flatten().to_numpy().reshape(len(table), column.type.list_size)


def _as_column(values: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(values.ravel(), int(np.prod(values.shape[1:])))


def fold_measures(duplexes: Duplexes, sites: Sites, temperature: float) -> dict[str, np.ndarray]:
    """The precursor with its lower stem, beside its ensemble, its shuffles and its mirror image."""
    engine, stem = load_engine("vector", temperature), _around_site(duplexes, sites, LOWER_STEM)
    mirror = Ragged(reverse_complement(stem.values), stem.offsets[-1] - stem.offsets[::-1])
    energy = engine.energies(stem) / 100
    ensemble = ensembles(stem, energy, temperature)
    shuffled = engine.energies(shuffles(stem, SHUFFLES)).reshape(-1, SHUFFLES).mean(axis=1) / 100
    triplets = words_of(stem, 3)
    distinct = np.unique(
        (row_of_letters(stem).astype(np.int64) * 64 + triplets)[triplets != NO_WORD]
    )
    return {
        "energy": energy,
        "beyond_shuffles": (shuffled - energy) / np.sqrt(2 - shuffled),
        "beyond_mirror": engine.energies(mirror)[::-1] / 100 - energy,
        "in_flanks": engine.energies(_around_site(duplexes, sites, FLANKS)) / 100 - energy,
        "ensemble_gap": energy - ensemble.free_energy,
        "entropy": ensemble.entropy / stem.lengths,
        "triplets": np.bincount(distinct // 64, minlength=len(energy)),
    }


def _around_site(duplexes: Duplexes, sites: Sites, more: int) -> Ragged:
    """Both arms from `more` bases below the site, without the middle of a long hairpin."""
    start, end = sites.start, np.maximum(sites.facing, sites.start) + 1
    arm = np.minimum(LONGEST_ARM, (end - start + 1) // 2)
    starts = np.column_stack([start - more, np.maximum(start + arm, end - arm)]).ravel()
    arms = gather(duplexes.letters, starts, np.column_stack([start + arm, end + more]).ravel())
    return Ragged(arms.values, arms.offsets[::2].copy())


def _surroundings(genome: Genome, hairpins: pa.Table) -> dict[str, np.ndarray]:
    packed, offsets = genome.packed_rows(hairpins, SURROUNDINGS)
    windows = np.column_stack([offsets[:-1], offsets[1:]])
    starts, ends = (windows + np.array([SURROUNDINGS, -SURROUNDINGS])).T
    loops = starts + hairpins["loop"].to_numpy() - spans_of(hairpins)[:, 0]
    found = context.context(
        packed, context.Places(starts, ends, loops, is_minus(hairpins), windows)
    )
    return {
        name.removeprefix(context.PREFIX): found[name] for name in found if "region" not in name
    }


def _words_beside(
    genome: Genome, hairpins: pa.Table, words: tuple[tuple[int, int], ...]
) -> np.ndarray:
    """Counts, in which a promoter or a host gene's introns show."""
    furthest = max(abs(reach) for _, reach in words)
    codes, offsets = encode(genome.around(hairpins, furthest))
    starts, ends = offsets[:-1] + furthest, offsets[1:] - furthest
    counts = []
    for length, reach in words:
        flank = (starts + reach, starts) if reach < 0 else (ends, ends + reach)
        counts.append(word_counts(gather(codes, *flank), length))
    return np.hstack(counts)
