"""The regression behind fs1's estimated zD."""

import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import TweedieRegressor

from mirscan.features.diversity import FITTED_LENGTHS, sampled_moments, terms
from mirscan.features.words import word_counts
from mirscan.sequence.alphabet import Ragged, encode
from mirscan.sequence.fasta import read_records

FILE, INPUTS = "diversity.json", ("mirbase/hairpin.fa.gz", "genomes/ath.fa.gz")
SEEN = "Shuffles of 1,500 each of precursors, stretches of Arabidopsis chr1 and random sequences."
LEFT_OUT = "The worm and humans, on which the estimate is tested."

SEQUENCES_PER_SOURCE = 1500
# The regression averages over sequences, so many with few shuffles each are worth the most.
SHUFFLES = 12


def draw_lengths(random: np.random.Generator) -> np.ndarray:
    """Mostly short, like hairpins, and because long ones cost far more."""
    shortest, longest = FITTED_LENGTHS
    skewed = random.beta(1.2, 2.5, SEQUENCES_PER_SOURCE)
    return np.rint(shortest * (longest / shortest) ** skewed).astype(int)


def precursors(data: Path, random: np.random.Generator) -> list[str]:
    pool = [
        record.letters
        for record in read_records(data / "mirbase/hairpin.fa.gz")
        if not record.name.startswith(("cel-", "hsa-")) and len(record.letters) <= FITTED_LENGTHS[1]
    ]
    return [pool[index] for index in random.choice(len(pool), SEQUENCES_PER_SOURCE, replace=False)]


def stretches(data: Path, random: np.random.Generator) -> list[str]:
    chromosome = next(read_records(data / "genomes/ath.fa.gz")).letters
    starts = random.integers(len(chromosome) - FITTED_LENGTHS[1], size=SEQUENCES_PER_SOURCE)
    drawn = (chromosome[s : s + n] for s, n in zip(starts, draw_lengths(random), strict=True))
    return [stretch for stretch in drawn if set(stretch.upper()) <= set("ACGT")]


def markov_chain(length: int, random: np.random.Generator) -> str:
    """A sequence of lopsided composition, as repeats have."""
    bases = random.dirichlet([6] * 4)
    transitions = random.dirichlet(bases * random.uniform(4, 40), size=4)
    letters = [random.choice(4, p=bases)]
    while len(letters) < length:
        letters.append(random.choice(4, p=transitions[letters[-1]]))
    return "".join("ACGU"[letter] for letter in letters)


def training_sequences(data: Path) -> Ragged:
    random = np.random.default_rng(0)
    chains = [markov_chain(length, random) for length in draw_lengths(random)]
    return encode(precursors(data, random) + stretches(data, random) + chains)


def fit_logarithm(design: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Coefficients of log E[values]; regressing the logarithms themselves would be biased."""
    model = TweedieRegressor(power=1.5, alpha=1e-4, solver="newton-cholesky")
    model.fit(design[:, 1:], values / values.mean())
    return np.r_[model.intercept_ + np.log(values.mean()), model.coef_]


def fit(sequences: Ragged, moments: np.ndarray) -> dict[str, list]:
    dinucleotides = word_counts(sequences, 2)
    design = np.column_stack(list(terms(dinucleotides)))
    mean, deviation = moments / dinucleotides.sum(axis=1)
    # The sample variance is unbiased where the sample deviation is not.
    coefficients = np.c_[fit_logarithm(design, mean), fit_logarithm(design, deviation**2) / 2]
    lowest, highest = np.quantile(np.exp(design @ coefficients), [0.001, 0.999], axis=0)
    model = {"lowest": lowest, "highest": highest, "coefficients": coefficients}
    return {key: values.round(6).tolist() for key, values in model.items()}


def build(data: Path, output: Path) -> list[str]:
    sequences = training_sequences(data)
    output.write_text(json.dumps(fit(sequences, sampled_moments(sequences, SHUFFLES))) + "\n")
    return []  # a shuffle keeps nothing of its family
