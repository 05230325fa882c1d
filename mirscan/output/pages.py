"""Filling the templates in page/. Each makes one HTML file that needs no network."""

import re
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from mirscan.output.methods import counted


def render(template: str, scripts: Sequence[str], **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"commas": "{:,}".format, "percent": "{:.0%}".format, "counted": counted}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    code = {"style": _source("report.css"), "script": "\n".join(map(_source, scripts))}
    return environment.get_template(template).render(values | code) + "\n"


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts mir-9 before mir-10."""
    pieces = re.split(r"(\d{1,18})", name.lower())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def _source(name: str) -> str:
    return files(__package__).joinpath("page", name).read_text(encoding="utf-8")
