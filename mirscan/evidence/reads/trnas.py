"""Telling a tRNA by its cloverleaf, since its fragments can mimic a mature and a star.

Positions are counted from 0, from the tRNA's first base or from that of its T arm.
"""

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import A, C, G, U

REACH = 130  # of the sequence that is needed on each side of a read
TRAILER = 25  # leaders and trailers leave fragments too
ACCEPTOR, T_STEM, T_ARM = 7, 5, 17
NEAREST_T_ARM, FURTHEST_T_ARM = 44, 110  # the latter after a long variable arm or an intron
MOST_FAULTS = 2


@njit(cache=True)
def in_trna(letters: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Whether each row's middle lies in a tRNA on the same strand, or just beside one."""
    found = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(found)):
        window = letters[offsets[row] : offsets[row + 1]]
        middle = len(window) // 2
        first_arm = max(NEAREST_T_ARM, middle - TRAILER - T_ARM - ACCEPTOR)
        for arm in range(first_arm, len(window) - T_ARM - ACCEPTOR):
            faults = _t_arm_faults(window[arm:])
            if faults > MOST_FAULTS:
                continue
            for start in range(max(0, arm - FURTHEST_T_ARM), arm - NEAREST_T_ARM + 1):
                more = _d_arm_faults(window[start:])
                more += _unpaired(window, start, arm + T_ARM + ACCEPTOR - 1, ACCEPTOR)
                if faults + more <= MOST_FAULTS and start <= middle + TRAILER:
                    found[row] = True
    return found


@njit(cache=True)
def _t_arm_faults(arm: np.ndarray) -> int:
    """A stem of five pairs, closed by G and C around UUCRANN."""
    faults = _unpaired(arm, 0, T_ARM - 1, T_STEM) + (arm[8] != A and arm[8] != G)
    for position, letter in ((4, G), (5, U), (6, U), (7, C), (9, A), (12, C)):
        faults += arm[position] != letter
    return faults


@njit(cache=True)
def _d_arm_faults(trna: np.ndarray) -> int:
    """U8, G10, A14 and the loop's GG, as they are usually numbered."""
    has_gg = False
    for position in range(15, 19):
        has_gg |= trna[position] == G and trna[position + 1] == G
    return int(not has_gg) + (trna[7] != U) + (trna[9] != G) + (trna[13] != A)


@njit(cache=True)
def _unpaired(letters: np.ndarray, first: int, last: int, pairs: int) -> int:
    count = 0
    for step in range(pairs):
        one, other = letters[first + step], letters[last - step]
        count += one + other not in (A + U, G + U)  # C + G is the same as A + U
    return count
