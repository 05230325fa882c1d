"""One byte a base: its letter, whether it is soft-masked, and the copy level of its word."""

import numpy as np

from mirscan.sequence.alphabet import CODE_OF_ASCII

LETTER_BITS = 0b0111
MASKED_BIT = 0b1000
LEVEL_SHIFT = 4

_LOWER_CASE = np.array([chr(byte).islower() for byte in range(256)])
_PACKED_OF_ASCII = (CODE_OF_ASCII | MASKED_BIT * (_LOWER_CASE & (CODE_OF_ASCII > 0))).astype(
    np.uint8
)


def pack(letters: str) -> np.ndarray:
    return np.frombuffer(letters.encode().translate(_PACKED_OF_ASCII.tobytes()), np.uint8)


def letters_of(packed: np.ndarray) -> np.ndarray:
    return packed & LETTER_BITS


def is_masked(packed: np.ndarray) -> np.ndarray:
    return packed & MASKED_BIT > 0


def levels_of(packed: np.ndarray) -> np.ndarray:
    return packed >> LEVEL_SHIFT
