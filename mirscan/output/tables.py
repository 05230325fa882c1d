"""Arrow tables as TSV, BED and FASTA text. Lines are put together a column at a time."""

from collections.abc import Iterable
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.sequence.alphabet import from_text

type Column = pa.Array | pa.ChunkedArray

DECIMALS = {"recall": 3, "identity": 3, "masked": 3, "mfe": 2}
SIGNIFICANT_DIGITS = 6  # of every other column
LARGEST_EXACT_POWER = 22  # of ten, as a double
NEEDS_QUOTES = b'"\t\r\n'
FORMULA = r"(?s)^\s*([=@]|[-+].)"  # a sign alone is a strand
NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"
BEST_BED_SCORE = 1000
BED_SCORE_PER_TENFOLD = 125  # of the rank, so that 0 is reached at rank 100 million
ROWS_AT_ONCE = 16_384


def write_tsv(tables: Iterable[pa.Table], handle: TextIO) -> None:
    """The rows of all tables, under the header of the first. Nulls are empty."""
    for number, table in enumerate(tables):
        if number == 0:
            handle.write("\t".join(_field("", pa.array(table.column_names)).to_pylist()) + "\n")
        for batch in table.to_batches(ROWS_AT_ONCE):
            fields = map(_field, batch.column_names, batch.columns, strict=True)
            write_lines(joined(*fields, separator="\t"), handle)


def write_bed(table: pa.Table, handle: TextIO) -> None:
    """BED6 from `chrom`, `start`, `end`, `id` and `strand`, scored by `rank` or else `score`.

    Records keep their order of first appearance, and rows are sorted within each.
    """
    rows = table.select(["chrom", "start", "end", "id", "strand"])
    rows = rows.add_column(4, "score", pa.array(bed_scores(table)))
    record = pc.index_in(rows["chrom"], rows["chrom"].unique())
    order = [(name, "ascending") for name in ("record", "start", "end", "id")]
    rows = rows.append_column("record", record).sort_by(order).drop_columns("record")
    for batch in rows.to_batches(ROWS_AT_ONCE):
        write_lines(joined(*batch.columns, separator="\t"), handle)


def write_fasta(table: pa.Table, handle: TextIO) -> None:
    """Each `sequence` in DNA letters, under its `id` and any `description`."""
    header = [name for name in ("id", "description") if name in table.column_names]
    for batch in table.to_batches(ROWS_AT_ONCE):
        words = joined(*batch.select(header).columns, separator=" ")
        write_lines(joined(">", words, "\n", _as_dna(batch["sequence"])), handle)


def bed_scores(table: pa.Table) -> np.ndarray:
    if "rank" not in table.column_names:
        return np.zeros(len(table), np.int64)
    ranks = table["rank"].to_numpy()
    scores = np.rint(BEST_BED_SCORE - BED_SCORE_PER_TENFOLD * np.log10(ranks))
    return np.maximum(0, scores).astype(np.int64)


def joined(*parts: Column | str, separator: str = "") -> Column:
    """The parts of each row as one string, which is null if any of them is."""
    strings = (part if isinstance(part, str) else part.cast(pa.string()) for part in parts)
    return pc.binary_join_element_wise(*strings, separator)


def write_lines(lines: Column, handle: TextIO) -> None:
    if len(lines):
        handle.write(str(from_text(joined(lines, "\n")).values.data, "utf-8"))


def rounded(name: str, column: Column) -> Column:
    """Floats without their meaningless digits, and null for NaN. Other types are unchanged."""
    if not pa.types.is_floating(column.type):
        return column
    values = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
    magnitude = np.log10(abs(values), out=np.zeros(len(values)), where=abs(values) > 0)
    decimals = DECIMALS.get(name, SIGNIFICANT_DIGITS - 1 - np.floor(magnitude))
    scale = 10.0 ** np.clip(decimals, 0, LARGEST_EXACT_POWER)
    # Adding zero turns -0 into 0.
    return pa.array(np.rint(values * scale) / scale + 0.0, mask=np.isnan(values))


def without_apostrophes(strings: Column) -> Column:
    """Names from a TSV file, as they were before `write_tsv` guarded them."""
    bare = pc.utf8_slice_codeunits(strings, 1)
    is_guarded = pc.and_(pc.starts_with(strings, "'"), pc.match_substring_regex(bare, FORMULA))
    return pc.if_else(is_guarded, bare, strings)


def fixed_point(values: Column | np.ndarray, decimals: int) -> pa.Array:
    """Numbers as text, with their trailing zeros."""
    return pa.array(np.char.mod(f"%.{decimals}f", np.asarray(values)))


def _field(name: str, column: pa.Array) -> pa.Array:
    strings = rounded(name, column).cast(pa.string()).fill_null("")
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    return strings if is_number else _quoted(_as_text(strings))


def _as_text(strings: pa.Array) -> pa.Array:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    suspect = pc.match_substring_regex(strings, FORMULA)
    if not pc.any(suspect).as_py():
        return strings
    is_formula = pc.and_not(suspect, pc.match_substring_regex(strings, NEGATIVE_NUMBER))
    return pc.if_else(is_formula, joined("'", strings), strings)


def _quoted(strings: pa.Array) -> pa.Array:
    """Only the fields that CSV readers would misread get quotes, so `cut` and `awk` work too."""
    letters = strings.buffers()[2].to_pybytes()
    if not any(byte in letters for byte in NEEDS_QUOTES):
        return strings
    needs_quotes = pc.match_substring_regex(strings, f"[{NEEDS_QUOTES.decode()}]")
    doubled = pc.replace_substring(strings, '"', '""')
    return pc.if_else(needs_quotes, joined('"', doubled, '"'), strings)


def _as_dna(sequences: pa.Array) -> pa.Array:
    letters, offsets = from_text(sequences)
    dna = pa.py_buffer(letters.tobytes().translate(bytes.maketrans(b"Uu", b"Tt")))
    return pa.LargeStringArray.from_buffers(len(sequences), pa.py_buffer(offsets), dna)
