"""`medssl pet train` and `medssl pet study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ...errors import MedsslError, require_extra
from ...storage.atomic import check_folder, refuse_input_as_output
from .. import options as opt
from ..groups import expand_groups
from ..running import warn
from .evaluate import score_table
from .options import Changes, LabelledFile, Medicines, read_medicine_files

if TYPE_CHECKING:
    from ...training.pet.settings import Preset


Unlabelled = Annotated[
    list[Path] | None,
    Option(
        "--unlabelled",
        "--unlabeled",
        metavar="POOL",
        help="Posts without labels. May be repeated.",
    ),
]
PresetName = Annotated[
    str, Option("--preset", help="default, accurate, paper, or a file of settings.")
]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME", help="A Hugging Face name or folder.", show_default=False),
]
Labels = Annotated[
    str | None,
    Option(metavar="A,B,C", help="All the classes. Of two, the positive one first."),
]
GpuId = Annotated[int, Option(help="The GPU to train on, or -1. --gpu means 0.")]


@expand_groups
def train(
    *,
    labelled: Annotated[
        Path | None,
        Argument(metavar="[LABELLED]", help="Posts with a text and a label."),
    ] = None,
    output: opt.OutputFolder,
    unlabelled: Unlabelled = None,
    method: Annotated[
        str, Option(help="self-training, supervised, pseudo-label or consistency.")
    ] = "self-training",
    preset: PresetName = "default",
    encoder: Encoder = None,
    labels: Labels = None,
    medicines: Medicines = None,
    changes: Changes = None,
    seed: opt.Seed = 0,
    export: Annotated[
        bool, Option(help="Save in int8 for ONNX Runtime, which needs no torch.")
    ] = True,
    gpu: opt.Gpu = False,
    gpu_id: GpuId = -1,
    overwrite: opt.Overwrite = False,
    reading: opt.LabelReading,
) -> None:
    """Train a classifier on labelled and unlabelled posts. Resumes if interrupted.

    With only --unlabelled, adapt the bundled classifier to those posts.
    """
    require_extra("train", "torch", "transformers", "onnx", "sklearn")
    refuse_input_as_output(
        output, [labelled, encoder, *(medicines or []), *(unlabelled or [])]
    )
    check_folder(output, overwrite=overwrite)
    from ...training.checkpoints import resumable
    from ...training.pet import adaptation, methods, posts, saving

    if not unlabelled and method in ("pseudo-label", "consistency"):
        raise MedsslError(f"The method {method} needs posts in --unlabelled")
    method = methods.method_name(method)
    if not (labelled or unlabelled):
        raise MedsslError("Name a file of labelled posts, or give --unlabelled")
    if not labelled and (labels or method != methods.DEFAULT_METHOD):
        raise MedsslError("--method and --labels need a file of labelled posts")
    data = None
    if labelled:
        data = posts.read_for_training(labelled, reading, _split(labels))
    settings = _preset(preset, encoder, medicines, changes, not data or data.marks_pets)
    pool = list(posts.read_texts(unlabelled or [], reading))
    if unlabelled and not pool:
        raise MedsslError("--unlabelled holds no posts")
    if pool and method == "supervised":
        warn("the method supervised makes no use of --unlabelled")
    if data and export and settings.model.encoder:
        saving.check_export(settings.model.encoder)
    device = _device(gpu, gpu_id)
    with resumable(output) as work:
        if data:
            nlp, held_out = methods.train_classifier(
                data, pool, work, preset=settings, method=method, seed=seed, gpu=device
            )
        else:
            held_out = []
            nlp = adaptation.adapt_classifier(
                pool, work, preset=settings, seed=seed, gpu=device
            )
        scores = saving.save_classifier(
            nlp, held_out, output, export=export, overwrite=overwrite
        )
    print(f"Saved {output}.")
    if scores:
        print(f"On the posts held out for calibration:\n{score_table(scores)}")


@expand_groups
def study(
    *,
    labelled: LabelledFile,
    output: opt.OutputFolder,
    unlabelled: Unlabelled = None,
    method: Annotated[
        list[str] | None,
        Option(
            help="A method, stock-METHOD, or accurate. May be repeated.",
            show_default="all four, from the bundled and the stock model",
        ),
    ] = None,
    percent: Annotated[
        list[float] | None,
        Option(
            min=0.01,
            max=100,
            help="A share of the labels. May be repeated.",
            show_default="10 30 50 70 90 100",
        ),
    ] = None,
    folds: Annotated[
        int, Option(min=1, max=10, help="How many of the ten folds to run.")
    ] = 10,
    preset: PresetName = "default",
    encoder: Encoder = None,
    labels: Labels = None,
    medicines: Medicines = None,
    changes: Changes = None,
    seed: opt.Seed = 0,
    gpu: opt.Gpu = False,
    gpu_id: GpuId = -1,
    reading: opt.LabelReading,
) -> None:
    """Cross-validate the methods at several shares of the labels. Resumes."""
    require_extra("train", "torch", "transformers", "sklearn", "matplotlib")
    if any(output.glob("*")) and not _is_study(output):
        raise MedsslError(f"{output} is not empty and is no study; name a new folder")
    from ...script import import_benchmark
    from ...training.pet import methods, posts

    pet_study = import_benchmark("pet_study")
    data = posts.read_for_training(labelled, reading, _split(labels))
    settings = _preset(preset, encoder, medicines, changes, data.marks_pets)
    stock = _preset(preset, encoder, medicines, changes, False)
    arms = pet_study.make_arms(settings, stock)
    names = method or list(arms)
    accurate = _preset("accurate", encoder, medicines, changes, data.marks_pets)
    arms["accurate"] = pet_study.Arm(accurate)
    chosen = [name if name in arms else methods.method_name(name) for name in names]
    pool = list(posts.read_texts(unlabelled or [], reading))
    cells = pet_study.plan(chosen, percent or [10, 30, 50, 70, 90, 100], folds)
    device = _device(gpu, gpu_id)
    results = pet_study.Study(data, pool, arms, output, seed, device).run(cells)
    print(pet_study.write_report(results, output), end="")


def _is_study(folder: Path) -> bool:
    """Return whether a study began this folder, so that its results are ours."""
    has_results = any(folder.glob("results.*"))
    return (
        any(folder.glob("cells/*.json")) if has_results else (folder / "cells").is_dir()
    )


def _preset(
    name: str,
    encoder: str | None,
    medicines: list[Path] | None,
    changes: list[str] | None,
    finds_pets: bool,
) -> "Preset":
    from ...training.pet.settings import parse_changes, read_preset

    given = {
        "model.encoder": encoder,
        "model.medicines": read_medicine_files(medicines),
    }
    values = {setting: value for setting, value in given.items() if value}
    values |= parse_changes(changes or [])
    return read_preset(name, values, finds_pets=finds_pets)


def _device(gpu: bool, gpu_id: int) -> int:
    return max(gpu_id, 0) if gpu else gpu_id


def _split(labels: str | None) -> list[str] | None:
    return [label.strip() for label in labels.split(",")] if labels else None
