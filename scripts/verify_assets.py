"""Check a project's assets, which `spacy project assets` does not fail on."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from weasel.util import get_checksum, load_project_config

from spacy_medssl.errors import MedsslError
from spacy_medssl.script import run


def verify(project: Path, paths: list[Path]) -> int:
    """Stop at the first asset that is missing or corrupt, or else count them."""
    assets = load_project_config(project).get("assets", [])
    checksums = {project / asset["dest"]: asset.get("checksum") for asset in assets}
    chosen = {} if paths else checksums
    for path in paths:
        top = (project / path).resolve()
        below = {d: c for d, c in checksums.items() if d.resolve().is_relative_to(top)}
        if not below:
            raise MedsslError(f"{project / 'project.yml'} has no asset under {path}")
        chosen |= below
    for dest, checksum in chosen.items():
        if not dest.exists():
            raise MedsslError(f"{dest} is missing: run spacy project assets")
        # For a folder this is the MD5 of its files' contents in order of name,
        # which `spacy project assets` also uses to skip a download.
        if checksum and get_checksum(dest) != checksum.lower():
            raise MedsslError(
                f"{dest} does not match its checksum: delete it and run spacy "
                "project assets"
            )
    return len(chosen)


def main(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Check only the assets under these paths of the project."),
    ] = None,
    project: Annotated[Path, Option(help="The folder with project.yml.")] = Path(),
) -> None:
    """Check that the assets are there and match their checksums."""
    print(f"Assets verified: {verify(project, paths or [])}")


if __name__ == "__main__":
    run(main)
