"""A folder of Parquet parts, each of which says in its own footer what it was made from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mirscan.textfiles import published

PROVENANCE = "mirscan"


@dataclass(frozen=True)
class PartStore:
    folder: Path
    key: str
    count: int

    def path(self, part: int) -> Path:
        return self.folder / f"part-{part + 1:06}.parquet"

    def write(self, part: int, table: pa.Table) -> None:
        with (
            published(self.path(part)) as draft,
            pq.ParquetWriter(
                draft, table.schema, compression="zstd", write_page_checksum=True
            ) as writer,
        ):
            writer.write_table(table)
            writer.add_key_value_metadata({PROVENANCE: self._provenance(part)})

    def read(self, part: int, columns: list[str] | None = None) -> pa.Table:
        with pq.ParquetFile(self.path(part), page_checksum_verification=True) as file:
            return file.read(columns, use_threads=False).replace_schema_metadata()

    def read_all(self, columns: list[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.read(part, columns) for part in range(self.count))

    def rows(self, part: int) -> int:
        return pq.read_metadata(self.path(part)).num_rows

    def missing(self, parts: Iterable[int] | None = None, verify: bool = True) -> list[int]:
        """Parts that are absent, stale or cut short; with `verify`, also those with bad bytes."""
        wanted = range(self.count) if parts is None else parts
        return [part for part in wanted if not self._is_whole(part, verify)]

    def _is_whole(self, part: int, verify: bool) -> bool:
        try:
            footer = pq.read_metadata(self.path(part))
            ours = (footer.metadata or {}).get(PROVENANCE.encode()) == self._provenance(
                part
            ).encode()
            return ours and (not verify or self.read(part).num_rows == footer.num_rows)
        except (OSError, ValueError, pa.ArrowException):
            return False

    def _provenance(self, part: int) -> str:
        return f"{self.key} {part + 1}/{self.count}"


@dataclass(frozen=True)
class Share:
    """Share `index` of `count`, counted from 1, as one task of a job array does it."""

    index: int = 1
    count: int = 1

    def of(self, parts: range) -> range:
        return parts[self.index - 1 :: self.count]


def name_parts(parts: list[int], most: int = 12) -> str:
    """Part numbers as users count them."""
    more = f" and {len(parts) - most:,} more" if len(parts) > most else ""
    return ", ".join(str(part + 1) for part in parts[:most]) + more
