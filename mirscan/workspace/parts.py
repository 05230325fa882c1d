"""A folder of Parquet parts, each of which says in its own footer what it was made from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
lazy from pyarrow.dataset import Dataset, dataset

from mirscan.drafts import published

PROVENANCE = b"mirscan"


@dataclass(frozen=True)
class PartStore:
    folder: Path
    key: str
    count: int
    # The file that each part was when its bytes were last checked, so that they are read once.
    _verified: dict[int, tuple[int, ...]] = field(default_factory=dict, compare=False, repr=False)

    def absolute(self) -> PartStore:
        """For workers, which may have another working folder."""
        return PartStore(self.folder.absolute(), self.key, self.count)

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

    def dataset(self) -> Dataset:
        return dataset([str(self.path(part).absolute()) for part in range(self.count)])

    def rows(self, part: int) -> int:
        return pq.read_metadata(self.path(part)).num_rows

    def missing(self, parts: Iterable[int] | None = None, verify: bool = True) -> list[int]:
        """Parts that are absent, stale or cut short; with `verify`, also those with bad bytes."""
        wanted = range(self.count) if parts is None else parts
        return [part for part in wanted if not self._is_whole(part, verify)]

    def _is_whole(self, part: int, verify: bool) -> bool:
        try:
            stat = self.path(part).stat()
            identity = stat.st_ino, stat.st_size, stat.st_ctime_ns
            if self._verified.get(part) == identity:
                return True
            footer = pq.read_metadata(self.path(part))
            if (footer.metadata or {}).get(PROVENANCE) != self._provenance(part):
                return False
            if verify:
                if self.read(part).num_rows != footer.num_rows:
                    return False
                self._verified[part] = identity
            return True
        except OSError, ValueError, pa.ArrowException:
            return False

    def _provenance(self, part: int) -> bytes:
        return f"{self.key} {part + 1}/{self.count}".encode()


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
