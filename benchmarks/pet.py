"""The cost of training the default classifier, and its speed against BERT-base.

python scripts/pet_prepare.py assets/pet corpus/pet
python benchmarks/pet.py train
python benchmarks/pet.py speed

Both fail if they miss their target, which is set for two cores.
"""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import typer
from peers import bert_base_seconds

from spacy_medssl.formats import ReadOptions
from spacy_medssl.pet import load_classifier
from spacy_medssl.training.pet.posts import read_texts

CORPUS = Path("corpus/pet")
MODEL = Path("training/pet/benchmark")
MAX_MINUTES = 15
MAX_GB = 4
MIN_SPEED_UP = 15

app = typer.Typer(no_args_is_help=True, add_completion=False)


@app.command()
def train(corpus: Path = CORPUS, model: Path = MODEL) -> None:
    """Train on 1,100 labels and 10,000 unlabelled posts, and score the test fold."""
    pet = [sys.executable, "-m", "spacy_medssl.cli", "pet"]
    files = [str(corpus / "train.jsonl"), "--unlabelled", str(corpus / "pool.jsonl")]
    started = time.perf_counter()
    subprocess.run([*pet, "train", *files, "--overwrite", "-o", model], check=True)
    minutes = (time.perf_counter() - started) / 60
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    print("On the test fold:", flush=True)
    subprocess.run([*pet, "evaluate", model, corpus / "test.jsonl"], check=True)
    print(
        f"Training: {minutes:.1f} min and {gigabytes:.2f} GB on {os.cpu_count()} cores"
    )
    raise typer.Exit(int(minutes > MAX_MINUTES or gigabytes > MAX_GB))


@app.command()
def speed(corpus: Path = CORPUS, model: Path = MODEL, peer_every: int = 10) -> None:
    """Time `nlp.pipe` on the pool, and the peer on every tenth post of it."""
    texts = list(read_texts([corpus / "pool.jsonl"], ReadOptions()))
    nlp = load_classifier(model)
    nlp("The first call opens the ONNX session.")
    started = time.perf_counter()
    ours = sum(1 for _ in nlp.pipe(texts)) / (time.perf_counter() - started)
    sample = texts[::peer_every]
    peer = len(sample) / bert_base_seconds(sample)
    print(f"nlp.pipe: {ours:,.0f} tweets a second")
    print(f"Bare BERT-base fp32: {peer:,.0f} tweets a second")
    print(f"Speed-up: {ours / peer:.1f}")
    raise typer.Exit(int(ours / peer < MIN_SPEED_UP))


if __name__ == "__main__":
    app()
