"""A command that takes arguments of its own and also has subcommands."""

from typing import Any

import click


class DefaultGroup(click.Group):
    """Runs its own function, unless the first argument names one of its subcommands.

    Declare the default with `@click.group(cls=DefaultGroup)` and its arguments and options, and
    the others with `@default.command()`. A file that is named like one is given as `./train`.
    """

    allow_extra_args = False
    allow_interspersed_args = True

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        if args and args[0] in self.commands:
            name, *rest = args
            return self.commands[name].make_context(f"{info_name} {name}", rest, parent, **extra)
        return super().make_context(info_name, args, parent, **extra)

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        return click.Command.parse_args(self, context, args)

    def invoke(self, context: click.Context) -> Any:
        return click.Command.invoke(context.command, context)

    def format_usage(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        own_pieces = click.Command.collect_usage_pieces(self, context)
        formatter.write_usage(context.command_path, " ".join(own_pieces))
        formatter.write_usage(context.command_path, "COMMAND [ARGS]...", prefix="   or: ")
