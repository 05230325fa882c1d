"""Finding the profiles in sequence: a word proposes one arm, and the other is sought beside it.

An arm's *bits* are the log2 ratio of its chance as a diverged member of the profile to its chance
in a genome.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from mirscan.duplex.pairing import find_star
from mirscan.reference.matures import LENGTH
from mirscan.reference.profiles import FULL, Profiles
from mirscan.sequence.alphabet import Ragged
from mirscan.sequence.words import NO_WORD, count_mismatches, index_words, words_of

# How often each base differs from the nearest profile's. Animals keep the seed, and bases 13 to 16.
ANIMAL_GUIDE = np.r_[
    0.1, [0.01] * 7, 0.15, 0.18, 0.15, 0.12, [0.08] * 4, 0.12, 0.12, 0.15, 0.15, 0.2
]
PLANT_GUIDE = np.r_[0.12, [0.05] * 17, 0.08, 0.12, 0.15]
STAR, UNPLACED = 0.2, 0.12
SUBSTITUTIONS = np.array([[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]]) / 4

# An arm is proposed by one of these stretches, as (first base, length), the seed first.
KEYS = (1, 7), (8, 8), (13, 8)
BATCH, BUNDLE = 8192, 8
BLOCK = 2**17  # bases, whose words stay in the CPU's cache
WIDE_GUIDE_MISMATCHES, MISMATCHES = 6, 4  # with the seed of a family in several genera; otherwise
LEAST_ANCHOR_BITS, LEAST_OTHER_BITS, NEAR_EXACT_BITS = 12, 10, 58
# Of both arms. A family of one genus is young, so a true hit to it is a close one.
WIDE_FAMILY_BITS, NARROW_FAMILY_BITS = 17, 38
# Loops shrink and grow by this much beyond what the members show, in animals and in plants.
SLACK, SHORTEST_DISTANCE = (20, 110), 24
BITS_PER_BASE_OF_SLACK = 0.05
SUPPORT_BITS = 2  # between profiles that match alike, the one with more members has the usual cut
STAR_SHIFT = 4  # between the star that pairs and the one that matches
# A mature that only just matches must pair well. This is in bits, with half of the pairing score.
LEAST_PAIRING, LEAST_PROMISE = 8, 40
UNIFORM_SHARE, BIASED_SHARE, REPETITIVE_SHARE = 0.6, 0.3, 0.1
BIASED_PRIOR, REPETITIVE_PRIOR = 2.0, 0.5  # pseudocounts


class Hits(NamedTuple):
    profile: np.ndarray
    starts: np.ndarray  # by side
    bits: np.ndarray  # by side

    def take(self, chosen: np.ndarray) -> Hits:
        return Hits(*(column[chosen] for column in self))


class _Index(NamedTuple):
    """List `k * 4**8 + key` holds the arms, as `2 * profile + side`, that have that kth key."""

    bounds: np.ndarray
    arms: np.ndarray
    words: np.ndarray
    allowed: np.ndarray


class _Model(NamedTuple):
    log_chances: np.ndarray  # by profile, side, base and letter
    consensus: np.ndarray
    distances: np.ndarray
    slack: np.ndarray
    least_bits: np.ndarray
    can_lead: np.ndarray  # by profile and side: whether that arm suffices, with any star


class ProfileMatcher:
    def __init__(self, profiles: Profiles, wide: np.ndarray) -> None:
        """`wide` marks the profiles whose families can be expected to have diverged far."""
        is_guide = np.arange(2) == profiles.guide_sides[:, None]
        can_lead = is_guide | (profiles.guides == 0)[:, None]
        slack = np.array(SLACK)[profiles.plant * 1]
        least_bits = np.where(wide, WIDE_FAMILY_BITS, NARROW_FAMILY_BITS)
        chances = _log_chances(profiles, can_lead)
        self._model = _Model(
            chances, profiles.consensus, profiles.distances, slack, least_bits, can_lead
        )
        lenient = can_lead & (wide & profiles.placed & ~profiles.plant)[:, None]
        self._index = _index(profiles.consensus.ravel(), lenient.ravel())
        self._reach = int(profiles.distances.max(initial=0)) + max(SLACK) + 2 * LENGTH

    def search(self, letters: np.ndarray) -> Hits:
        """On the given strand. A place can have many hits, even of one profile."""
        found = np.vstack([self._anchored(letters, at) for at in range(0, len(letters) + 1, BLOCK)])
        whole = found[:, :3].astype(np.int64)
        return Hits(whole[:, 0], whole[:, 1:], found[:, 3:])

    def _anchored(self, letters: np.ndarray, start: int) -> np.ndarray:
        """What `_complete` finds for the anchors in one block."""
        before = min(start, self._reach)
        letters = letters[start - before : start + BLOCK + self._reach]
        words = words_of(Ragged(letters, np.array([0, len(letters)])), LENGTH)
        anchors = _find_anchors(words[before : before + BLOCK], self._index)
        anchors = np.array(anchors, np.int64).reshape(-1, 2) + np.array([before, 0])
        anchors = anchors[np.argsort(anchors[:, 0], kind="stable")]
        found = _complete(letters, words, anchors, self._model)
        found[:, 1:3] += start - before
        return found


def _log_chances(profiles: Profiles, can_lead: np.ndarray) -> np.ndarray:
    guide = np.where(profiles.plant[:, None, None], PLANT_GUIDE, ANIMAL_GUIDE)
    rates = np.where(
        profiles.placed[:, None, None], np.where(can_lead[..., None], guide, STAR), UNPLACED
    )
    rates, own = rates[..., None].astype(np.float32), profiles.frequencies / np.float32(FULL)
    changed = (own.reshape(-1, 4) @ SUBSTITUTIONS.astype(np.float32)).reshape(own.shape)
    return np.log2(own + rates * (changed - own))


def _index(words: np.ndarray, lenient: np.ndarray) -> _Index:
    sizes, arms, allowed = [np.zeros(1, np.int32)], [], []
    for number, (first, length) in enumerate(KEYS):
        lists = index_words(words >> 2 * (LENGTH - first - length) & 4**length - 1, 8)
        sizes.append(np.diff(lists.starts))
        arms.append(lists.places)
        allowed.append(
            np.where(lenient[lists.places] & (number == 0), WIDE_GUIDE_MISMATCHES, MISMATCHES)
        )
    bounds, listed = np.cumsum(np.concatenate(sizes), dtype=np.uint32), np.concatenate(arms)
    return _Index(bounds, listed, words[listed], np.concatenate(allowed).astype(np.int8))


@njit(cache=True)
def _find_anchors(words: np.ndarray, index: _Index) -> list[tuple[int, int]]:
    """The position and the arm of each word that is like an arm's consensus."""
    found, (bounds, arms, known, allowed) = [], index
    places, entries = np.empty(2 * BATCH, np.uint32), np.empty(2 * BATCH, np.uint32)
    for number in range(len(KEYS)):
        first, length = KEYS[number]
        lists, at = bounds[number * 4**8 :], 0
        while at < len(words):
            at, count = _list_pairs(
                words, at, 2 * (LENGTH - first - length), 4**length - 1, lists, places, entries
            )
            for pair in range(count):
                word, entry = words[places[pair]], entries[pair]
                is_alike = count_mismatches(word, known[entry]) <= allowed[entry]
                if is_alike and not _has_earlier_key(word ^ known[entry], number):
                    found.append((int(places[pair]), int(arms[entry])))
    return found


