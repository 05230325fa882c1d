import click
import pytest
from click.testing import CliRunner

from mirscan.cli.groups import DefaultGroup


@click.group()
def top():
    pass


@top.group(cls=DefaultGroup)
@click.argument("path")
@click.option("--model")
def judge(path, model):
    click.echo(f"judge {path} {model}")


@judge.command()
@click.option("--folds")
def train(folds):
    click.echo(f"train {folds}")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("judge a.fa --model m", "judge a.fa m"),
        ("judge --model train -", "judge - train"),
        ("judge ./train", "judge ./train None"),
        ("judge train --folds 3", "train 3"),
    ],
)
def test_the_first_argument_chooses_the_command(line, expected):
    assert CliRunner().invoke(top, line).output == expected + "\n"


def test_help_shows_both_forms():
    text = CliRunner().invoke(top, "judge --help").output
    assert "top judge [OPTIONS] PATH" in text and "--model" in text and "train" in text
    assert "top judge train [OPTIONS]" in CliRunner().invoke(top, "judge train --help").output


def test_extra_arguments_are_refused():
    assert CliRunner().invoke(top, "judge a.fa b.fa").exit_code == 2
