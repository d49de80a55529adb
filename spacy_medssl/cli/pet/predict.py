"""`medssl pet predict`: classify posts."""

from dataclasses import replace

from ...jobs.tasks import Predict
from .. import options as opt
from ..groups import expand_groups
from ..running import run
from .options import Medicines, post_output, read_medicine_files


@expand_groups
def predict(
    *,
    model: opt.Classifier,
    inputs: opt.Inputs = None,
    text: opt.Texts = None,
    output: opt.OutputPath = None,
    format: opt.PostFormat = None,
    threshold: opt.Threshold = None,
    medicines: Medicines = None,
    with_text: opt.WithText = False,
    overwrite: opt.Overwrite = False,
    gpu: opt.Gpu = False,
    reading: opt.PostReading,
    scale: opt.Scale,
) -> None:
    """Classify posts. A .txt file holds one post a line."""
    chosen = post_output(format, output, overwrite, scale)
    task = Predict(
        model=model,
        threshold=threshold,
        medicines=tuple(read_medicine_files(medicines)),
        gpu=gpu,
        with_text=with_text,
    )
    reading = replace(reading, post_per_line=True)
    run(task, inputs or [], text or [], reading, chosen, scale)
