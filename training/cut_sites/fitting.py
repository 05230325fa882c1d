"""Fitting the three networks with JAX."""

import ctypes
import sys
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from mirscan.arrays import blocks
from mirscan.duplex import model, networks, screen
from mirscan.duplex.networks import LETTER_TRAITS, TRAITS, ramps
from mirscan.duplex.sites import BELOW, MISMATCHED, PAIRED, STRIP, UNSEEN, WOBBLED
from mirscan.sequence.alphabet import COMPLEMENT, LETTER_COUNT, A, G, U
from training.cut_sites.examples import ABSENT

RATE = 3e-3
STRIP_INPUTS, RAMPS = 2 * len(STRIP) * TRAITS.shape[1], ramps(np.zeros((1, 4))).shape[1]
SITE_STEPS, SITE_UNITS, MOTIFS, SUMMARIES = 1600, 64, 16, 4
POSITIVES, SITES_OF_A_POSITIVE, NEGATIVES, NEGATIVE_WEIGHT = 48, 4, 192, 4
MIRROR_SITES, MIRROR_WEIGHT = 2, 2
HARD_SHARE = 0.15  # of the background, from which half of the negatives come
MUTATION_RATE, LETTER_DROPOUT, UNIT_DROPOUT = 0.15, 0.15, 0.15
ARM_STEPS, ARM_UNITS, ARM_CHOICES = 1500, 33, 256
ARM_DECAY = frozendict(animal=3, plant=12)
SCREEN_STEPS, SCREEN_NEGATIVES = 2000, 384
MALLOC_OPTIONS = frozendict(trim_threshold=-1, top_pad=-2, mmap_threshold=-3)  # glibc's numbers


class Background(NamedTuple):
    """Sites of hairpins that are almost all no precursors."""

    strips: np.ndarray
    distances: np.ndarray
    lengths: np.ndarray
    folds: np.ndarray

    def take(self, rows):
        return Background(*(column[rows] for column in self))


class Opposed(NamedTuple):
    """The best sites of each example's mirror image."""

    strips: np.ndarray
    distances: np.ndarray
    present: np.ndarray

    @classmethod
    def of(cls, mirrors, model):
        sites = model.best_sites(mirrors.duplexes, MIRROR_SITES)[0].take(mirrors.rows)
        return cls(
            mirrors.duplexes.strips(sites), mirrors.duplexes.distances(sites), mirrors.rows >= 0
        )


def fit_screen(examples, weights, background):
    random, duplexes = np.random.default_rng(0), examples.duplexes
    sites = _sites(examples, np.arange(len(weights)), examples.site)
    strips, lengths = duplexes.strips(sites), screen.binned_lengths(duplexes, sites)

    def loss(network, strips, lengths, _):
        scores = networks.screen_network(network, jnp.asarray(TRAITS)[strips], lengths)
        return (
            jax.nn.softplus(-scores[:POSITIVES]).mean()
            + 10 * jax.nn.softplus(scores[POSITIVES:]).mean()
        )

    def batches(_):
        for rows in random.choice(len(weights), (SCREEN_STEPS, POSITIVES), p=weights):
            others = background.take(random.integers(len(background.folds), size=SCREEN_NEGATIVES))
            flanks = np.resize(examples.flank[rows], POSITIVES + SCREEN_NEGATIVES)
            yield (
                _hide_flanks(np.r_[strips[rows], others.strips], flanks),
                np.r_[lengths[rows], others.lengths],
            )

    units = screen.UNITS
    drawn = {"strips": (STRIP_INPUTS, units), "out": (units,)}
    zeros = {
        "precursor": (len(screen.LENGTH_BINS) + 1, units),
        "loop": (len(screen.LOOP_BINS) + 1, units),
    }
    start = _start(random, drawn, zeros | {"bias": (units,), "offset": ()})
    return _fit(loss, start, batches, SCREEN_STEPS, 1, ["strips"])


