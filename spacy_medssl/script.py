"""Run a function as a project script."""

import sys
from collections.abc import Callable

import typer

from .errors import MedsslError


def run(main: Callable[..., None], *, overrides: bool = False) -> None:
    """Like `typer.run`, with one line for a user's error.

    With `overrides`, unknown options are left in the context's `args`.
    """
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    settings = {"allow_extra_args": overrides, "ignore_unknown_options": overrides}
    app.command(context_settings=settings)(main)
    try:
        app()
    except MedsslError as error:
        sys.exit(f"Error: {error}")
