"""The error that users are meant to read."""

from importlib.util import find_spec


class MedsslError(ValueError):
    """Bad input or set-up. The message is one line and holds no document text."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless all of `modules` are installed."""
    for module in modules:
        if find_spec(module) is None:
            raise MedsslError(
                f'This needs {module}: run pip install "spacy-medssl[{extra}]"'
            )
