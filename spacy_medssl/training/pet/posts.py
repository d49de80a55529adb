"""Read labelled and unlabelled posts, and refuse labels that cannot be learnt."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...errors import MedsslError, logger
from ...formats import ReadOptions, Record, read_records, require_good
from ...formats.label_sheet import chosen_as
from ...formats.posts import read_posts
from ...formats.sources import find_sources
from ...hpo.annotator.written_posts import written_posts
from ...pet.labels import PET, classes_of
from ...pet.medicines import MedicineList, parse_own_name
from ...pet.normaliser import STAND_IN, Normaliser
from ...pet.own_words import without_addresses
from ...pet.passages import as_review, mostly_about_medicines, refers_to_medicine
from ...progress import counted, progress

MIN_POSTS_A_CLASS = 5

_YES = frozenset("1 1.0 yes y true t pet positive".split())
_NO = frozenset("0 0.0 no n false f not_pet non_pet nonpet negative other".split())
_SYMBOL = re.compile(r"[^\w\0-\x7f]")

_normalise = Normaliser(MedicineList(), STAND_IN)


class Post(NamedTuple):
    text: str
    label: str
    """One of the classes."""

    def cats(self, labels: Sequence[str]) -> dict[str, float]:
        return {label: float(label == self.label) for label in labels}


class Labelled(NamedTuple):
    posts: list[Post]
    labels: list[str]

    @property
    def marks_pets(self) -> bool:
        """Whether the labels are yes and no, and yes is about a medicine."""
        pets = (post.text for post in self.posts if post.label == PET)
        names = _normalise.names_a_medicine
        return self.labels == [PET] and mostly_about_medicines(pets, names)


def repeat_key(text: str) -> str:
    """Return a key that is equal for posts which normalise to the same text."""
    return _normalise(text).casefold()


def wording_key(text: str) -> str:
    """Return a `repeat_key` that also survives reposting, and a spreadsheet's encoding.

    Excel's plain CSV has "?" in place of an emoji.
    """
    text = _SYMBOL.sub(" ", without_addresses(text))
    return "".join(filter(str.isalnum, repeat_key(text)))


def text_of(record: Record) -> str:
    """Return what a classifier reads: the text, with the medicine that it reviews."""
    return as_review(record.medicine, record.text)


def read_labelled(
    path: Path, options: ReadOptions, labels: Sequence[str] | None = None
) -> Labelled:
    """Return each row of a file with its class, among `labels` or the file's own."""
    return label_records(read_labelled_records(path, options), labels)


def read_labelled_records(path: Path, options: ReadOptions) -> list[Record]:
    """Return the rows that have a label. Only a sheet or a DocBin may have others."""
    records = list(require_good(read_posts(find_sources([path], options), options)))
    if not records:
        raise MedsslError(f"{path} has no posts")
    unlabelled = [record for record in records if record.label is None]
    if len(unlabelled) == len(records):
        is_sheet = chosen_as(records[0]) is not None
        advice = "name their column with --label-column"
        advice = "fill in its label column with yes or no" if is_sheet else advice
        raise MedsslError(f"{path} has no labels; {advice}")
    for record in unlabelled:
        if chosen_as(record) is None and not record.file.endswith(".spacy"):
            raise MedsslError(f"{record.place}: the label is empty")
    if unlabelled:
        logger.warning(
            f"left out {len(unlabelled):,} of {len(records):,} posts that have no "
            f"label, the first in {unlabelled[0].place}"
        )
    return [record for record in records if record.label is not None]


def read_cats(path: Path, labels: Sequence[str]) -> list[tuple[str, dict[str, float]]]:
    """Return each post's text and `cats`: as given, from its `label`, or empty."""
    records = list(require_good(read_records([path], ReadOptions())))
    cats = {}
    for row, record in enumerate(records):
        given = record.fields.get("cats") or {}
        if not isinstance(given, dict) or not all(
            isinstance(value, int | float) for value in given.values()
        ):
            raise MedsslError(f"{record.place}: `cats` must map labels to numbers")
        cats[row] = given
    if rows := [r for r in cats if not cats[r] and records[r].label is not None]:
        posts, found = label_records([records[row] for row in rows], labels)
        cats |= {row: post.cats(found) for row, post in zip(rows, posts, strict=True)}
    return [(record.text, cats[row]) for row, record in enumerate(records)]


def label_records(records: list[Record], labels: Sequence[str] | None) -> Labelled:
    """Return each row with its class, among `labels` or the rows' own."""
    labels = list(labels or _find_labels(records))
    classes = _spellings(labels)
    for record in records:
        if _fold(record.label) not in classes:
            known = "yes or no" if labels == [PET] else f"one of {', '.join(labels)}"
            raise MedsslError(
                f"{record.place}: the label {_quoted(record.label)} is not {known}; "
                "correct it, or train with all the classes listed in --labels"
            )
    posts = [Post(text_of(r), classes[_fold(r.label)]) for r in records]
    return Labelled(posts, labels)