@njit(cache=True, inline="always")
def _list_pairs(
    words: np.ndarray,
    at: int,
    shift: int,
    mask: int,
    lists: np.ndarray,
    places: np.ndarray,
    entries: np.ndarray,
) -> tuple[int, np.int64]:
    """A batch of positions, each with an entry that has its key. Returns the next, and the count.

    Writing a whole bundle, whatever the list's length, leaves the CPU no branch to guess.
    """
    count = np.uint64(0)
    while at < len(words) and count < BATCH:
        word = words[np.uint64(at)]
        key = np.uint64(word >> shift & mask)
        start = lists[key]
        size, done = min((lists[key + np.uint64(1)] - start) * (word != NO_WORD), BATCH - BUNDLE), 0
        while True:
            for step in range(BUNDLE):
                slot = count + np.uint64(done + step)
                places[slot], entries[slot] = at, start + done + step
            done += BUNDLE
            if done >= size:
                break
        at, count = at + 1, count + np.uint64(size)
    return at, np.int64(count)


@njit(cache=True, inline="always")
def _has_earlier_key(difference: int, number: int) -> bool:
    for earlier in range(number):
        first, length = KEYS[earlier]
        if not difference >> 2 * (LENGTH - first - length) & (1 << 2 * length) - 1:
            return True
    return False


