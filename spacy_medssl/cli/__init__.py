"""The `medssl` command."""

import sys

import typer

from ..errors import MedsslError
from . import annotate, evaluate, pet

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(annotate.annotate)
app.command()(evaluate.evaluate)
app.add_typer(pet.app, name="pet")


def main() -> None:
    try:
        app()
    except MedsslError as error:
        sys.exit(f"medssl: {error}")
