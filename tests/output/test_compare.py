import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mirscan import api
from mirscan.candidates.schema import Completeness

TABLE = "family\tworm\tfly\nbantam\t0\t1\nmir-9\t12\t0\nmir-10\t1\t3\n"


@pytest.fixture
def summarised(predicted, written):
    def write(prefix, families, missing=(), reference="0" * 64):
        prediction = predicted(1)
        summary = replace(
            prediction.summary,
            families=families,
            completeness=Completeness(["Metazoa"], 4, 2, 0.5, list(missing)),
            positives=replace(prediction.summary.positives, checksum=reference),
        )
        return written(replace(prediction, summary=summary), prefix=prefix)(".json")

    return write


@pytest.fixture
def two(summarised):
    worm = summarised("all/worm/out/candidates", {"mir-10": 1, "mir-9": 12}, ["bantam", "let-7"])
    return worm, summarised("all/fly/out/candidates", {"mir-10": 3, "bantam": 1})


def test_copies_of_each_family(two, command):
    assert command("compare all/worm/out/candidates.json all/fly/out") == TABLE
    assert api.compare(two).to_pylist()[1] == {"family": "mir-9", "worm": 12, "fly": 0}


@pytest.mark.parametrize(
    ("prefixes", "names"),
    [
        (["a/candidates"], ["a"]),
        (["r/a.v1", "r/a.v2", "r/b/candidates"], ["a.v1", "a.v2", "b"]),
        (["a", "a/candidates"], ["a.json", "candidates.json"]),
        (["family", "b"], ["family.json", "b.json"]),
    ],
)
def test_columns_have_distinct_names(summarised, prefixes, names):
    columns = api.compare([summarised(prefix, {}) for prefix in prefixes]).column_names
    assert [Path(column).name for column in columns] == ["family", *names]


def test_the_page_draws_copies_and_gaps(two, summarised, command, browser, caplog):
    other = summarised("all/<img src=x>/out/candidates", {"<b>": 1}, reference="1" * 64)
    api.compare(two, page := Path("page.html").absolute())
    assert "same reference" not in page.read_text(encoding="utf-8")
    api.compare([*two, other], page)
    assert "the references differ" in caplog.text
    browser.visit(page.as_uri())
    assert "not all searched with the same reference" in browser.find(".caveat").text
    assert browser.texts("img, b") == []
    saved = ElementTree.fromstring(browser.download("Save as SVG", "families.svg"))
    cells = {cell[0].text: cell[1] for cell in saved.iterfind(".//*[@class='cell']")}
    assert list(cells) == [
        *("mir-10 in worm: 1", "mir-9 in worm: 12", "bantam in worm: missing"),
        *(
            "mir-10 in fly: 3",
            "bantam in fly: 1",
            "<b> in <img src=x>: 1",
        ),
    ]
    assert cells["mir-10 in worm: 1"].get("x") == cells["mir-10 in fly: 3"].get("x")
    assert cells["mir-10 in worm: 1"].get("fill") != cells["mir-9 in worm: 12"].get("fill")


def test_refusals(two, command):
    text = two[0].read_text()
    summary = json.loads(text)
    first_release = {key: summary[key] for key in summary.keys() - {"families", "completeness"}}
    files = {
        "0.1.0 did not count families": json.dumps(first_release | {"mirscan_version": "0.1.0"}),
        "this summary is damaged": json.dumps(summary | {"families": ["let-7"]}),
        "written by a later mirscan": json.dumps(summary | {"version": 2}),
        "not a whole mirscan summary": text[:-20],
    }
    for message, content in files.items():
        Path("given.json").write_text(content)
        error = command("compare all/fly/out given.json", 1)
        assert "given.json: " in error and message in error
    assert "given twice" in command("compare all/fly/out ./all/fly/out/candidates.json", 2)
    assert "use another --html" in command("compare all/fly/out --html given.json", 1)
    assert Path("given.json").read_text() == text[:-20]