@njit(cache=True)
def _complete(
    letters: np.ndarray, words: np.ndarray, anchors: np.ndarray, model: _Model
) -> np.ndarray:
    """Profile, both starts and both bits of the anchors that have a partner."""
    hits, count = np.empty((len(anchors), 5)), 0
    last_at, surprise = -1, 0.0
    for at, arm in anchors:
        profile, side = arm // 2, arm % 2
        if at != last_at:
            last_at, surprise = at, surprisal(words[at])
        bits = _log_chance(words[at], model.log_chances[profile, side]) + surprise
        if bits >= LEAST_ANCHOR_BITS:
            other, other_bits = _other_arm(letters, words, at, bits, profile, side, model)
            hits[count, 0] = profile
            hits[count, 1 + side], hits[count, 3 + side] = at, bits
            hits[count, 2 - side], hits[count, 4 - side] = other, other_bits
            count += other >= 0
    return hits[:count]


@njit(cache=True, inline="always")
def _other_arm(
    letters: np.ndarray,
    words: np.ndarray,
    at: int,
    bits: float,
    profile: int,
    side: int,
    model: _Model,
) -> tuple[int, float]:
    """Its start, or -1, and its bits."""
    (least, most), slack = model.distances[profile], model.slack[profile]
    near, far = min(least, max(SHORTEST_DISTANCE, least - slack)), most + slack
    low, high = (at + near, at + far) if side == 0 else (at - far, at - near)
    other, other_bits = _best_match(words, low, high, at, profile, 1 - side, model)
    if bits + other_bits >= NEAR_EXACT_BITS:
        return other, other_bits
    alone = model.can_lead[profile, side] and bits >= model.least_bits[profile]
    if not (
        alone or (other_bits >= LEAST_OTHER_BITS and bits + other_bits >= model.least_bits[profile])
    ):
        return -1, 0.0
    if other_bits >= LEAST_OTHER_BITS:
        low, high = max(low, other - STAR_SHIFT), min(high, other + STAR_SHIFT)
    pairing, star, _ = find_star(letters, at, low, high + LENGTH)
    if other_bits < LEAST_OTHER_BITS:
        other, other_bits = (
            star,
            _best_match(words, star - 2, star + 2, at, profile, 1 - side, model)[1],
        )
    promising = (
        pairing >= LEAST_PAIRING and bits + max(0, other_bits) + pairing / 2 >= LEAST_PROMISE
    )
    return other if promising else -1, other_bits


@njit(cache=True)
def _best_match(
    words: np.ndarray, low: int, high: int, anchor: int, profile: int, side: int, model: _Model
) -> tuple[int, float]:
    """Of equal matches, as in a tandem array, the one at the members' distance wins."""
    (least, most), best, best_cost = model.distances[profile], -1, np.inf
    consensus, low = model.consensus[profile, side], max(0, low)
    for at, word in enumerate(words[low : max(low, high + 1)], low):
        mismatched = 4 * count_mismatches(word, consensus)
        if mismatched < best_cost and word != NO_WORD:
            beyond = max(0, least - abs(at - anchor), abs(at - anchor) - most)
            cost = mismatched + BITS_PER_BASE_OF_SLACK * beyond
            if cost < best_cost:
                best, best_cost = at, cost
    if best < 0:
        return -1, -2.0 * LENGTH
    return best, _log_chance(words[best], model.log_chances[profile, side]) + surprisal(words[best])


@njit(cache=True, inline="always")
def _log_chance(word: int, log_chances: np.ndarray) -> float:
    total = 0.0
    for base in range(LENGTH):
        total += log_chances[base, word >> 2 * (LENGTH - 1 - base) & 3]
    return total


@njit(cache=True, error_model="numpy")
def surprisal(word: int) -> float:
    """Minus log2 of the word's chance in a genome, which is far higher if it is simple.

    It mixes uniform letters with two models that learn from the word as they read it: of its
    letters, and of the letter that follows each letter.
    """
    counts = np.zeros((5, 4), np.int8)  # after each letter, and in all
    biased, repetitive, previous = BIASED_SHARE, REPETITIVE_SHARE, 0
    for place in range(LENGTH):
        base = word >> 2 * (LENGTH - 1 - place) & 3
        followed = counts[4, previous] - (place > 0)
        biased *= (counts[4, base] + BIASED_PRIOR) / (place + 4 * BIASED_PRIOR)
        repetitive *= (counts[previous, base] + REPETITIVE_PRIOR) / (
            followed + 4 * REPETITIVE_PRIOR
        )
        counts[4, base] += 1
        counts[previous, base] += place > 0
        previous = base
    return -np.log2(UNIFORM_SHARE * 0.25**LENGTH + biased + repetitive)
