"""Write abnormal and normal results, as the [lab_values] section describes."""

import typer

from spacy_medssl.hpo.measurements.table import BUNDLED_TABLE, load_table
from spacy_medssl.script import run
from spacy_medssl.training.hpo.augment.lab_values import Recipe, write_results
from spacy_medssl.training.hpo.augment.settings import Step
from spacy_medssl.training.hpo.labelling import write_lines


def main(context: typer.Context, config: str) -> None:
    step = Step("lab_values", Recipe, config, context.args)
    table = load_table(step.recipe.table or BUNDLED_TABLE)
    results = write_results(table, step.ontology, step.recipe)
    write_lines(step.output, (result._asdict() for result in results))
    normal = sum(result.hpo_id is None for result in results)
    print(f"{len(results) - normal} abnormal and {normal} normal results")


if __name__ == "__main__":
    run(main, overrides=True)
