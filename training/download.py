"""Fetch the public data that the shipped weights are trained on. Files already there are kept.

python -m training.download DATA
"""

import argparse
import gzip
import json
import sys
from functools import lru_cache
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen

from xopen import xopen

from mirscan.drafts import published
from mirscan.errors import MirscanError
from mirscan.weights import WEIGHTS
from training.sources import SOURCES, fingerprint

SECONDS_TO_ANSWER = 120


def download(data, sources):
    """Returns what went wrong, a line for each file. One failure does not stop the others."""
    manifest, failures = json.loads((WEIGHTS / "manifest.json").read_text()), []
    trained_on = {
        name: mark for entry in manifest.values() for name, mark in entry["inputs"].items()
    }
    for name, source in sources.items():
        if not (source.url or (data / name).exists()):
            print(f"{name}: no address serves it; make it as docs/contributing.md says")
            continue
        try:
            if not (path := data / name).exists():
                _save(source.convert(_fetch(source.url)), path)
            differs = name in trained_on and fingerprint(path) != trained_on[name]
            print(name + ": not the copy that the shipped weights saw" * differs)
        except (EOFError, HTTPException, LookupError, MirscanError, OSError, ValueError) as error:
            failures.append(f"{name}: {error}; fetch it by hand from {source.url}")
    return failures


@lru_cache(maxsize=1)  # neighbouring rows may convert the same file
def _fetch(url):
    with urlopen(url, timeout=SECONDS_TO_ANSWER) as response:
        content = BytesIO(response.read())
    with xopen(content, "rt", encoding="utf-8-sig", threads=0) as handle:
        text = handle.read()
    if not text.strip() or text.lstrip().startswith("<"):
        raise ValueError("the server sent a web page or nothing, in place of the file")
    return text


def _save(text, path):
    with published(path) as draft:
        draft.write_bytes(
            gzip.compress(text.encode(), 6, mtime=0) if path.suffix == ".gz" else text.encode()
        )


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    sys.exit("\n".join(download(parser.parse_args(arguments).data, SOURCES)) or 0)


if __name__ == "__main__":
    main()
