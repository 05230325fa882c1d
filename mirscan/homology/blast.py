"""Proposing places with NCBI BLAST+."""

import os
import re
import subprocess
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np

from mirscan.errors import MirscanError, scratch_failure
from mirscan.homology.rule import Proposals
from mirscan.sequence.alphabet import Ragged, decode

# Version 4 databases work under the memory limits and on the file systems of clusters.
MAKE_DATABASE = "makeblastdb -dbtype nucl -blastdb_version 4 -title known -out known"
# Fastest is one strand of the genome as the query, against both strands of the precursors.
# The fixed search space makes a hit's E-value independent of the size of the inputs.
SEARCH = (
    "blastn -task megablast -db known -strand plus -word_size 16 -ungapped -dust no "
    "-lcase_masking -soft_masking true -searchsp 100000000000 -evalue 1 "
    "-max_target_seqs 100000000 -outfmt"
)
ENVIRONMENT = {
    "BLAST_USAGE_REPORT": "false",  # reports stall BLAST for minutes on nodes with no network
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # filling its word table is mostly page faults
}
SPARE_SCRATCH = 2**20  # bytes
COLUMNS = "6 stitle qstart qend sstart"
DNA_OF_CODE = np.frombuffer(b"NACGT", np.uint8)
LOWER_CASE = np.uint8(ord("a") - ord("A"))


class BlastProposer:
    """Holds a database of the precursors in a temporary folder, which goes when this does."""

    def __init__(self, rows: Ragged) -> None:
        self._scratch = TemporaryDirectory(prefix="mirscan-blast-")
        # Numbers for names, and no paths: BLAST rejects long ids and splits paths at spaces.
        records = (
            f">{number}\n{letters}\n"
            for number, letters in enumerate(decode(rows).to_pylist())
            if letters
        )
        self._run(MAKE_DATABASE.split(), "".join(records).replace("U", "T").encode())

    def propose(self, text: np.ndarray, unseeded: np.ndarray) -> Proposals:
        # The leading N is there because BLAST refuses an empty query.
        query = b">text\nN" + (DNA_OF_CODE[text] + LOWER_CASE * unseeded).tobytes() + b"\n"
        hits = np.fromstring(self._run([*SEARCH.split(), COLUMNS], query), np.int64, sep=" ")
        row, text_first, text_last, row_first = hits.reshape(-1, 4).T
        return Proposals(row, text_first - 1 - row_first, (text_first + text_last) // 2 - 2)

    def _run(self, command: list[str], fasta: bytes) -> bytes:
        remedy = "repair BLAST+ or pass --aligner builtin"
        try:
            return subprocess.run(
                command,
                input=fasta,
                cwd=self._scratch.name,
                env=os.environ | ENVIRONMENT,
                capture_output=True,
                check=True,
            ).stdout
        except FileNotFoundError:
            raise MirscanError(f"{command[0]} is not on the PATH; {remedy}") from None
        except subprocess.CalledProcessError as error:
            _require_scratch(len(fasta))
            cause = " ".join(error.stderr.decode(errors="replace").split())[-200:]
            raise MirscanError(
                f"{command[0]} failed with status {error.returncode} ({cause}); {remedy}"
            ) from None


def blast_version() -> str:
    command, environment = ["blastn", "-version"], os.environ | ENVIRONMENT
    said = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    return found[0] if (found := re.search(r"\d+(\.\d+)+", said)) else "of unknown version"


def _require_scratch(size: int) -> None:
    """BLAST+ does not say when it fails for lack of space, or of quota."""
    try:
        with TemporaryFile() as probe:
            probe.write(os.urandom(size + SPARE_SCRATCH))
    except OSError as error:
        raise scratch_failure(error) from None
