"""The `medssl` command."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from ..errors import MedsslError
from ..jobs.start_up import claim_process
from . import annotate, evaluate, finetune, pet, predict, select
from .running import warn

# A pretty traceback would show local variables, and with them the text.
app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(annotate.annotate)
app.command()(evaluate.evaluate)
app.command()(select.select)
app.command()(finetune.finetune)
pet.app.command()(predict.predict)
app.add_typer(pet.app, name="pet")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"spacy-medssl {version('spacy-medssl')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """HPO terms from clinical notes, and personal experiences from posts."""


def main(args: Sequence[str] | None = None) -> None:
    if args is None:
        claim_process()
    # Unwinding on SIGTERM removes a half-written output.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(args, prog_name="medssl")
    except MedsslError as error:
        warn(str(error))
        sys.exit(1)
    except OSError as error:
        reason = error.strerror or str(error)
        warn(f"{error.filename}: {reason}" if error.filename else reason)
        _drop_unwritable_output()
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _drop_unwritable_output() -> None:
    """Python would try again as it exits, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