def read_for_training(
    path: Path, options: ReadOptions, labels: Sequence[str] | None = None
) -> Labelled:
    labelled = read_labelled(path, options, labels)
    try:
        check_classes(labelled)
    except MedsslError as error:
        raise MedsslError(f"{path}: {error}") from None
    return labelled


def check_classes(labelled: Labelled) -> None:
    # A repeated text counts once, for its first label, as it does in a split.
    first = {repeat_key(post.text): post.label for post in reversed(labelled.posts)}
    counts = Counter(first.values())
    if len(counts) == 1:
        raise MedsslError(
            f"every post has the class {_quoted(*counts)}, and training needs two"
        )
    for label in classes_of(labelled.labels):
        if counts[label] < MIN_POSTS_A_CLASS:
            raise MedsslError(
                f"too few posts of the class {_quoted(label)}: {counts[label]} "
                f"different ones, and training needs at least {MIN_POSTS_A_CLASS}"
            )


def read_texts(paths: Sequence[Path], options: ReadOptions) -> Iterator[str]:
    """Yield the posts' texts, ignoring any labels."""
    with progress("posts read") as advance:
        yield from counted(map(text_of, read_unlabelled(paths, options)), advance)


def read_unlabelled(paths: Sequence[Path], options: ReadOptions) -> Iterator[Record]:
    """Yield the posts, of which only the text and the medicine need a column."""
    options = replace(
        options, label_column=None, id_column=None, author_column=None, keep_column=()
    )
    return require_good(read_posts(find_sources(paths, options), options))


def read_medicines(path: Path | None) -> list[str]:
    """Read medicines, one a line, as "name" or "name = ingredient"."""
    options = ReadOptions(input_format="txt", post_per_line=True)
    records = list(require_good(read_records([path] if path else [], options)))
    for record in records:
        try:
            parse_own_name(record.text)
        except MedsslError as error:
            raise MedsslError(f"{record.place}: {error}") from None
    return [record.text.strip() for record in records]


def distinct_texts(texts: Iterable[str], excluded: Iterable[str]) -> Iterator[str]:
    """Yield the texts that are not blank, not repeats and not in `excluded`."""
    # Hashes, since a pool may have ten million posts.
    seen = {hash(repeat_key(text)) for text in ("", *excluded)}
    for text in texts:
        if (key := hash(repeat_key(text))) not in seen:
            seen.add(key)
            yield text


def posts_without_a_medicine() -> list[str]:
    """Return the written non-PETs that refer to no medicine, many with symptoms."""
    return [
        post.text
        for post in written_posts("unmarked")
        if not (
            post.is_pet or refers_to_medicine(post.text, _normalise.names_a_medicine)
        )
    ]


def sample(texts: Sequence[str], size: int, seed: int) -> list[str]:
    return random.Random(seed).sample(texts, min(size, len(texts)))


def _find_labels(records: list[Record]) -> list[str]:
    """Return PET for yes and no, or else the file's labels, the rarer of two first."""
    counts = Counter(_fold(record.label) for record in records)
    first = {_fold(record.label): record for record in reversed(records)}
    names = counts.keys()
    # "neutral" beside "positive" and "negative", or 2 beside 0 and 1, is a class.
    others = names - _YES - _NO
    is_scale = others == {"neutral"} or all(name.isdecimal() for name in names)
    if not others or (names & _YES and names & _NO and not is_scale):
        return [PET]
    for name, count in counts.items():
        if count < MIN_POSTS_A_CLASS and len(counts) > 2:
            raise MedsslError(
                f"{first[name].place}: the label {_quoted(first[name].label)} is "
                f"unknown, or has fewer than the {MIN_POSTS_A_CLASS} posts that a "
                "class needs"
            )
    if len(counts) == 2:
        ordered = sorted(names, key=lambda n: (n not in _YES, n in _NO, counts[n], n))
    else:
        ordered = sorted(names)
    return [str(first[name].label) for name in ordered]


def _spellings(labels: list[str]) -> dict[str, str]:
    """Map each accepted spelling of a label, case-folded, to its class."""
    classes = classes_of(labels)
    spellings = {_fold(label): label for label in classes}
    if len(spellings) < len(classes):
        raise MedsslError("--labels names a class twice")
    if len(labels) > 1:
        return spellings
    return dict.fromkeys(_YES, classes[0]) | dict.fromkeys(_NO, classes[1]) | spellings


def _fold(label: str | None) -> str:
    return "_".join((label or "").casefold().replace("-", " ").split())


def _quoted(label: str | None) -> str:
    # A long label is most likely a post in the wrong column.
    is_short = label is not None and len(label) <= 24 and label.count(" ") < 3
    return repr(label) if is_short else "(a long text)"
