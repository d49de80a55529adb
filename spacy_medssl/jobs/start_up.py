"""Shortcuts for a process that exists to run one command.

They change the whole interpreter, so a program that calls us gets none of them.
"""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from .without_torch import allow_skipping_torch

_SPACY_INFO = "spacy.cli.info"
# More than a batch holds, so that its docs are freed before they are looked at.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_is_claimed = False


def claim_process() -> None:
    global _is_claimed
    _is_claimed = True
    allow_skipping_torch()
    # pydantic would read the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if "spacy" not in sys.modules:
        sys.modules[_SPACY_INFO] = _DeferredInfo(_SPACY_INFO)


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Keep the garbage collector off what is loaded here, now and later.

    It would walk through a million objects again and again, and free none.
    """
    if not _is_claimed:
        yield
        return
    gc.set_threshold(0)  # `gc.disable` would not last: srsly enables it again.
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


class _DeferredInfo(ModuleType):
    """Stands in once for the module behind `spacy.info`.

    Through it `import spacy` loads all of spaCy's commands and two HTTP clients,
    which is a third of its time.
    """

    @property
    def info(self) -> Any:
        del sys.modules[_SPACY_INFO]
        return _info


def _info(*args: Any, **options: Any) -> Any:
    return import_module(_SPACY_INFO).info(*args, **options)
