"""Write sentences around rare concepts, as the [generated] section describes."""

import typer

from spacy_medssl.errors import require_extra
from spacy_medssl.gpu import use_gpu
from spacy_medssl.script import run
from spacy_medssl.training.hpo.augment.settings import Step
from spacy_medssl.training.hpo.labelling import write_lines


def main(context: typer.Context, config: str, gpu: int = -1) -> None:
    require_extra("train", "torch", "transformers")
    from spacy_medssl.training.hpo.augment.generation import Recipe, generate

    use_gpu(gpu)
    step = Step("generated", Recipe, config, context.args)
    checkpoint = step.checkpoint(step.recipe)
    written = generate(step.sentences(), step.ontology, step.recipe, checkpoint)
    write_lines(step.output, (sentence._asdict() for sentence in written))
    checkpoint.remove()
    print(f"{len(written)} labelled sentences from {step.recipe.count} written")


if __name__ == "__main__":
    run(main, overrides=True)
