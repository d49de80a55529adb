"""Load the bundled HPO pipeline, or another, ready to annotate."""

from pathlib import Path
from typing import TYPE_CHECKING

from .ontology import Ontology, load_ontology

if TYPE_CHECKING:
    from spacy.language import Language


def load(
    model: str | Path | None = None,
    *,
    fast: bool = False,
    nested: bool = False,
    ontology: str | Path | None = None,
    synonyms: str | Path | None = None,
    gpu: bool = False,
) -> "Language":
    from .text import blank_pipeline

    nlp = blank_pipeline()
    nlp.add_pipe("hpo_matcher", config={"nested": nested})
    nlp.add_pipe("hpo_measurements", config={"nested": nested})
    nlp.add_pipe("hpo_context")
    if ontology or synonyms:
        use_ontology(nlp, load_ontology(ontology, synonyms=synonyms))
    return nlp


def use_ontology(nlp: "Language", ontology: Ontology) -> None:
    """Switch every HPO component of a pipeline to this ontology."""
    from .hpo.component import UsesOntology

    for _, component in nlp.components:
        if isinstance(component, UsesOntology):
            component.use_ontology(ontology)
