"""Take one measurement, in a process of its own, so that its caches start empty."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

MEDSSL = [sys.executable, "-m", "spacy_medssl.cli"]
NOTE = Path(__file__).parents[1] / "assets" / "samples" / "note.txt"

Result = TypeVar("Result")


def apart(work: Callable[..., Result], *arguments: Any) -> Result:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(work, *arguments).result()


def warm(load: Callable[[], Any]) -> Any:
    """A pipeline that has loaded all its parts, by reading one note."""
    from spacy_medssl.limits import cores

    # It would take this process for one of several workers, and use one thread.
    os.environ.setdefault("MEDSSL_THREADS", str(cores()))
    nlp = load()
    nlp(NOTE.read_text(encoding="utf-8"))
    return nlp


def called(load: Callable[[], Any], texts: Sequence[str]) -> float:
    nlp, started = warm(load), time.perf_counter()
    for text in texts:
        nlp(text)
    return time.perf_counter() - started


def piped(load: Callable[[], Any], texts: Sequence[str]) -> float:
    nlp, started = warm(load), time.perf_counter()
    for _ in nlp.pipe(texts):
        pass
    return time.perf_counter() - started


def by_component(load: Callable[[], Any], texts: Sequence[str]) -> dict[str, float]:
    nlp, started = warm(load), time.perf_counter()
    docs = list(map(nlp.make_doc, texts))
    taken = {"tokenizer": time.perf_counter() - started}
    for name, component in nlp.pipeline:
        started = time.perf_counter()
        docs = list(component.pipe(docs))
        taken[name] = time.perf_counter() - started
    return taken


def commanded(arguments: Sequence[str], texts: Sequence[str]) -> tuple[float, float]:
    """`medssl` from JSON Lines to JSON Lines, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return launch(*MEDSSL, *arguments, path, "-o", path.with_stem("out"))


def launch(*command: str | Path, status: int = 0) -> tuple[float, float]:
    """The wall-clock seconds and peak megabytes of a process."""
    # A child's peak memory starts at its parent's, so a small one stands between.
    timer = [sys.executable, __file__, *command]
    code, seconds, kilobytes = json.loads(subprocess.check_output(timer))
    if code != status:
        sys.exit(f"{command} ended with status {code}")
    return seconds, kilobytes / 1024


if __name__ == "__main__":
    began = time.perf_counter()
    with subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL) as process:
        _, ending, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - began
    print([os.waitstatus_to_exitcode(ending), elapsed, usage.ru_maxrss])
