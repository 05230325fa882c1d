"""The report: one HTML file that needs no network."""

from typing import TextIO

from mirscan.results.schema import Prediction


def write_report(prediction: Prediction, handle: TextIO) -> None:
    from jinja2 import Environment, PackageLoader

    pages = Environment(loader=PackageLoader("mirscan.results", "page"), autoescape=True)
    handle.write(pages.get_template("report.html").render(summary=prediction.summary))
