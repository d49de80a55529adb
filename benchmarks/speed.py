"""Time the HPO pipelines on text that they were not tuned on, beside their peers.

python benchmarks/speed.py --fasthpocr-index FILE    # every part
python benchmarks/speed.py full                      # or command, fast, sizes, parts
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import typer

from spacy_medssl import load
from spacy_medssl.script import run

ROOT = Path(__file__).parents[1]
NOTE = ROOT / "assets" / "samples" / "note.txt"
ANNOTATE = [sys.executable, "-m", "spacy_medssl.cli", "annotate"]
_PEER_WORDS = 10_000


def articles() -> list[str]:
    """The full-text JAX articles that come with GSC+. Nothing is tuned on them."""
    with zipfile.ZipFile(ROOT / "assets" / "hpo" / "gsc_plus.zip") as archive:
        names = [
            n for n in archive.namelist() if "JAX/txt/" in n and n.endswith(".txt")
        ]
        return [archive.read(name).decode() for name in sorted(names)]


def sentences(texts: Sequence[str]) -> list[str]:
    from spacy_medssl.text.sentences import sentence_offsets

    found = []
    for text in texts:
        bounds = [*sentence_offsets(text), len(text)]
        found += [text[a:b].strip() for a, b in pairwise(bounds)]
    return [sentence for sentence in dict.fromkeys(found) if sentence]


def notes(texts: Sequence[str], size: int = 12) -> list[str]:
    """Documents of about 250 words."""
    parts = sentences(texts)
    return [" ".join(parts[i : i + size]) for i in range(0, len(parts), size)]


def words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def piped(nlp: Any, texts: Sequence[str]) -> None:
    for _ in nlp.pipe(texts):
        pass


def called(annotate: Callable[[str], Any], texts: Sequence[str]) -> None:
    for text in texts:
        annotate(text)


def warm(**options: Any) -> Any:
    nlp = load(**options)
    nlp(NOTE.read_text(encoding="utf-8"))
    return nlp


def launch(*command: str | Path) -> tuple[float, float]:
    """The wall-clock seconds and peak megabytes of a process."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def command(index: Path | None) -> None:
    """`medssl annotate` from a cold start, which never imports torch."""
    starts = {
        "one note": [*ANNOTATE, str(NOTE)],
        "one note, --fast": [*ANNOTATE, "--fast", str(NOTE)],
    }
    if index:
        code = "import sys, FastHPOCR.HPOAnnotator as f; f.HPOAnnotator(sys.argv[1])"
        starts["FastHPOCR's start-up"] = [sys.executable, "-c", code, str(index)]
    for title, arguments in starts.items():
        times, sizes = zip(*(launch(*arguments) for _ in range(5)), strict=True)
        print(f"{title}: {median(times):.2f} s, {max(sizes):.0f} MB")
    texts = articles()
    size = 250
    every = " ".join(texts).split(" ")
    with tempfile.TemporaryDirectory() as folder:
        many, long = Path(folder, "notes.jsonl"), Path(folder, "long.txt")
        parts = (" ".join(every[i : i + size]) for i in range(0, len(every), size))
        many.write_text("".join(json.dumps({"text": part}) + "\n" for part in parts))
        long.write_text("\n\n".join(texts), encoding="utf-8")
        for title, path in ("many notes", many), ("one long document", long):
            for options in [], ["--fast"]:
                taken, size_mb = launch(*ANNOTATE, *options, path, "--format", "jsonl")
                name = ", ".join([title, *options])
                print(f"{name}: {words(texts) / taken:,.0f} words/s, {size_mb:.0f} MB")


def full(index: Path | None) -> None:
    """The whole pipeline against a bare BERT-base, on the same sentences."""
    from peers import bert_base_seconds

    every = sentences(articles())
    texts = every[::4]
    ours = words(texts) / seconds(piped, warm(), texts)
    sample = texts[:: words(texts) // _PEER_WORDS]
    peer = words(sample) / bert_base_seconds(sample)
    print(f"{ours:,.0f} words/s, {ours / peer:.1f} times BERT-base ({peer:,.0f})")


def fast(index: Path | None) -> None:
    """`load(fast=True)` against FastHPOCR, each on one core."""
    texts = notes(articles())
    ours = words(texts) / seconds(piped, warm(fast=True), texts)
    print(f"{ours:,.0f} words/s")
    if index:
        from FastHPOCR.HPOAnnotator import HPOAnnotator

        peer = words(texts) / seconds(called, HPOAnnotator(str(index)).annotate, texts)
        print(f"{ours / peer:.2f} times FastHPOCR ({peer:,.0f})")


def sizes(index: Path | None) -> None:
    """Words a second through `nlp(text)` and `nlp.pipe`, by the size of the text."""
    texts = articles()
    for mode in "full", "fast":
        nlp = warm(fast=mode == "fast")
        for place, work in enumerate((called, piped)):
            # Each measurement has articles of its own, so that no text repeats.
            shares = [texts[3 * place + i :: 18] for i in range(3)]
            inputs = {
                "sentences": sentences(shares[0]),
                "notes": notes(shares[1]),
                "articles": shares[2],
            }
            rates = (
                f"{name} {words(docs) / seconds(work, nlp, docs):,.0f}"
                for name, docs in inputs.items()
            )
            print(f"{mode}, {work.__name__}:", ", ".join(rates))


def parts(index: Path | None) -> None:
    """Microseconds a word in each component, on notes and on one of 1 MB."""
    texts, nlp = articles(), warm()
    inputs = {"notes": notes(texts[-10:]), "1 MB": ["\n\n".join(texts)[:1_000_000]]}
    for title, documents in inputs.items():
        started = time.perf_counter()
        docs = list(map(nlp.make_doc, documents))
        taken = {"tokenizer": time.perf_counter() - started}
        for name, component in nlp.pipeline:
            taken[name] = seconds(piped, component, docs)
        costs = (
            f"{name} {1e6 * s / words(documents):.2f}" for name, s in taken.items()
        )
        print(f"{title}:", ", ".join(costs))


def main(
    chosen: Annotated[list[str] | None, typer.Argument()] = None,
    fasthpocr_index: Annotated[
        Path | None, typer.Option(help="docs/evaluation.md says how to build one.")
    ] = None,
) -> None:
    # A child's peak memory starts at its parent's, so `command` comes first.
    known = {part.__name__: part for part in (command, fast, full, sizes, parts)}
    if unknown := set(chosen or ()) - set(known):
        raise typer.BadParameter(f"{min(unknown)} is not one of {', '.join(known)}")
    for name, part in known.items():
        if not chosen or name in chosen:
            print(f"\n# {part.__doc__}")
            part(fasthpocr_index)


if __name__ == "__main__":
    run(main)
