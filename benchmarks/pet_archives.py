"""Time and peak memory of the readers and commands for posts, as posts grow tenfold.

python benchmarks/pet_archives.py                 # 100,000 and a million posts
python benchmarks/pet_archives.py --model bundled # select, effects and report too
"""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import typer
from timing import MEDSSL, launch

from spacy_medssl.formats.compression import zstd
from spacy_medssl.hpo.annotator.written_posts import written_posts

READ = (
    "import sys; from spacy_medssl.formats import read_records, require_good; "
    "records = require_good(read_records(sys.argv[1:2])); "
    "assert sum(1 for _ in records) == int(sys.argv[2])"
)


def posts(count: int, text_key: str, **others: str) -> Iterator[str]:
    """Yield different posts as JSON. One in ten is a written post about health."""
    rng = random.Random(0)
    health, everyday = written_posts("unmarked"), written_posts("everyday")
    short = [post for post in health if len(post.text) <= 280]
    for number in range(count):
        text = f"{rng.choice(everyday if number % 10 else short).text} w{number:x}"
        post = {"id": str(2**62 + number), text_key: text, **others}
        yield json.dumps(post)


def write_archives(folder: Path, count: int) -> list[Path]:
    dump, array, page = (folder / n for n in ("dump.zst", "array.json", "page.json"))
    with zstd.open(dump, "wt") as lines:
        comments = posts(count, "body", subreddit="a", author="b")
        lines.writelines(f"{comment}\n" for comment in comments)
    for path, start, end in (array, "[", "]"), (page, '{"data": [', "]}"):
        with path.open("w") as file:
            tweets = posts(count, "text", author_id="1")
            file.write(start + next(tweets))
            file.writelines(f",{tweet}" for tweet in tweets)
            file.write(end)
    return [dump, array, page]


def main(count: int = 1_000_000, model: str | None = None) -> None:
    for size in count // 10, count:
        with tempfile.TemporaryDirectory() as folder:
            paths = write_archives(Path(folder), size)
            pool, sheet = Path(folder, "pool.jsonl"), Path(folder, "sheet.csv")
            commands: dict[str, list[str | Path]] = {
                f"Read {path.name}": [sys.executable, "-c", READ, path, str(size)]
                for path in paths
            }
            commands["pet clean"] = [*MEDSSL, "pet", "clean", paths[0], "-o", pool]
            if model:
                found, table = Path(folder, "effects.jsonl"), Path(folder, "report.tsv")
                steps: dict[str, list[str | Path]] = {
                    "select": [model, pool, "-o", sheet],
                    "effects": [model, paths[0], "-o", found],
                    "report": [found, "-o", table],
                }
                commands |= {f"pet {n}": [*MEDSSL, "pet", n, *steps[n]] for n in steps}
            for name, command in commands.items():
                seconds, megabytes = launch(*command)
                print(f"{name}, {size:,} posts: {seconds:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    typer.run(main)
