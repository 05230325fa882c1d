import numpy as np
import pytest

from mirscan.sequence.windows import tile


def one_by_one(records, size, step):
    for owner, (start, end) in enumerate(records.tolist()):
        for first in range(start, max(start + 1, end), step):
            yield [first, min(first + size, end), owner]
            if first + size >= end:
                break


@pytest.mark.parametrize("origin", [0, 2**33])
@pytest.mark.parametrize("seed", range(20))
def test_a_region_selects_windows_and_never_moves_them(seed, origin):
    generator = np.random.default_rng(seed)
    size, step = sorted(generator.integers(1, 60, 2).tolist(), reverse=True)
    lengths = generator.integers(1, 200, 8)
    ends = origin + np.cumsum(lengths + 1)
    records = np.column_stack([ends - lengths, ends])
    expected = list(one_by_one(records, size, step))
    assert np.column_stack(tile(records, size, step)).tolist() == expected

    low, high = sorted(generator.choice(np.arange(origin, ends[-1]), 2, replace=False))
    chosen = np.column_stack(tile(records, size, step, (low, high))).tolist()
    assert all(window in expected for window in chosen)
    assert all(window in chosen for window in expected if window[0] < high and window[1] > low)


def test_the_last_base_and_a_short_contig_are_covered():
    windows, _ = tile(np.array([[0, 1101], [1102, 1172]]), 600, 500)
    assert windows.tolist() == [[0, 600], [500, 1100], [1000, 1101], [1102, 1172]]