def fit_sites(examples, weights, rivals, opposed, background, seed):
    """A true site must beat its hairpin's best others, its mirror image's, and the background."""
    random, duplexes = np.random.default_rng(seed), examples.duplexes

    def loss(network, strips, ramps, mirrored, key):
        traits, (one, other) = jnp.asarray(TRAITS)[strips], jax.random.split(key)
        traits = traits.at[..., :LETTER_TRAITS].multiply(
            _kept(one, LETTER_DROPOUT, (*strips.shape, 1))
        )
        scores = networks.site_network(
            network,
            networks.site_inputs(traits, ramps),
            _kept(other, UNIT_DROPOUT, (len(strips), SITE_UNITS)),
        )
        sites, mirrors = jnp.split(scores[:-NEGATIVES], [POSITIVES * SITES_OF_A_POSITIVE])
        sites, mirrors = sites.reshape(POSITIVES, -1), mirrors.reshape(POSITIVES, -1)
        hairpins = jax.nn.logsumexp(sites, axis=1)
        of_positives = jax.nn.softplus(-hairpins) + hairpins - sites[:, 0]
        of_positives += (
            MIRROR_WEIGHT * mirrored * jax.nn.softplus(jax.nn.logsumexp(mirrors, axis=1) - hairpins)
        )
        return of_positives.mean() + NEGATIVE_WEIGHT * jax.nn.softplus(scores[-NEGATIVES:]).mean()

    def batches(current):
        hard = everything = np.arange(len(background.folds))
        for step, rows in enumerate(
            random.choice(len(weights), (SITE_STEPS, POSITIVES), p=weights)
        ):
            if step == SITE_STEPS // 3:
                hard = _hardest(current(), background)
            others = background.take(
                np.concatenate([random.choice(pool, NEGATIVES // 2) for pool in (hard, everything)])
            )
            starts = _true_and_rival_starts(examples.site[rows], rivals.start[rows], random)
            sites = _sites(examples, rows.repeat(SITES_OF_A_POSITIVE), starts.ravel())
            mirrors = (
                opposed.strips[rows].reshape(-1, 2, len(STRIP)),
                opposed.distances[rows].reshape(-1, 4),
            )
            strips = _mutated(np.r_[duplexes.strips(sites), mirrors[0], others.strips], random)
            flanks = examples.flank[
                np.r_[sites.row, rows.repeat(MIRROR_SITES), np.resize(rows, NEGATIVES)]
            ]
            yield (
                _hide_flanks(strips, flanks),
                ramps(np.r_[duplexes.distances(sites), mirrors[1], others.distances]),
                opposed.present[rows],
            )

    placed = 2 * (len(STRIP) - networks.MOTIF + 1) * SUMMARIES
    drawn = {
        "motifs": (networks.MOTIF * TRAITS.shape[1], MOTIFS),
        "summary": (MOTIFS, SUMMARIES),
        "strips": (STRIP_INPUTS, SITE_UNITS),
        "placed_motifs": (placed, SITE_UNITS),
        "bands": (2 * len(networks.BANDS) * (TRAITS.shape[1] + MOTIFS), SITE_UNITS),
        "out": (SITE_UNITS,),
    }
    zeros = {"floor": (MOTIFS,), "ramps": (RAMPS, SITE_UNITS), "bias": (SITE_UNITS,), "offset": ()}
    decayed = "motifs", "strips", "placed_motifs", "bands"
    return _fit(loss, _start(random, drawn, zeros), batches, SITE_STEPS, 5, decayed)


def fit_arms(examples, weights, rivals, kingdom, seed):
    """Of all the ways to cut an example, those that agree with its annotation must win."""
    random, duplexes = np.random.default_rng(seed), examples.duplexes
    choices = rivals.start.copy()
    choices[:, -1] = np.where(
        (choices == examples.site[:, None]).any(axis=1), choices[:, -1], examples.site
    )
    guides = np.column_stack([examples["guide_5p"], examples["guide_3p"]])

    def loss(network, strips, ramps, at_3p, sizes, agrees, key):
        traits, keep = (
            jnp.asarray(TRAITS),
            _kept(key, UNIT_DROPOUT, (len(strips), 1, 1, ARM_UNITS - 1)),
        )
        scores = networks.arm_network(network, traits[strips], ramps, traits[at_3p], sizes, keep)
        scores, agrees = scores.reshape(len(strips), -1), agrees.reshape(len(strips), -1)
        missed = jax.nn.logsumexp(scores, 1) - jax.nn.logsumexp(scores - 1e3 * ~agrees, 1)
        return (missed * agrees.any(axis=1)).mean()

    def batches(_):
        for rows in random.choice(
            len(weights), (ARM_STEPS, max(16, ARM_CHOICES // choices.shape[1])), p=weights
        ):
            sites = _sites(
                examples, np.broadcast_to(rows[:, None], choices[rows].shape), choices[rows]
            )
            inputs, (five, three) = (
                model.arm_inputs(duplexes, sites, kingdom),
                examples.starts[rows].T[..., None, None],
            )
            agrees = ((sites.start[..., None] == five) | (five == ABSENT)) & (
                (inputs.starts_3p == three) | (three == ABSENT)
            )
            strips = _hide_flanks(inputs.strips, examples.flank[rows, None])
            yield strips, *inputs[1:4], agrees[..., None] & guides[rows, None, None]

    width = TRAITS.shape[1]
    drawn = {
        "strips": (STRIP_INPUTS, ARM_UNITS),
        "at_3p": (2 * len(networks.AROUND_3P) * width, ARM_UNITS),
        "out": (ARM_UNITS - 1,),
    }
    rows = {
        "ramps": RAMPS,
        "spacing": len(networks.SPACINGS[kingdom]),
        "arm": len(model.ARM_BINS) + 1,
        "loop": len(model.LOOP_BINS) + 1,
    }
    zeros = {name: (count, ARM_UNITS) for name, count in rows.items()}
    zeros |= {"guide": (len(networks.FIVE_PRIME_END) * width,), "lean": ()}
    return _fit(
        loss,
        _start(random, drawn, zeros),
        batches,
        ARM_STEPS,
        ARM_DECAY[kingdom],
        ["strips", "at_3p"],
    )


def _fit(loss, network, batches, steps, decay, decayed):
    """`batches` is given a function that returns the network as it then is."""
    _keep_freed_memory()
    schedule = optax.warmup_cosine_decay_schedule(0, RATE, steps // 20, steps)
    optimiser = optax.adamw(
        schedule, weight_decay=decay, mask={name: name in decayed for name in network}
    )

    @jax.jit
    def improve(network, state, batch, step):
        gradient = jax.grad(loss)(network, *batch, jax.random.fold_in(jax.random.key(0), step))
        updates, state = optimiser.update(gradient, state, network)
        return optax.apply_updates(network, updates), state

    def current():
        return {name: np.array(values) for name, values in network.items()}

    state = optimiser.init(network)
    for step, batch in enumerate(batches(current)):
        network, state = improve(network, state, batch, step)
    return current()


def _keep_freed_memory():
    """Each step frees its buffers, and asking the kernel for them again adds half to its time."""
    if sys.platform == "linux":
        for option in MALLOC_OPTIONS.values():
            ctypes.CDLL(None).mallopt(option, 2**28)


def _start(random, drawn, zeros):
    scales = {
        name: (0.3 if shape[0] > 200 else 1) / np.sqrt(shape[0]) for name, shape in drawn.items()
    }
    network = {name: random.normal(0, scales[name], shape) for name, shape in drawn.items()}
    network |= {name: np.zeros(shape) for name, shape in zeros.items()}
    return {name: values.astype(np.float32) for name, values in network.items()}


def _kept(key, dropout, shape):
    return jax.random.bernoulli(key, 1 - dropout, shape) / (1 - dropout)


def _sites(examples, rows, starts):
    return examples.duplexes.sites_at(rows, starts - examples.duplexes.origins[rows])


def _true_and_rival_starts(true, rivals, random):
    count = len(true)
    drawn = np.take_along_axis(rivals, random.integers([0, 2], [4, rivals.shape[1]], (count, 2)), 1)
    beside = true[:, None] + random.choice([-1, 1], (count, 1)) * [1, 2, 3]
    return np.column_stack(
        [true, beside[:, 0], np.where(drawn == true[:, None], beside[:, 1:], drawn)]
    )


def _hardest(network, background):
    scores = [
        networks.site_network(
            network,
            networks.site_inputs(
                TRAITS[background.strips[block]], ramps(background.distances[block])
            ),
        )
        for block in blocks(len(background.folds), model.SITES_AT_ONCE)
    ]
    return np.argsort(-np.concatenate(scores))[: int(HARD_SHARE * len(background.folds))]


def _hide_flanks(strips, flanks):
    """Most of miRBase lacks flanks. Negatives lose theirs as often, so a lack tells nothing."""
    return np.where(
        np.arange(len(STRIP)) < BELOW - flanks[..., None, None], np.uint8(UNSEEN), strips
    )


def _mutated(strips, random):
    """Other letters with the same pairing, so that no family can be recognised by its own."""
    state, facing, letter = np.unravel_index(
        strips, (len(TRAITS) // LETTER_COUNT**2, LETTER_COUNT, LETTER_COUNT)
    )
    drawn = random.integers(A, U + 1, strips.shape)
    new_letter = np.where(state == WOBBLED, facing, drawn)
    new_facing = np.select([state == WOBBLED, state == PAIRED], [letter, COMPLEMENT[drawn]], facing)
    would_pair = (state == MISMATCHED) & ((drawn + facing == A + U) | (drawn + facing == G + U))
    changed = (random.random(strips.shape) < MUTATION_RATE) & ~would_pair
    tokens = (state * LETTER_COUNT + new_facing) * LETTER_COUNT + new_letter
    return np.where(changed, tokens, strips).astype(np.uint8)
