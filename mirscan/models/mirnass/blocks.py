"""Walking a tall table in blocks of rows, so that temporary arrays stay small."""

BLOCK_ROWS = 4096


def blocks(rows: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
