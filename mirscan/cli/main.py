"""The entry point, and the one place where failures become messages and exit statuses."""

import errno
import logging
import os
import signal
import sys
from collections.abc import Sequence

import click

from mirscan.cli import classify, compare, essential, export, rank, scan
from mirscan.errors import MirscanError, UsageError
from mirscan.workspace.node import use_one_library_thread

BAD_DATA, BAD_USAGE, INTERRUPTED = 1, 2, 130
SECONDS_TO_STOP = 10  # schedulers follow SIGTERM with SIGKILL, by default after 30

COMMANDS = [
    rank.annotate,
    rank.run,
    compare.compare,
    scan.plan,
    scan.extract,
    rank.features,
    rank.label,
    rank.predict,
    scan.status,
    rank.evaluate,
    export.export,
    scan.fold,
    rank.score,
    classify.classify,
    essential.essential,
]


class _InWorkingOrder(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InWorkingOrder,
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="mirscan")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
def mirscan(quiet: bool) -> None:
    """Find microRNA precursors in whole genomes."""
    click.get_current_context().call_on_close(sys.stdout.flush)  # while a failure can be reported
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("mirscan: %(message)s"))
    logger = logging.getLogger("mirscan")
    logger.addHandler(handler)
    click.get_current_context().call_on_close(lambda: logger.removeHandler(handler))
    logger.setLevel(logging.WARNING if quiet else logging.INFO)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    try:
        return mirscan.main(arguments, "mirscan", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_USAGE
    except click.ClickException as error:
        return _report(error.format_message(), error.exit_code)
    except click.Abort:
        return _report("interrupted; repeat the command to resume", INTERRUPTED)
    except MirscanError as error:
        return _report(str(error), BAD_USAGE if isinstance(error, UsageError) else BAD_DATA)
    except MemoryError:
        return _report("out of memory; repeat the command with more, or fewer --threads", BAD_DATA)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        cause = os.strerror(error.errno) if error.errno else str(error)
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "free some space" if full else "put that right"
        return _report(f"{place}{cause}; {remedy} and repeat the command", BAD_DATA)


def _report(message: str, status: int) -> int:
    click.echo(f"mirscan: error: {message}", err=True)
    return status


def main() -> None:
    use_one_library_thread()
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        # A library's callback can swallow this exception, or turn it into another.
        signal.signal(signal.SIGALRM, lambda *_: os._exit(128 + number))
        signal.alarm(SECONDS_TO_STOP)
        received.append(number)
        raise SystemExit

    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        status = run()
    except BaseException:
        if not received:
            raise
    if received:
        name = signal.Signals(received[0]).name
        status = _report(f"stopped by {name}; repeat the command to resume", 128 + received[0])
    if status:  # or Python would try again to write what could not be written
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
