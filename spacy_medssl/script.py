"""Run a function as a project script."""

import re
import sys
from collections.abc import Callable
from typing import Any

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


def config_overrides(context: typer.Context) -> dict[str, Any]:
    """`--a.b VALUE`, or `a.b=VALUE` since a project variable loses its dashes."""
    from spacy.cli._util import parse_config_overrides

    return parse_config_overrides(
        [re.sub(r"^(?=\w+\.[\w.]+=)", "--", argument) for argument in context.args]
    )
