"""Load the pipelines for notes and for the effects in posts, ready to use."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import MedsslError
from .ontology import Ontology, load_ontology

if TYPE_CHECKING:
    from spacy.language import Language

    from .hpo.component import UsesOntology

BUNDLED_PIPELINE = Path(__file__).parent / "data" / "pipeline"
BUNDLED_EFFECTS = BUNDLED_PIPELINE.with_name("effects")
NEURAL_FACTORIES = ("hpo_annotator", "hpo_assertion")
# Larger batches keep so many objects alive that they set off full garbage collections.
_FAST_BATCH_SIZE = 20


def load(
    model: str | Path | None = None,
    *,
    fast: bool = False,
    nested: bool = False,
    literature: bool = False,
    set_ents: bool = False,
    ontology: str | Path | None = None,
    synonyms: str | Path | None = None,
    gpu: bool = False,
) -> "Language":
    """Load an HPO pipeline. Nothing is downloaded.

    model: A saved pipeline or an installed pipeline wheel, in place of the bundled.
    fast: Leave out the neural components.
    nested: Also keep the terms that lie inside a mention.
    literature: The text is about diseases, not patients: flag nothing `general`.
    set_ents: Also write the affirmed mentions to `doc.ents`, as for displaCy.
    ontology: Another HPO release, as hp.obo.
    synonyms: A file of further synonyms: an ID, a tab and a wording on each line.
    gpu: Run the encoder on a CUDA GPU. It needs the `gpu` extra.
    """
    from .pipelines import open_pipeline

    nlp = open_pipeline(
        BUNDLED_PIPELINE if model is None else model,
        gpu=gpu,
        exclude=NEURAL_FACTORIES if fast else (),
        options={"nested": nested, "literature": literature, "set_ents": set_ents},
    )
    if fast:
        nlp.batch_size = min(nlp.batch_size, _FAST_BATCH_SIZE)
    if not _hpo_components(nlp):
        raise MedsslError(f"{model}: this pipeline has no HPO component")
    if ontology is not None or synonyms is not None:
        release = ontology_of(nlp) if ontology is None else ontology
        use_ontology(nlp, load_ontology(release, synonyms=synonyms))
    return nlp


def load_effects(
    model: str | Path = "bundled",
    *,
    threshold: float | None = None,
    medicines: Iterable[str] = (),
    synonyms: str | Path | None = None,
    roles: str | Path | None = None,
    gpu: bool = False,
) -> "Language":
    """Load a pipeline that finds the PETs, their medicines, and the effects of each.

    model: A classifier from `medssl pet train`, in place of the bundled.
    threshold: The score from which a post is a PET, in place of the model's own.
    medicines: Names to know beside the listed ones, as "name" or "name = ingredient".
    synonyms: A file of further synonyms: an ID, a tab and a wording on each line.
    roles: A pipeline from `spacy project run effects`, in place of the bundled.
    gpu: Run the encoders on a CUDA GPU. It needs the `gpu` extra.
    """
    from .pet import PET, classifier_of, load_pet
    from .pipelines import open_pipeline

    medicines = list(medicines)
    nlp = load_pet(model, threshold=threshold, medicines=medicines, gpu=gpu)
    if classifier_of(nlp).labels != (PET,):
        raise MedsslError(
            f"{model}: effects need a classifier whose one label is {PET}"
        )
    present = set(nlp.pipe_factories.values())
    if "pet_medicines" not in present:
        nlp.add_pipe("pet_medicines", config={"medicines": medicines})
    elif medicines or roles:
        raise MedsslError(f"{model} has its own medicines and roles: give a classifier")
    if "pet_effects" not in present:
        folder, options = roles or BUNDLED_EFFECTS, {"gpu": gpu}
        source = open_pipeline(
            folder, gpu=gpu, exclude=["pet_medicines"], options=options
        )
        if "pet_effects" not in source.pipe_factories.values():
            raise MedsslError(f"{folder}: this pipeline has no pet_effects")
        for name in source.pipe_names:
            nlp.add_pipe(name, source=source)
    if synonyms is not None:
        use_ontology(nlp, load_ontology(ontology_of(nlp), synonyms=synonyms))
    return nlp


def use_ontology(nlp: "Language", ontology: Ontology) -> None:
    """Switch every HPO component of a pipeline to this ontology."""
    for component in _hpo_components(nlp):
        component.use_ontology(ontology)


def ontology_of(nlp: "Language") -> Ontology:
    """Return the ontology that a pipeline annotates with."""
    components = _hpo_components(nlp)
    return components[0].ontology if components else load_ontology()


def _hpo_components(nlp: "Language") -> "list[UsesOntology]":
    from .hpo.component import UsesOntology

    pipes: list[object] = [pipe for _, pipe in nlp.components]
    return [pipe for pipe in pipes if isinstance(pipe, UsesOntology)]
