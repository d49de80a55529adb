"""Export, score and save a trained classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ...encoder import export_pipeline
from ...errors import MedsslError
from ...pet.scorer import MEASURES
from ...pipelines import save_pipeline
from .evaluation import evaluate_classifier
from .posts import Post


def check_export(encoder: str) -> None:
    """Refuse, before it is trained, an encoder that could not be exported."""
    from ...encoder.onnx_graph import require_exportable
    from ...encoder.torch_backend import read_pretrained

    weights = read_pretrained(encoder)
    try:
        require_exportable(weights)
    except MedsslError as error:
        raise MedsslError(f"{error}. Add --no-export, or make it a teacher") from None


def save_classifier(
    nlp: Language,
    held_out: Sequence[Post],
    output: Path,
    *,
    export: bool = True,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Save the pipeline, and return its scores on the held-out posts, if any."""
    if export:
        export_pipeline(nlp)
    scores = evaluate_classifier(nlp, held_out) if held_out else {}
    nlp.meta["name"] = "pet"
    nlp.meta["performance"] = {f"pet_{m}": scores[m] for m in MEASURES if scores}
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    save_pipeline(nlp, output, overwrite=overwrite)
    return scores
