"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any
lazy import tomllib

import click

from mirscan.settings import RULES, ScanSettings
from mirscan.workspace.node import usable_cpus
lazy from mirscan.stages.plan import require_settings
lazy from mirscan.textfiles import open_text
lazy from mirscan.workspace.folder import Run
lazy from mirscan.workspace.parts import Share

type Decorator = Callable[[Any], Any]

PRESETS = Path(__file__).parent.parent / "presets"
STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")


class _InputFile(click.Path):
    def convert(self, value: Any, parameter: Any, context: Any) -> Any:
        if str(value) in STANDARD_INPUT and context:
            if context.meta.get("mirscan.stdin"):
                self.fail("standard input can stand for only one file", parameter, context)
            context.meta["mirscan.stdin"] = True
        return super().convert(value, parameter, context)


# The readers explain a missing or unreadable file, as bad data rather than bad usage.
INPUT_FILE = _InputFile(path_type=Path, allow_dash=True, readable=False)
OUTPUT_FILE = click.Path(path_type=Path, dir_okay=False)


def combined(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _load_configs(context: click.Context, _: click.Parameter, names: tuple[str, ...]) -> None:
    if names:
        context.default_map = {k: v for name in names for k, v in _defaults(context, name).items()}


def _defaults(context: click.Context, name: str) -> dict[str, str | list[str]]:
    """From a TOML file, whose keys are the long options' names."""
    presets = {path.stem: path for path in PRESETS.glob("*.toml")}
    if name not in presets and not Path(name).exists():
        raise click.BadParameter(f"{name!r} is neither a file nor one of {', '.join(presets)}")
    with open_text(presets.get(name, Path(name))) as handle:
        try:
            values = tomllib.loads(handle.read())
        except tomllib.TOMLDecodeError as error:
            raise click.BadParameter(f"{name}: {error}") from None
    options = _options_by_key(context)
    defaults: dict[str, str | list[str]] = {}
    for key, value in values.items():
        if (option := options.get(key.replace("_", "-"))) is None:
            raise click.BadParameter(f"{name}: there is no option --{key}")
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict | list) for item in items) or not (
            option.multiple or len(items) == option.nargs
        ):
            raise click.BadParameter(f"{name}: {key} has the wrong number of values for --{key}")
        # As text, a value is checked like a flag's, so that 1.5 is not taken for a whole number.
        texts = [str(item) for item in items]
        defaults[str(option.name)] = texts if option.multiple or len(texts) > 1 else texts[0]
    return defaults


def open_run(out: Path) -> Run:
    """Any of the scan's settings that flags or `--config` give must be the run's."""
    require_settings(run := Run(out), given_settings())
    return run


def given_settings() -> dict[str, object]:
    """Those of the scan that flags or `--config` give."""
    context, given = click.get_current_context(), {}
    options = _options_by_key(context)
    for name in vars(ScanSettings()):
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            given[name] = context.params[name]
        elif text := (context.default_map or {}).get(name):
            given[name] = options[name.replace("_", "-")].type(text)
    return given


def _options_by_key(context: click.Context) -> dict[str, click.Option]:
    """One file serves every stage, so other commands' options are known too."""
    group: Any = context.find_root().command
    return {
        flag.removeprefix("--"): option
        for command in (*group.commands.values(), context.command)
        for option in command.params
        if isinstance(option, click.Option)
        for flag in option.opts
    }


def _parse_share(_: click.Context, __: click.Parameter, text: str) -> Share:
    index, _slash, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise click.BadParameter(f"{text!r} is not I/N with I from 1 to N")
    return Share(int(index), int(count))


def _parse_pairs(_: click.Context, __: click.Parameter, given: list[str]) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} is not NAME=VALUE")
    return dict(text.split("=", 1) for text in given)


def pairs_option(flag: str, name: str, help_text: str) -> Decorator:
    details: dict[str, Any] = {"metavar": "NAME=VALUE", "multiple": True, "callback": _parse_pairs}
    return click.option(flag, name, help=help_text, **details)


def model_option(default: str, help_text: str) -> Decorator:
    return click.option("--model", metavar="NAME_OR_FILE", default=default, help=help_text)


def setting(flag: str, defaults: Any, help_text: str, **details: Any) -> Decorator:
    """An option whose default is the field of the same name in a dataclass."""
    default = defaults.__dataclass_fields__[flag[2:].replace("-", "_")].default
    return click.option(flag, default=default, help=help_text, **details)


out_option = click.option(
    "-o",
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default="mirscan_out",
    help="The run folder.",
)
config_option = click.option(
    "--config",
    metavar="NAME_OR_FILE",
    is_eager=True,
    expose_value=False,
    multiple=True,
    callback=_load_configs,
    help="A preset (fast, paper) or a TOML file of options. Later ones and flags override it.",
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1),
    default=usable_cpus,
    show_default=False,
    help="Worker processes.  [default: the CPUs that this job may use]",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run the parts on this Dask scheduler's workers."
)
part_option = click.option(
    "--part",
    "share",
    metavar="I/N",
    default="1/1",
    callback=_parse_share,
    help="Do only share I of N, counted from 1, for job arrays.",
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["vector", "vienna"]),
    default="vector",
    help="Fold with mirscan's kernel or with ViennaRNA. The results are the same.",
)
temperature_option = setting("--temperature", ScanSettings, "For folding, in degrees Celsius.")
scan_options = combined(
    setting("--window", ScanSettings, "Length of the folded windows."),
    setting("--overlap", ScanSettings, "Bases that neighbouring windows share."),
    temperature_option,
    setting("--rule", ScanSettings, "How hairpins are cut.", type=click.Choice(RULES)),
    setting("--min-length", ScanSettings, "Shortest hairpin."),
    setting("--min-pairs", ScanSettings, "Fewest pairs in a stem."),
)
training_options = combined(
    click.option("--species", required=True, help="Whose precursors these are; results name it."),
    click.option("--output", required=True, type=OUTPUT_FILE, help="The model's file."),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Of the draws."),
    threads_option,
)
run_options = combined(out_option, config_option, threads_option)


def build(settings_class: type, values: dict[str, Any]) -> Any:
    """A dataclass made from the option values that are its fields."""
    return settings_class(
        **{f.name: values[f.name] for f in fields(settings_class) if f.name in values}
    )
