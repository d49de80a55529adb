"""Keep torch out of a process that will only run ONNX.

If torch is installed, thinc imports it, and spaCy imports every plugin that has
a factory, spacy-transformers among them. That takes seconds and hundreds of
megabytes.
"""

import re
import sys
from functools import cache
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from .tasks import Task

_TORCH_PLUGINS = ("spacy_transformers", "spacy_curated_transformers")


_may_skip = False


def allow_skipping_torch() -> None:
    """For a process that exists to run one command, unlike a program that calls it."""
    global _may_skip
    _may_skip = True


def skip_torch_for(task: Task) -> None:
    if not _may_skip or task.gpu or "thinc" in sys.modules or "torch" in sys.modules:
        return
    if task.model and not _runs_on_onnx(Path(task.model, "config.cfg")):
        return
    import catalogue

    catalogue.AVAILABLE_ENTRY_POINTS = _OtherPlugins(catalogue.AVAILABLE_ENTRY_POINTS)
    sys.modules["torch"] = None  # type: ignore[assignment]


class _OtherPlugins:
    """The installed entry points as spaCy's registries ask for them."""

    def __init__(self, entry_points: Any) -> None:
        self._all = entry_points
        # srsly asks again for every value that it packs, three times a saved doc.
        self.select = cache(self._select)

    def _select(self, *, group: str) -> list[EntryPoint]:
        entries = self._all.select(group=group)
        return [e for e in entries if not e.value.startswith(_TORCH_PLUGINS)]


def _runs_on_onnx(config: Path) -> bool:
    """Read as text, because thinc's parser is what imports torch."""
    text = config.read_text("utf-8", "replace") if config.is_file() else ""
    backends = set(re.findall(r'(?m)^backend = "(\w+)"', text))
    return backends == {"onnx"} and not re.search(
        r"(?m)^(@|factory).*transformer", text
    )
